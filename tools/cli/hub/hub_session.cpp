#include "hub_session.hpp"

#include <sys/eventfd.h>
#include <unistd.h>

#include <nlohmann/json.hpp>
#include <thread>

#include "base/os/poller.hpp"
#include "base/os/process_tree.hpp"
#include "base/text/fail.hpp"
#include "hub_results.hpp"
#include "shm/tab/state_dir.hpp"
#include "tabq/enclosing_worker.hpp"
#include "tabq/work.hpp"
#include "tools/cli/support/json.hpp"
#include "tools/hub/view/hub_view.hpp"
#include "tools/runner/records/files.hpp"

namespace tabq::cli {
namespace {

using hub::HubView;

/// The tab of the worker that started this process, if one did.
std::optional<std::string> workers_tab() {
  for (const pid_t pid : ancestors()) {
    if (auto tab = tab_of_worker(pid)) return tab;
  }
  return environment(worker_variable).empty() ? std::nullopt : std::optional(environment("TABQ_TAB"));
}

bool changes_nothing(const hub::Change& change) {
  return change.edits.empty() && change.turns.empty() && change.responses.empty() && !change.pause &&
         !change.accepted;
}

class HubSession final : public HubTabs {
 public:
  HubSession(const Args& args, const ChosenHub& chosen)
      : args_(args), chosen_(chosen), own_state_(state_dir().value()), view_(connect_to(chosen)) {
    const std::string& scratch = view_.instance().state_dir;
    // The guards against a worker's agent know it by a folder of its tab.
    if (const auto tab = workers_tab())
      setenv(worker_variable, fmt::format("{}/{}/", scratch, file_stem(*tab)).c_str(), 1);
    setenv("TABQ_STATE_DIR", scratch.c_str(), 1);
    set_hub_tabs(this);
  }
  HubSession(const HubSession&) = delete;
  HubSession& operator=(const HubSession&) = delete;

  ~HubSession() override {
    set_hub_tabs(nullptr);
    if (!follower_.joinable()) return;
    eventfd_write(stopping_.get(), 1);
    follower_.join();
  }

  std::string load(const std::optional<std::string>& name) override {
    if (!name && !own_) own_ = chosen_tab(args_, chosen_, view_.connection());
    HubView::ViewedTab& tab = view_.load(name ? hub::TabLabel{*name} : own_.value());
    if (tab.mirror) tab.mirror->follow_dependencies();
    return tab.name;
  }

  std::vector<std::string> names() override {
    std::vector<std::string> all;
    for (const hub::TabLabel& label : hub::list_shared_tabs(view_.connection())) {
      if (view_.load(label).mirror) all.push_back(load(label.name));
    }
    std::ranges::sort(all);
    return all;
  }

  void load_results(Tab& tab, Results results) override {
    fetch_results(view_, view_.load({tab.name()}), chosen_.remote, results == Results::required);
  }

  void follow() override {
    follower_ = std::thread([this] {
      const int news = view_.connection().news_fd();
      for (bool in_touch = true;;) {
        Poller poller;
        for (const int fd : {stopping_.get(), news}) poller.add(fd);
        poller.wait(Instant::clock::now() + std::chrono::seconds(1));
        if (poller.readable(stopping_.get())) return;
        eventfd_t count = 0;
        eventfd_read(news, &count);
        const auto refreshed = attempt([this] { view_.refresh(); });
        if (std::exchange(in_touch, refreshed.ok()) && !in_touch)
          note(refreshed.error().message + "; still waiting");
      }
    });
  }

  void store(Tab& changed) override {
    HubView::ViewedTab& tab = view_.load({changed.name()});
    hub::Change change = view_.mirror_of(tab).changes();
    change.pause = pause;
    if (accepts) change.accepted = tab.shared.backlog().next_turn();
    if (changes_nothing(change)) return;
    save_removed(tab.shared.backlog(), change);

    const auto stored = attempt([&] { return tab.shared.store(std::move(change)); });
    if (!stored.ok() && stored.error().code == Code::timeout) {
      throw Failure(Code::timeout,
                    fmt::format("{}. The change may or may not be stored; see {} before you repeat it",
                                stored.error().message, hint("ls", changed.name())));
    }
    if (stored.value()) return (void)attempt([&] { tab.shared.checkpoint_if_due(); });
    view_.discard(tab);
    throw Overtaken();
  }

  std::string way_back() override { return way_back_; }

  /// Lets a later `tabq answer` know which questions the user has seen.
  void store_shown() {
    for (auto& [key, tab] : view_.tabs()) {
      for (hub::Response& response : tab.mirror ? tab.mirror->shown() : std::vector<hub::Response>())
        tab.shared.send({.responses = {std::move(response)}});
    }
  }

 private:
  /// A hub has no `undo`, so the text of an item that is removed without a turn is kept on this machine.
  void save_removed(const hub::Backlog& backlog, const hub::Change& change) {
    std::string lines;
    for (const hub::Edit& edit : change.edits) {
      if (!edit.to && change.turns.empty())
        lines += dump_json({{"text", backlog.find(edit.id)->data}}) + '\n';
    }
    if (lines.empty()) return;
    const std::string path =
        fmt::format("{}/removed/{}-{}.jsonl", own_state_, backlog.uid.substr(0, 8), change.edits.front().id);
    runner::write_file_synced(path, lines);
    way_back_ = hint("import", backlog.tab, printable(path));
  }

  const Args& args_;
  const ChosenHub& chosen_;
  const std::string own_state_;
  HubView view_;
  std::optional<hub::TabLabel> own_;
  std::string way_back_;
  const Fd stopping_{checked(eventfd(0, EFD_CLOEXEC), "make an eventfd")};
  std::thread follower_;
};

}  // namespace

Exit run_on_hub(const VerbSpec& verb, const Args& args, const ChosenHub& chosen) {
  HubSession session(args, chosen);
  Exit exit = Exit::done;
  try {
    until_stored([&] { exit = verb.run(args); });
  } catch (const Failure&) {
    (void)attempt([&] { session.store_shown(); });
    throw;
  }
  if (verb.hub != OnHub::shows) return exit;
  flush();
  (void)attempt([&] { session.store_shown(); });
  note_hub_option(args);
  return exit;
}

}  // namespace tabq::cli
