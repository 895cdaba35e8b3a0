#include "kept_work.hpp"

#include <charconv>

#include "base/text/fail.hpp"
#include "tabq/clock.hpp"

namespace tabq::git {
namespace {

constexpr std::chrono::days kept_for{30};

std::string kept_refs_of(std::string_view tab, Id id) {
  return fmt::format("{}{}/{}/", kept_refs, results_key(tab), id);
}

std::vector<KeptWork> list_kept(const Repository& repository, const std::string& prefix) {
  std::vector<KeptWork> found;
  for (const auto& line :
       records(repository.run({"for-each-ref", "--format=%(objectname) %(refname)", prefix}), '\n')) {
    const char* last = line.data() + line.size();
    Millis::rep time = 0;
    const auto [end, error] = std::from_chars(line.data() + line.rfind('/') + 1, last, time);
    if (error != std::errc() || end != last) continue;
    const auto space = line.find(' ');
    found.push_back({line.substr(space + 1), line.substr(0, space), Time(Millis(time))});
  }
  std::ranges::sort(found, {}, &KeptWork::kept_at);
  return found;
}

}  // namespace

std::string results_key(std::string_view tab, const std::optional<runner::HubTab>& hub) {
  // No tab's name has a comma here.
  return hub ? fmt::format("{},{}", ref_name(tab), hub->uid) : ref_name(tab);
}

KeptWork keep_commit(const Repository& repository, std::string_view tab, Id id, const Commit& commit) {
  // The order of attempts holds even if the clock stands still or goes back.
  const auto earlier = kept_work(repository, tab, id);
  const Time time =
      earlier.empty() ? clock::utc() : std::max(clock::utc(), earlier.back().kept_at + Millis(1));
  KeptWork kept{kept_refs_of(tab, id) + std::to_string(time.time_since_epoch().count()), commit, time};
  repository.run({"-c", "core.hooksPath=/dev/null", "update-ref", kept.ref, commit, ""});
  repository.sync_ref(kept.ref);
  return kept;
}

std::vector<KeptWork> kept_work(const Repository& repository, std::string_view tab, Id id) {
  return list_kept(repository, kept_refs_of(tab, id));
}

std::map<Id, KeptWork> last_kept_work(const Repository& repository, std::string_view tab) {
  const std::string prefix = fmt::format("{}{}/", kept_refs, results_key(tab));
  std::map<Id, KeptWork> last;
  for (const auto& kept : list_kept(repository, prefix)) {
    last[std::strtoull(kept.ref.c_str() + prefix.size(), nullptr, 10)] = kept;
  }
  return last;
}

std::vector<std::string> expire_kept_work(const Repository& repository) {
  std::vector<std::string> expired;
  std::string orders;
  for (const auto& kept : list_kept(repository, std::string(kept_refs))) {
    if (kept.kept_at + kept_for >= clock::utc()) continue;
    orders += fmt::format("delete {}\n", kept.ref);
    expired.push_back(kept.ref);
  }
  if (!orders.empty()) repository.run({"-c", "core.hooksPath=/dev/null", "update-ref", "--stdin"}, orders);
  return expired;
}

}  // namespace tabq::git
