// Imports GitHub issues, as `gh issue list --json number,title,body,url` prints them. Other fields are
// ignored.
#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim_all.hpp>

#include "base/text/strings.hpp"
#include "json_value.hpp"
#include "tools/cli/support/untrusted_text.hpp"

namespace tabq::cli {
namespace {

/// Control characters are escaped, not refused, as the user did not write them.
std::string issue_field(const JsonValue& issue, const std::string& key) {
  std::string text = issue.has(key) ? issue[key].scalar() : "";
  boost::replace_all(text, "\r\n", "\n");
  boost::replace_all(text, "\r", "\n");
  return printable(text, true);
}

/// Such as "owner/repo#12", from "https://github.com/owner/repo/issues/12".
std::string short_link(std::string url) {
  boost::erase_first(url, "https://");
  if (url.starts_with("github.com/")) boost::erase_first(url, "github.com/");
  boost::replace_last(url, "/issues/", "#");
  return url;
}

}  // namespace

bool is_issue(const JsonValue& value) {
  return !value.has("text") &&
         (value.has("number") || value.has("url") || (value.has("title") && value.json().contains("body")));
}

Issue read_issue(const ImportRequest& request, const JsonValue& issue) {
  const std::string title = boost::trim_fill_copy(issue_field(issue, "title"), " ");
  if (is_blank(title))
    issue.fail(R"(the issue has no "title"; give gh the option --json number,title,body,url)");
  const std::string number(trimmed(issue_field(issue, "number")));
  // In the output of `gh api`, "url" is the API's own address.
  const std::string url(trimmed(issue_field(issue, issue.has("html_url") ? "html_url" : "url")));
  const std::string body = issue_field(issue, "body");

  std::string text = starts_like_command(title) ? "Issue: " + title : title;
  if (!is_blank(body)) text += "\n\n" + std::string(trim_end(trimmed(body, "\n")));
  if (!url.empty() || !number.empty()) text += "\n\n" + (url.empty() ? "Issue #" + number : url);
  auto prompt = clean_prompt(text);
  if (!prompt.ok()) issue.fail(prompt.error().message);

  Issue read{std::strtoull(number.c_str(), nullptr, 10),
             {std::move(prompt).value(), request.defaults, issue.known_line()}};
  read.entry.options.key = !url.empty() ? short_link(url) : '#' + (number.empty() ? title : number);
  return read;
}

Plan plan_of_issues(std::vector<Issue> issues) {
  // gh lists the newest first. Any other order was chosen, as with --search.
  if (std::ranges::adjacent_find(issues, std::less_equal(), &Issue::number) == issues.end())
    std::ranges::reverse(issues);
  Plan plan;
  Batch& batch = plan.batches.emplace_back();
  batch.of_issues = true;
  for (const Issue& issue : issues) batch.entries.add(issue.entry);
  return plan;
}

}  // namespace tabq::cli
