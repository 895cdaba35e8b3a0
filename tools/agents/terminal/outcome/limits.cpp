#include "limits.hpp"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <cctype>

namespace tabq::agents {
namespace {

bool is_alphanumeric(char byte) { return std::isalnum(static_cast<unsigned char>(byte)) != 0; }

/// Whether the characters beside a number, the nearest first, make it part of something longer.
template <class Iterator>
bool joins_number(const Iterator& nearest, const Iterator& end) {
  if (nearest == end) return false;
  if (is_alphanumeric(*nearest)) return true;
  const bool connects = std::string_view(".,-_/").find(*nearest) != std::string_view::npos;
  const auto beyond = std::next(nearest);
  return connects && beyond != end && is_alphanumeric(*beyond);
}

bool has_status(std::string_view message, std::string_view status) {
  for (auto at = message.find(status); at != message.npos; at = message.find(status, at + 1)) {
    const auto before = message.substr(0, at);
    const auto after = message.substr(at + status.size());
    const bool position = before.ends_with("line ") || before.ends_with("column ") ||
                          (before.ends_with('[') && after.starts_with("]."));
    if (!position && !after.starts_with(" token") && !joins_number(before.rbegin(), before.rend()) &&
        !joins_number(after.begin(), after.end())) {
      return true;
    }
  }
  return false;
}

}  // namespace

StatusReport detect_limit(const Profile::Status& rules, StatusReport status) {
  const auto& message = status.report.detail;
  const auto mentioned = [&](const std::string& word) {
    const bool number = word.find_first_not_of("0123456789") == word.npos;
    return number ? has_status(message, word) : boost::icontains(message, word);
  };
  if (status.signal == Signal::error && std::ranges::any_of(rules.limit_words, mentioned) &&
      std::ranges::none_of(rules.error_words, mentioned)) {
    status.signal = Signal::limit;
  }
  return status;
}

}  // namespace tabq::agents
