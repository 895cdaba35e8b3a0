#include "escapes.hpp"

#include <algorithm>

#include "base/text/strings.hpp"

namespace tabq::term {
namespace {

constexpr char esc = '\x1b';

bool is_intermediate(char byte) { return byte >= ' ' && byte <= '/'; }
bool cancels(char byte) { return byte == '\x18' || byte == '\x1a'; }  // CAN and SUB

}  // namespace

std::string_view Token::payload() const {
  return bytes.substr(2, bytes.size() - (bytes.back() == '\a' ? 3 : 4));
}

bool Token::is_query() const {
  if (kind == Kind::osc) return payload().ends_with(";?");
  if (kind == Kind::string) return bytes.starts_with("\x1bP+q") || bytes.starts_with("\x1bP$q");
  if (kind != Kind::csi) return false;
  const Csi csi(bytes);
  if (csi.command == 't') return csi.number(0) >= 11 && csi.number(0) <= 21;
  return csi.command == 'c' || csi.command == 'n' || bytes.ends_with("$p") ||
         (csi.leader == '?' && csi.command == 'u') || (csi.leader == '>' && csi.command == 'q');
}

Csi::Csi(std::string_view bytes) : command(bytes.back()) {
  auto body = bytes.substr(2, bytes.size() - 3);
  if (!body.empty() && body[0] >= '<' && body[0] <= '?') {
    leader = body[0];
    body.remove_prefix(1);
  }
  const auto end = std::min(body.find_first_not_of("0123456789:;"), body.size());
  parameters = split(body.substr(0, end), ';');
  intermediates = body.substr(end);
}

int Csi::number(std::size_t index, int missing) const {
  if (index >= parameters.size()) return missing;
  const auto digits = parameters[index].substr(0, parameters[index].find(':'));
  int value = 0;
  for (const char digit : digits) value = std::min(value * 10 + (digit - '0'), max_number);
  return digits.empty() ? missing : value;
}

void Tokenizer::feed(std::string_view bytes, const Sink& sink) {
  while (!bytes.empty()) {
    if (state_ == State::ground && bytes[0] != esc) {
      const auto text = bytes.substr(0, bytes.find(esc));
      sink({Token::Kind::text, text});
      bytes.remove_prefix(text.size());
      continue;
    }
    if (pending_.size() >= max_sequence && state_ != State::string_escape) {
      sink({Token::Kind::fragment, pending_});
      pending_.clear();
      overflowed_ = true;
    }
    step(bytes[0], sink);
    bytes.remove_prefix(1);
  }
}

std::string Tokenizer::unfinished_bytes() const {
  if (!overflowed_) return pending_;
  return state_ == State::string_escape ? "\x1b" : "\x1b]9999;";
}

void Tokenizer::flush(const Sink& sink) { finish(Token::Kind::fragment, sink); }

void Tokenizer::finish(Token::Kind kind, const Sink& sink) {
  if (!pending_.empty()) sink({overflowed_ ? Token::Kind::fragment : kind, pending_});
  pending_.clear();
  overflowed_ = false;
  state_ = State::ground;
}

void Tokenizer::step(char byte, const Sink& sink) {
  if (state_ == State::string_escape && byte != '\\') {
    // The ESC did not end the string, so it starts the next sequence.
    pending_.pop_back();
    flush(sink);
    step(esc, sink);
  }
  if (byte == esc && state_ != State::string) {
    flush(sink);
    pending_ = esc;
    state_ = State::escape;
    return;
  }
  pending_ += byte;
  if (cancels(byte)) return flush(sink);

  switch (state_) {
    case State::escape:
      if (pending_.size() == 2 && byte == '[') {
        state_ = State::csi;
      } else if (pending_.size() == 2 && std::string_view("]P_^X").find(byte) != std::string_view::npos) {
        state_ = State::string;
        string_kind_ = byte == ']' ? Token::Kind::osc : Token::Kind::string;
      } else if (!is_intermediate(byte)) {
        finish(Token::Kind::escape, sink);
      }
      break;
    case State::csi:
      if (byte >= '@' && byte <= '~') {
        finish(Token::Kind::csi, sink);
      } else if (byte < ' ' || byte > '?') {
        flush(sink);
      }
      break;
    case State::string:
      if (byte == esc) state_ = State::string_escape;
      if (byte == '\a') finish(string_kind_, sink);
      break;
    case State::string_escape:
      finish(string_kind_, sink);
      break;
    case State::ground:
      break;
  }
}

}  // namespace tabq::term
