#include "review_json.hpp"

#include <filesystem>
#include <nlohmann/json.hpp>

#include "json.hpp"
#include "tools/cli_common/output.hpp"
#include "tools/cli_common/tabs.hpp"
#include "tools/review/text.hpp"

namespace tabq::cli {
namespace {

using Json = nlohmann::ordered_json;

Json text_or_null(std::optional<std::string_view> text) {
  return text && !text->empty() ? Json(*text) : Json();
}

/// JSON has no way to write bytes that are not UTF-8, and two such names must not look the same.
Json path_json(const std::string& path) { return text_or_null(is_utf8(path) ? path : printable(path)); }

Json entry_json(const review::Entry& entry) {
  const runner::ItemResult& item = entry.result;
  const WorkFacts facts = work_facts(item.turn);
  auto choices = Json::array();
  for (const auto& choice : entry.choices)
    choices.push_back({{"verb", review::name(choice.decision)}, {"effect", choice.effect}});
  return {{"id", item.turn.id},
          {"version", entry.version},
          {"title", entry.title},
          {"outcome", name(item.turn.outcome)},
          {"standing", review::name(item.standing)},
          {"needs_person", item.needs_person()},
          {"reason", text_or_null(entry.reason)},
          {"remarks", entry.remarks},
          {"commit", text_or_null(item.landed)},
          {"file_count", item.stat.files.size()},
          {"insertions", item.stat.insertions},
          {"deletions", item.stat.deletions},
          {"check_result", text_or_null(review::check_text(item.turn.outcome, item.turn.attributes))},
          {"usage", usage_json(facts.usage)},
          {"agent", text_or_null(facts.agent)},
          {"model", text_or_null(facts.model)},
          {"started_at", format_time(item.turn.started_at)},
          {"ended_at", format_time(item.turn.ended_at)},
          {"choices", std::move(choices)}};
}

Json totals_json(const review::Totals& totals) {
  auto outcomes = Json::object();
  for (const auto& [outcome, count] : totals.outcomes) outcomes[std::string(name(outcome))] = count;
  return {{"needs_person", totals.needs_person},
          {"outcomes", std::move(outcomes)},
          {"commits", totals.commits},
          {"file_count", totals.change.files.size()},
          {"insertions", totals.change.insertions},
          {"deletions", totals.change.deletions},
          {"usage", usage_json(totals.usage)},
          {"without_cost", totals.without_cost},
          {"without_tokens", totals.without_tokens},
          {"unfinished", totals.unfinished}};
}

}  // namespace

std::string shown_version(const Args& args) {
  const auto version = args.text(version_option);
  if (version == "") refuse("the value of --if-version is empty");
  return version.value_or("");
}

std::string accepting_directory(const Args& args) {
  std::error_code deleted;
  return args.has(workers_checkout_option) ? "" : std::filesystem::current_path(deleted).string();
}

void decide(const Args& args, review::Decision decision, std::string_view text) {
  if (args.operands.empty()) refuse("--json and --if-version need the ID of an item");
  const Id id = args.id();
  const std::string version = shown_version(args);
  auto tab = open_tab_with_results(args);
  runner::TabResults results(tab, note);
  print_done(args, review::decide(results, decision, id, version, text));
}

void print_done(const Args& args, const std::string& message) {
  print((args.has(json_option) ? dump_json({{"message", message}}) : message) + '\n');
}

void print_results_json(const std::vector<runner::ItemResult>& items) {
  print("[");
  for (const auto& item : items) {
    const WorkFacts facts = work_facts(item.turn);
    print(&item == items.data() ? "" : ",");
    print(dump_json({{"id", item.turn.id},
                     {"text", item.turn.data},
                     {"outcome", name(item.turn.outcome)},
                     {"detail", review::full_detail(item)},
                     {"commit", text_or_null(item.landed)},
                     {"files", item.stat.files},
                     {"insertions", item.stat.insertions},
                     {"deletions", item.stat.deletions},
                     {"usage", usage_json(facts.usage)},
                     {"denied", facts.denied},
                     {"agent", text_or_null(facts.agent)},
                     {"model", text_or_null(facts.model)},
                     {"conversation", text_or_null(facts.conversation)}}));
  }
  print("]\n");
}

void print_overview_json(const review::Overview& shown) {
  auto items = Json::array();
  for (const auto& entry : shown.entries) items.push_back(entry_json(entry));
  Json accept;
  if (shown.accept) accept = {{"effect", shown.accept->effect}, {"version", shown.accept->version}};
  print(dump_json({{"items", std::move(items)},
                   {"totals", totals_json(shown.totals)},
                   {"branch", text_or_null(shown.branch)},
                   {"accept", std::move(accept)},
                   {"notes", shown.notes}}) +
        '\n');
}

void print_text_json(const Turn& turn) {
  print(dump_json({{"text", turn.data},
                   {"detail", turn.detail},
                   {"conversation", text_or_null(work_facts(turn).conversation)}}) +
        '\n');
}

void print_patch_json(const std::vector<review::FilePatch>& files, const std::vector<std::string>& notes) {
  print(R"({"files":[)");
  for (const auto& file : files) {
    print(&file == files.data() ? "" : ",");
    print(dump_json({{"path", path_json(file.path)},
                     {"old_path", path_json(file.old_path)},
                     {"change", review::name(file.change)},
                     {"old_mode", text_or_null(file.old_mode)},
                     {"new_mode", text_or_null(file.new_mode)},
                     {"insertions", file.insertions},
                     {"deletions", file.deletions},
                     {"omitted", file.omitted ? Json(review::name(*file.omitted)) : Json()},
                     {"hunks", file.hunks}}));
  }
  print(R"(],"notes":)" + dump_json(notes) + "}\n");
}

}  // namespace tabq::cli
