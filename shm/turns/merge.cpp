/// Merges several items into one. The result gets the strictest of their options (--check, --after, parked,
/// due time and so on), so that no text is sent on weaker terms. If options conflict, the merge is refused.
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/text/fail.hpp"
#include "dependency.hpp"
#include "shm/queue/edit.hpp"
#include "shm/queue/produce.hpp"
#include "tabq/text.hpp"

namespace tabq::queue {
namespace {

struct MergePart {
  Found item;
  Attributes tags;

  [[nodiscard]] std::optional<std::string> value(std::string_view name) const {
    const auto found = tags.find(name);
    return found != tags.end() ? std::optional(found->second) : std::nullopt;
  }
};

[[noreturn]] void refuse_merge(const Txn& t, Id id, std::string_view why) {
  fail(Code::invalid, "cannot merge item {} of tab \"{}\": {}", id, t.tab(), why);
}

/// Refuses an option that would change what happens to another part's text.
void check_compatible(const Txn& t, const MergePart& first, const MergePart& part) {
  const Id id = part.item.id;
  if (part.value(tag::compact)) refuse_merge(t, id, "it is a compact, which sends no text");
  if (part.value(tag::revise) || part.value(tag::replaces))
    refuse_merge(t, id, "it goes on from its own earlier work");
  if (part.value(tag::condition) != first.value(tag::condition)) {
    refuse_merge(t, id,
                 fmt::format("its --if is not that of item {}, so one text would be dropped or sent wrongly",
                             first.item.id));
  }
  if (part.value(tag::raw).has_value() != first.value(tag::raw).has_value())
    refuse_merge(t, id, fmt::format("only one of it and item {} is --raw", first.item.id));
  if (part.value(tag::fresh) && !first.value(tag::fresh))
    refuse_merge(t, id, fmt::format("it is --fresh, and item {} is not", first.item.id));
}

void merge_checks(const Txn& t, std::span<const MergePart> parts, Attributes& tags) {
  const MergePart* checked = nullptr;
  u32 repairs = ~u32{0};
  for (const MergePart& part : parts) {
    if (!part.value(tag::check)) continue;
    if (checked != nullptr && part.value(tag::check) != checked->value(tag::check))
      refuse_merge(t, part.item.id, fmt::format("item {} has another --check", checked->item.id));
    checked = &part;
    repairs = std::min(repairs, parse_count<u32>(part.value(tag::repair).value_or("")).value_or(0));
  }
  if (checked == nullptr) return;
  tags.erase(std::string(tag::repair));
  if (repairs != 0) tags.emplace(tag::repair, std::to_string(repairs));
}

/// The unmet lines of a part's --after, less the ids in `earlier`, which is sorted. Each line is in one
/// spelling, so that the results of two parts can be compared.
std::set<std::string> awaited_outside(const Txn& t, const MergePart& part, std::span<const Id> earlier) {
  std::set<std::string> lines;
  for (const AfterRange& range : unmet_ranges(t, part.item)) {
    if (range.first == 0 || !range.is_in(t.tab(), t.tab())) {
      lines.emplace(range.line);
      continue;
    }
    Id first = range.first;
    for (auto id = std::ranges::lower_bound(earlier, first); id != earlier.end() && *id <= range.last; ++id) {
      if (first < *id) lines.insert(after_line(range.tab, first, *id - 1));
      first = *id + 1;
    }
    if (first <= range.last) lines.insert(after_line(range.tab, first, range.last));
  }
  return lines;
}

/// Refuses a merge whose result, with `after` as its --after, would wait for itself.
void check_no_circle(const Txn& t, std::span<const MergePart> parts, Id waiting, std::string_view after) {
  const auto part = find_awaited(t, parse_after(after), t.q.nodes, [&](const Awaited& awaited) {
    return std::ranges::any_of(parts, [&](const MergePart& each) { return each.item.id == awaited.id; });
  });
  if (part) refuse_merge(t, waiting, fmt::format("it can go only after item {} has ended", part->id));
}

/// A part need not wait for an earlier part, since it follows that part in the merged text. What is met
/// already is kept, as the result must wait again if that is rejected.
void merge_dependencies(const Txn& t, std::span<const MergePart> parts, Attributes& tags) {
  std::vector<Id> earlier;
  std::set<std::string> met;
  std::string after;
  const MergePart* waiting = nullptr;
  for (const MergePart& part : parts) {
    const std::string unmet = fmt::to_string(fmt::join(awaited_outside(t, part, earlier), "\n"));
    if (!unmet.empty() && unmet != after) {
      check_no_circle(t, parts, part.item.id, unmet);
      if (waiting != nullptr)
        refuse_merge(t, part.item.id, fmt::format("item {} has another --after", waiting->item.id));
      after = unmet;
      waiting = &part;
    }
    if (const auto lines = part.value(part.value(tag::after_met) ? tag::after : tag::after_done)) {
      for (const AfterRange& range : parse_after(*lines)) met.emplace(range.line);
    }
    std::ranges::copy(merged_ids(part.value(tag::merged).value_or("")), std::back_inserter(earlier));
    earlier.push_back(part.item.id);
    earlier = distinct(earlier);
  }
  tags.erase(std::string(tag::after));
  for (const auto name : tag::after_progress) tags.erase(std::string(name));
  for (const AfterRange& range : parse_after(after)) met.erase(std::string(range.line));
  const std::string done = fmt::to_string(fmt::join(met, "\n"));
  append_line(after, done);
  if (after.empty()) return;
  tags.emplace(tag::after, after);
  if (waiting == nullptr) {
    tags.emplace(tag::after_met, "");
    return;
  }
  if (!done.empty()) tags.emplace(tag::after_done, done);
  if (const auto failure = waiting->value(tag::after_failed)) tags.emplace(tag::after_failed, *failure);
}

std::string merged_tags(const Txn& t, std::span<const MergePart> parts) {
  Attributes tags = parts[0].tags;
  std::string absorbed = parts[0].value(tag::merged).value_or("");
  for (const MergePart& part : parts.subspan(1)) {
    for (const auto& [name, value] : part.tags) {
      if (name != tag::key && name != tag::label && !name.starts_with(tag::work)) tags.emplace(name, value);
    }
    absorbed += fmt::format("{}{}", absorbed.empty() ? "" : " ", part.item.id);
    if (const auto earlier = part.value(tag::merged)) absorbed += ' ' + *earlier;
  }
  tags.insert_or_assign(std::string(tag::merged), absorbed);
  merge_checks(t, parts, tags);
  merge_dependencies(t, parts, tags);
  return encode_tags(tags);
}

std::string merged_text(const Txn& t, std::span<const MergePart> parts) {
  if (looks_like_command(data_of(t.segment, parts[0].item)))
    refuse_merge(t, parts[0].item.id, "it is a slash command, which would take the rest as its arguments");
  std::string joined;
  for (const MergePart& part : parts) {
    if (&part != parts.data()) joined += "\n\n";
    if (joined.size() + part.item.size > limits::prompt_bytes) {
      fail(Code::invalid, "the merged prompt would be over the limit of 1 MiB ({} bytes)",
           grouped(limits::prompt_bytes));
    }
    joined += data_of(t.segment, part.item);
  }
  return joined;
}

}  // namespace

Id merge(Txn& t, std::span<const Id> ids) {
  if (ids.size() < 2 || ids.size() > limits::merge_items) {
    fail(Code::invalid, "a merge takes 2 to {} items, not {}", limits::merge_items, ids.size());
  }
  if (distinct(ids).size() != ids.size()) fail(Code::invalid, "a merge names an item twice");
  std::vector<MergePart> parts;
  for (const Id id : ids) {
    const Found item = get_pending(t, id, "merge");
    parts.push_back({item, decode_tags(tags_of(t.segment, item))});
  }
  Found merged = parts[0].item;
  u64 bytes = 0;
  for (const MergePart& part : parts) {
    check_compatible(t, parts[0], part);
    if (part.item.state == State::parked) merged.state = State::parked;
    merged.due_ms = std::max(merged.due_ms, part.item.due_ms);
    merged.urgent &= part.item.urgent;
    bytes += part.item.body().size;
  }
  const std::string text = merged_text(t, parts);
  const std::string tags = merged_tags(t, parts);
  check_room(t, 0, std::max<u64>(text.size() + tags.size(), bytes) - bytes);
  plan_removal(t, ids.subspan(1));
  ring::release_block(t, rewrite(t, merged, text, tags));
  t.commit();
  finish_bulk_change(t);
  return ids[0];
}

}  // namespace tabq::queue
