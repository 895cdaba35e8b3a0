#include "kept_work.hpp"

#include <charconv>

#include "base/text/fail.hpp"
#include "tabq/clock.hpp"

namespace tabq::git {
namespace {

/// A ref is kept_refs/TAB/ID/MILLISECONDS. Its name has the time, as a rejected commit can be much older.
constexpr std::string_view kept_refs = "refs/tabq/kept/";
constexpr std::chrono::days kept_for{30};

std::string kept_refs_of(std::string_view tab, Id id) {
  return fmt::format("{}{}/{}/", kept_refs, ref_name(tab), id);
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
  const std::string prefix = fmt::format("{}{}/", kept_refs, ref_name(tab));
  std::map<Id, KeptWork> last;
  for (const auto& kept : list_kept(repository, prefix)) {
    last[std::strtoull(kept.ref.c_str() + prefix.size(), nullptr, 10)] = kept;
  }
  return last;
}

void expire_kept_work(const Repository& repository) {
  std::string orders;
  for (const auto& kept : list_kept(repository, std::string(kept_refs))) {
    if (kept.kept_at + kept_for < clock::utc()) orders += fmt::format("delete {}\n", kept.ref);
  }
  if (!orders.empty()) repository.run({"-c", "core.hooksPath=/dev/null", "update-ref", "--stdin"}, orders);
}

}  // namespace tabq::git
