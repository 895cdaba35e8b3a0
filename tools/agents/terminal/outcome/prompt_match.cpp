#include "prompt_match.hpp"

#include <utf8proc.h>

#include <memory>

#include "tools/agents/terminal/screen_rules/screen_text.hpp"

namespace tabq::agents {
namespace {

std::string decompose(std::string_view text, int more_options) {
  utf8proc_uint8_t* mapped = nullptr;
  const auto options = UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | more_options;
  const auto size = utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text),
                                 &mapped, static_cast<utf8proc_option_t>(options));
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(mapped, std::free);
  return std::string(size < 0 ? text : std::string_view(reinterpret_cast<char*>(mapped), size));
}

}  // namespace

std::string decomposed(std::string_view text) { return decompose(text, 0); }

bool prompt_matches(std::string_view sent, std::string_view received, bool allow_extra) {
  const auto normalized = [](std::string_view text) {
    return without_spaces(decompose(text, UTF8PROC_IGNORE));
  };
  return allow_extra ? contains(normalized(received), normalized(sent))
                     : normalized(received) == normalized(sent);
}

}  // namespace tabq::agents
