// Fuzzes the key decoder. The input is what the user's terminal sends.
#include "tools/term/keys.hpp"

#include "property.hpp"
#include "stream.hpp"

namespace tabq::fuzz {
namespace {

using term::Key;
using term::paste_end;
using term::paste_start;

struct Decoded {
  std::string bytes;
  std::string kinds;  ///< One for each byte, as a run of text may come in any number of keys.
  std::string text;
  std::string names;
  bool pasting = false;
  bool operator==(const Decoded&) const = default;
};

Decoded decode(const Reads& reads) {
  term::KeyDecoder decoder;
  Decoded decoded;
  const auto record = [&](const std::vector<Key>& keys) {
    for (const Key& key : keys) {
      decoded.bytes += key.bytes;
      decoded.kinds.append(key.bytes.size(), static_cast<char>(key.kind));
      decoded.text += key.text;
      decoded.names += key.name;
    }
  };
  for (const auto read : reads) record(decoder.feed(read));
  record(decoder.flush());
  decoded.pasting = decoder.pasting();
  return decoded;
}

}  // namespace

void test(std::string_view input) {
  const std::string bytes = stretched(input);
  const Decoded whole = decode({bytes});
  require(whole.pasting ? bytes.starts_with(whole.bytes) : bytes == whole.bytes,
          "every byte comes out once, in order");
  require(decode(pieces(bytes)) == whole, "keys do not depend on where reads end");

  if (bytes.find(paste_start) != bytes.npos || bytes.find(paste_end) != bytes.npos) return;
  const Decoded pasted = decode({paste_start, bytes, paste_end, "\r"});
  require(pasted.text == bytes, "whatever is pasted is text");
  require(pasted.names == "enter", "nothing pasted has the name of a key");
  require(pasted.kinds.find_first_not_of(static_cast<char>(Key::Kind::text)) == pasted.kinds.size() - 1 &&
              pasted.kinds.back() == static_cast<char>(Key::Kind::enter),
          "the only key is the Enter after the paste");
}

}  // namespace tabq::fuzz
