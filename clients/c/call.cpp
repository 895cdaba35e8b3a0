#include "call.hpp"

#include <array>

#include "code_names.hpp"
#include "object.hpp"

using namespace tabq;

namespace {

thread_local std::string last_message;

static_assert(static_cast<int>(Code::system) == -TABQ_SYSTEM && c::code_names.size() == -TABQ_SYSTEM);

}  // namespace

tabq_result c::save_error() noexcept {
  Error error = current_error();
  last_message = std::move(error.message);
  return -static_cast<tabq_result>(error.code);
}

tabq_tab::tabq_tab(Tab tab) : name(tab.name()), tab_(new Tab(std::move(tab))) {}

tabq_tab::~tabq_tab() { delete tab_.load(); }

void tabq_tab::close() noexcept {
  if (!enter()) return;
  state_ |= closed_bit;
  leave();
}

tabq_result c::refuse_handle(const tabq_tab* handle) noexcept {
  constexpr auto closed = static_cast<Code>(-TABQ_CLOSED);
  return call([&] { fail(closed, "this handle on tab \"{}\" is closed", required(handle, "the tab").name); });
}

const char* tabq_error_message() { return last_message.c_str(); }

const char* tabq_error_name(tabq_result code) {
  if (code == TABQ_CLOSED) return "closed";
  return code < 0 && code >= TABQ_SYSTEM ? c::code_names[-code - 1] : "unknown";
}

const char* tabq_version() { return TABQ_VERSION; }

void tabq_free(void* object) {
  if (object != nullptr) delete c::allocation_of(object);
}
