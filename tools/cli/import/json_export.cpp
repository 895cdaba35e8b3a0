// Writes items as JSON: for `export --format jsonl`, and for `import --dry-run --json`.
#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <tuple>
#include <utility>

#include "json_formats.hpp"
#include "tools/cli/support/json.hpp"
#include "tools/cli_common/item_options.hpp"

namespace tabq::cli {
namespace {

using Ordered = nlohmann::ordered_json;
using Kind = ItemOption::Kind;

/// Attributes that are not exported, since they describe one attempt or refer to this tab's ids.
constexpr auto unexported_tags = std::to_array<std::string_view>(
    {tag::after_met, tag::after_failed, tag::check_result, tag::repairs, tag::merged});

bool is_number(std::string_view text) {
  return !text.empty() && text.size() < 16 && text.find_first_not_of("0123456789") == std::string::npos;
}

void describe_option(const OptionValue& given, Ordered& json) {
  const auto& [option, value] = given;
  Ordered& field = json[normalize_key(option->option.name)];
  if (option->is_flag()) {
    field = true;
  } else if (option->kind == Kind::pair) {
    field[value.substr(0, value.find('='))] = value.substr(value.find('=') + 1);
  } else {
    field = option->kind == Kind::count && is_number(value) ? Ordered(std::stoull(value)) : Ordered(value);
  }
}

void check_attributes(const Item& item) {
  try {
    if (!item.attributes.empty()) std::ignore = Ordered(item.attributes).dump();
  } catch (const Ordered::type_error&) {
    throw Failure(Code::refused, "item " + std::to_string(item.id) + " has an attribute that is not UTF-8");
  }
}

}  // namespace

void print_plan_json(const Plan& plan) {
  const auto or_null = [](std::string_view text) { return text.empty() ? Ordered() : Ordered(text); };
  print(R"({"items":[)");
  std::string_view comma;
  for (const auto& batch : plan.batches) {
    const Entries& entries = batch.entries;
    for (std::size_t i = 0; i < entries.size(); ++i) {
      auto options = Ordered::object();
      for (const auto& given : options_of(entries.options(i))) describe_option(given, options);
      print(std::exchange(comma, ","));
      print(dump_json({{"text", entries.text(i)},
                       {"line", entries.line(i) == 0 ? Ordered() : Ordered(entries.line(i))},
                       {"heading", or_null(entries.heading(i))},
                       {"tab", or_null(batch.tab)},
                       {"options", options}}));
    }
  }
  auto passed = Ordered::array();
  for (const auto& [noun, count] : plan.passed_over) passed.push_back({{"what", noun}, {"count", count}});
  auto rest =
      dump_json({{"passed_over", passed}, {"preamble", or_null(plan.preamble)}, {"notes", plan.notes}});
  rest.front() = ',';
  print(']' + rest + '\n');
}

void write_json_lines(const PackedListing& listing, const std::function<void(const std::string&)>& write) {
  // An import assigns new ids, so an item that another waits for is exported with its old "id".
  std::vector<Id> ids;
  std::vector<Id> awaited;
  listing.each([&](const Item& item) {
    check_attributes(item);
    ids.push_back(item.id);
    const auto after = item.attributes.find(tag::after);
    if (after != item.attributes.end() && is_number(after->second))
      awaited.push_back(std::stoull(after->second));
  });
  std::ranges::sort(ids);
  std::ranges::sort(awaited);

  listing.each([&](const Item& item) {
    Ordered json{{"text", item.data}};
    if (std::ranges::binary_search(awaited, item.id)) json["id"] = item.id;
    for (auto& given : options_of(item)) {
      if (given.option->tag == tag::after && is_number(given.value) &&
          !std::ranges::binary_search(ids, std::stoull(given.value))) {
        given.value = listing.status().tab + ':' + given.value;
      }
      describe_option(given, json);
    }
    for (const auto& [name, value] : item.attributes) {
      if (option_for_tag(name) == nullptr && std::ranges::count(unexported_tags, name) == 0)
        json["attributes"][name] = value;
    }
    write(json.dump() + '\n');
  });
}

}  // namespace tabq::cli
