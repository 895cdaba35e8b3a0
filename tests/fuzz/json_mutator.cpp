// A mutator for inputs that are lines of JSON. Changes to single bytes mostly break the syntax, and so test
// only the JSON library. This one moves whole lines and values, and leaves a quarter of the changes to
// libFuzzer.
#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <nlohmann/json.hpp>
#include <random>

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

namespace {

using Json = nlohmann::json;

/// The value itself, or one at any depth within it.
Json& random_part(Json& value, std::minstd_rand& random) {
  if (!value.is_structured() || value.empty() || random() % 8 == 0) return value;
  return random_part(*std::next(value.begin(), static_cast<std::ptrdiff_t>(random() % value.size())), random);
}

void change_value(std::string& line, const std::string& other_line, std::minstd_rand& random) {
  static const Json odd_values =
      Json::parse(R"([null, true, -1, 0, 1e300, 18446744073709551615, "", [], {}])");
  Json message = Json::parse(line, nullptr, false);
  Json other = Json::parse(other_line, nullptr, false);
  if (message.is_discarded()) return;
  const bool borrows = !other.is_discarded() && random() % 2 == 0;
  random_part(message, random) =
      borrows ? random_part(other, random) : odd_values[random() % odd_values.size()];
  line = message.dump();
}

}  // namespace

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size,
                                               unsigned seed) {
  std::minstd_rand random(seed);
  const auto kind = random() % 8;
  if (kind < 2) return LLVMFuzzerMutate(data, size, max_size);
  std::vector<std::string> lines;
  boost::split(lines, std::string(data, data + size), [](char byte) { return byte == '\n'; });
  const auto line = lines.begin() + static_cast<std::ptrdiff_t>(random() % lines.size());
  const std::string other = lines[random() % lines.size()];
  if (kind == 2) {
    lines.erase(line);
  } else if (kind == 3) {
    lines.insert(line + 1, other);
  } else {
    change_value(*line, other, random);
  }
  const std::string text = boost::join(lines, "\n");
  return text.copy(reinterpret_cast<char*>(data), max_size);
}
