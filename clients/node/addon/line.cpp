#include "line.hpp"

#include <utility>

namespace addon {
namespace {

void deliver(napi_env env, napi_value callback, void*, void* data) {
  const std::unique_ptr<Line::Message> message(static_cast<Line::Message*>(data));
  if (env == nullptr) return;
  try {
    const Js js{env};
    const std::array arguments{message->problem ? js.error(*message->problem) : js.null(),
                               message->result ? message->result(js) : js.null()};
    napi_call_function(env, js.null(), callback, arguments.size(), arguments.data(), nullptr);
  } catch (const Problem&) {
    // Values can fail to be made only once JavaScript has stopped running.
  }
}

}  // namespace

std::shared_ptr<Line> Line::open(const Given& callback) {
  auto line = std::make_shared<Line>();
  // Node frees the function after this, whether or not it was released.
  const auto finalize = [](napi_env, void* data, void*) {
    const std::unique_ptr<std::shared_ptr<Line>> kept(static_cast<std::shared_ptr<Line>*>(data));
    const std::lock_guard lock((*kept)->mutex_);
    (*kept)->function_ = nullptr;
  };
  ok(napi_create_threadsafe_function(callback.env, callback.value, nullptr, Js{callback.env}.text("tabq"), 0,
                                     1, new std::shared_ptr<Line>(line), finalize, nullptr, deliver,
                                     &line->function_));
  return line;
}

void Line::post(Message message) {
  const std::lock_guard lock(mutex_);
  if (function_ == nullptr || closed_) return;
  auto* posted = new Message(std::move(message));
  if (napi_call_threadsafe_function(function_, posted, napi_tsfn_nonblocking) == napi_ok) return;
  // It is closing, and must not be touched again.
  delete posted;
  function_ = nullptr;
}

void Line::close() {
  const std::lock_guard lock(mutex_);
  if (function_ != nullptr && !std::exchange(closed_, true))
    napi_release_threadsafe_function(function_, napi_tsfn_release);
}

void Line::keep_alive(napi_env env, bool on) {
  const std::lock_guard lock(mutex_);
  if (function_ != nullptr)
    ok((on ? napi_ref_threadsafe_function : napi_unref_threadsafe_function)(env, function_));
}

}  // namespace addon
