// The input is an agent's output.
#include "tools/agents/terminal/status/status_parser.hpp"

#include <algorithm>

#include "property.hpp"
#include "stream.hpp"

namespace tabq::fuzz {
namespace {

using term::Token;

struct Word {
  Signal signal;
  Source source;
  std::string detail;
  bool operator==(const Word&) const = default;
};

std::vector<Word> hear(const Reads& reads, std::optional<Source> source = {}) {
  term::Tokenizer tokenizer;
  agents::StatusParser parser({.source = source, .limit_words = {"429"}});
  std::vector<Word> words;
  const term::Tokenizer::Sink sink = [&](const Token& token) {
    if (token.kind != Token::Kind::osc) return;
    const bool of_child = token.payload().starts_with("7501;id=a");
    for (const auto& [signal, report] : parser.feed(token.payload())) {
      require(!of_child || signal == Signal::blocked || signal == Signal::working || signal == Signal::idle,
              "a child gives no outcome");
      require(signal != Signal::error || !report.detail.starts_with("HTTP 429 "),
              "an error that has a limit's status is a limit");
      words.push_back({signal, report.source, report.detail});
    }
  };
  for (const auto read : reads) tokenizer.feed(read, sink);
  return words;
}

}  // namespace

void test(std::string_view input) {
  const std::string bytes = stretched(input);
  auto words = hear({bytes});
  require(hear(pieces(bytes)) == words, "signals do not depend on where reads end");

  const auto later = hear({bytes, "\x1b]1337;SetAgentStatus=working\a"});
  require(later.size() == words.size() + 1 && later.back() == Word{Signal::working, Source::osc1337},
          "no output hides the next report");

  const Source source = std::array{Source::osc7501, Source::osc1337, Source::osc133}[input.size() % 3];
  std::erase_if(words, [&](const Word& word) { return word.source != source; });
  require(hear({bytes}, source) == words, "a profile hears all of its own source, and no other");
}

}  // namespace tabq::fuzz
