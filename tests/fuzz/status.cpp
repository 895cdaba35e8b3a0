// Fuzzes StatusParser. The input is an agent's output.
#include "tools/agents/terminal/status/status_parser.hpp"

#include <algorithm>

#include "property.hpp"
#include "stream.hpp"

namespace tabq::fuzz {
namespace {

using term::Token;

struct Parsed {
  Signal signal;
  Source source;
  std::string detail;
  bool operator==(const Parsed&) const = default;
};

std::vector<Parsed> parse_output(const Reads& reads, std::optional<Source> source = {}) {
  term::Tokenizer tokenizer;
  agents::StatusParser parser({.source = source, .limit_words = {"429"}});
  std::vector<Parsed> reports;
  const term::Tokenizer::Sink sink = [&](const Token& token) {
    if (token.kind != Token::Kind::osc) return;
    const bool of_child = token.payload().starts_with("7501;id=a");
    for (const auto& [signal, report, transient, resets_at] : parser.feed(token.payload())) {
      require(!of_child || signal == Signal::blocked || signal == Signal::working || signal == Signal::idle,
              "a child gives no outcome");
      require(signal != Signal::error || !report.detail.starts_with("HTTP 429 "),
              "an error that has a limit's status is a limit");
      reports.push_back({signal, report.source, report.detail});
    }
  };
  for (const auto read : reads) tokenizer.feed(read, sink);
  return reports;
}

}  // namespace

void test(std::string_view input) {
  const std::string bytes = stretched(input);
  auto reports = parse_output({bytes});
  require(parse_output(pieces(bytes)) == reports, "signals do not depend on where reads end");

  const auto later = parse_output({bytes, "\x1b]1337;SetAgentStatus=working\a"});
  require(later.size() == reports.size() + 1 && later.back() == Parsed{Signal::working, Source::osc1337},
          "no output hides the next report");

  const Source source = std::array{Source::osc7501, Source::osc1337, Source::osc133}[input.size() % 3];
  std::erase_if(reports, [&](const Parsed& each) { return each.source != source; });
  require(parse_output({bytes}, source) == reports, "a profile accepts all of its own source, and no other");
}

}  // namespace tabq::fuzz
