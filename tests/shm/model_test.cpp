/// Random calls from several clients, compared after each with the model and with the checker.
/// TABQ_TEST_SEED runs one sequence, and TABQ_TEST_SEEDS sets how many run.
#include "model.hpp"

#include <gtest/gtest.h>

#include <map>
#include <random>
#include <set>

#include "rig.hpp"

namespace tabq::test {
namespace {

constexpr std::size_t steps_per_seed = 400;

/// A step is just the seed of its random choices, so that it stays valid when shorten() removes earlier ones.
using Step = std::uint32_t;

class Planner {
 public:
  Planner(Step step, const Model& model, const std::vector<Revision>& revisions)
      : random_(step), model_(model), revisions_(revisions) {}

  std::vector<Call> plan() {
    const std::size_t kind = below(400);
    // Each step takes time in proportion to the items, so a deep queue does not stay for long.
    if (model_.items.size() > 150 && below(3) == 0) return {{Op::pop, 2, {}, {}, model_.items.size() - 20}};
    if (kind < 1) return with_room(force_an_eviction());
    if (kind < 4) return with_room(exhaust_ranks());
    if (kind < 7)
      return with_room({{Op::batch, 0, {}, specs(300 + below(400), false)}, {Op::pop, 1, {}, {}, 650}});
    if (kind < 12) return with_room(poison());
    if (kind < 40) return {call(Op::own), signal(Signal::done), call(Op::next), signal(Signal::working)};
    constexpr std::array common{Op::push,  Op::push,  Op::add,   Op::add, Op::batch, Op::signal,
                                Op::claim, Op::claim, Op::claim, Op::ack, Op::fail,  Op::wait};
    return {call(kind < 160 ? common[below(common.size())] : static_cast<Op>(below(op_names.size())))};
  }

  /// A run of the calls that the ends can make alone, and then one that may be any other.
  std::vector<Call> plan_stream() {
    std::vector<Call> calls;
    const Op take = below(3) == 0 ? Op::pop : Op::claim;
    for (std::size_t left = below(40); left > 0; --left) {
      Call made = call(one_of({Op::push, Op::batch, take, take, take}));
      if (below(8) != 0) {
        for (ItemSpec& spec : made.items) spec.data.resize(std::min(spec.data.size(), 1 + below(300)));
      }
      calls.push_back(made);
      if (take == Op::claim && below(8) != 0) calls.push_back({Op::ack, made.client, {a_claim}});
      if (below(40) == 0) calls.push_back(call(Op::wait));
    }
    calls.push_back(call(below(2) == 0 ? Op::capture : static_cast<Op>(below(op_names.size()))));
    // These would keep the ends from working alone for the rest of the run.
    if (below(2) == 0) calls.insert(calls.end(), {{Op::clear}, {Op::leave, below(client_count)}});
    return calls;
  }

  /// Stands for an item that the client has claimed by the time of the call.
  static constexpr Id a_claim = ~Id{0};

 private:
  std::size_t below(std::size_t bound) { return random_() % bound; }

  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

  std::int32_t some_priority() { return one_of({INT32_MIN, -1, -1, 0, 1, 1, 2, 2, INT32_MAX}); }

  /// Leases and waits are whole tenths of a second, so that many a lease is tested at its very end.
  std::size_t some_lease() { return one_of<std::size_t>({0, 0, no_lease, 100 * (1 + below(20))}); }

  std::size_t value_for(Op setting) {
    if (below(2) == 0) return one_of<std::size_t>({unset, unset, 0});
    if (setting == Op::max_attempts) return 1 + below(3);
    if (setting == Op::max_items) return 1 + below(model_.items.size() + 12);
    if (setting == Op::max_bytes) return 1 + below(300'000);
    return 100 * (1 + below(20));
  }

  Id some_id() {
    if (below(5) == 0) {
      const auto aside = std::ranges::find_if(model_.items, Model::is_set_aside);
      if (aside != model_.items.end()) return aside->id;
    }
    if (model_.items.empty() || below(12) == 0) return model_.next_id - below(3);
    return model_.items[below(below(2) == 0 ? model_.items.size() : std::min(model_.items.size(), 3UL))].id;
  }

  std::vector<ItemSpec> specs(std::size_t count, bool with_options) {
    // On both sides of the largest slab block, and of what is copied under the lock.
    constexpr std::array<std::size_t, 8> sizes{0, 62, 62, 200, 1500, 8126, 12286, 32766};
    std::vector<ItemSpec> all(count);
    for (auto& [data, options] : all) {
      const std::size_t size = count > 8 ? 8 : sizes[below(sizes.size())] + below(5);
      data = std::to_string(random_());
      data.resize(size, static_cast<char>(random_()));
      if (!with_options) continue;
      options.front = below(4) == 0;
      options.park = below(5) == 0;
      if (below(2) == 0) options.priority = some_priority();
      if (below(3) == 0) options.key = std::to_string(below(6));
      if (below(4) == 0) options.due_at = clock::utc() + Millis(below(3000)) - Millis(500);
      if (below(4) == 0) options.attributes["colour"] = std::to_string(below(100));
    }
    return all;
  }

  Call signal(Signal word) {
    Call made = call(Op::signal);
    made.number = static_cast<std::size_t>(word);
    return made;
  }

  Call call(Op op) {
    Call made{op, below(client_count), {some_id()}, {}, below(3) == 0 ? 1UL : 0UL};
    if (op >= Op::disown && op <= Op::settle && model_.owner != Model::no_client && below(10) != 0) {
      made.client = model_.owner;
      made.ids = {model_.current};
    }
    if (op >= Op::ack && op <= Op::cancel && below(4) != 0) {
      if (model_.current != 0) made = {op, model_.owner % client_count, {model_.current}};
      for (const Model::Entry& item : model_.items) {
        if (item.claimer != Model::no_client && below(2) == 0) made = {op, item.claimer, {item.id}};
      }
    }
    if (op == Op::result && below(3) != 0) made.ids = {model_.next_id - below(30)};
    if ((op == Op::retry || op == Op::skip) && below(2) == 0) made.ids = {one_of({Id{0}, model_.current})};
    if (op == Op::ack && below(2) == 0) made.items = specs(1, false);
    if (op == Op::fail && below(4) != 0) made.items = {{fmt::format("error {}\nits trace", below(100))}};
    if (op == Op::claim || op == Op::extend) made.number = some_lease();
    if (op == Op::release) made.number = below(2) * below(2000);
    if (op == Op::cancel) made.number = below(2);
    if (op == Op::prioritise) made.number = static_cast<std::size_t>(some_priority());
    if (is_setting(op)) made.number = value_for(op);
    if (op == Op::add || op == Op::stage || op == Op::fits) made.items = specs(1 + below(4), true);
    if (op == Op::replace) made.items = specs(below(6), true);
    if (op == Op::batch) made.items = specs(1 + below(6), false);
    if (op == Op::push || op == Op::borrow || op == Op::publish || op == Op::edit) {
      made.items = specs(1, false);
    }
    if ((op == Op::edit || op == Op::replace) && below(4) != 0) {
      made.if_revision = revisions_[revisions_.size() - 1 - below(std::min(revisions_.size(), 8UL))];
    }
    if (op == Op::remove || op == Op::merge) {
      for (std::size_t more = below(3); more > 0; --more) made.ids.push_back(some_id());
    }
    constexpr std::array signals{Signal::working, Signal::done, Signal::done, Signal::idle, Signal::error};
    if (op == Op::signal) made.number = static_cast<std::size_t>(signals[below(signals.size())]);
    if (op == Op::settle) made.number = 1 + below(6);
    if (op == Op::pop) made.number = 1 + below(4);
    if (op == Op::move) made.number = below(model_.items.size() + 3);
    if (op == Op::wait || op == Op::reschedule) made.number = 100 * below(20);
    return made;
  }

  static std::vector<Call> with_room(std::vector<Call> calls) {
    for (const Op limit : {Op::max_items, Op::max_bytes})
      calls.insert(calls.begin(), {.op = limit, .number = unset});
    return calls;
  }

  /// A job that goes first, and fails again and again in each of the three ways. Someone may then end it.
  std::vector<Call> poison() {
    const Id id = model_.next_id;
    std::vector<Call> calls{{Op::add, 0, {}, {{"poison", {.front = true, .priority = INT32_MAX}}}}};
    for (std::size_t left = 1 + below(6); left > 0; --left) {
      const std::size_t client = below(client_count);
      calls.push_back({Op::claim, client, {}, {}, 100});
      const Op end = one_of({Op::fail, Op::die, Op::extend});
      if (end == Op::extend) calls.push_back({.op = Op::wait, .number = 100});
      calls.push_back({end, client, {id}});
      calls.push_back({.op = Op::wait, .number = 20'000});
    }
    calls.push_back({one_of({Op::result, Op::remove, Op::pop}), 0, {id}, {}, 1});
    calls.push_back({one_of({Op::result, Op::ack, Op::undo}), below(client_count), {id}});
    return calls;
  }

  /// Leaves thousands of gaps behind one item, so that adding the next page evicts it from the FIFO.
  std::vector<Call> force_an_eviction() {
    Call removal{Op::remove};
    for (Id id = 1; id < 4500; ++id) removal.ids.push_back(model_.next_id + id);
    return {{Op::batch, 0, {}, specs(4500, false)},
            removal,
            {Op::batch, 1, {}, specs(520, false)},
            {Op::pop, 2, {}, {}, 510}};
  }

  /// Each move halves the space between two ranks, until the queue must respace them.
  std::vector<Call> exhaust_ranks() {
    std::vector<Call> calls{{Op::batch, 0, {}, specs(9, false)}};
    const std::size_t position = model_.items.size() + 2;
    for (Id i = 0; i < 50; ++i) calls.push_back({Op::move, 1, {model_.next_id + 1 + i % 8}, {}, position});
    return calls;
  }

  std::mt19937 random_;
  const Model& model_;
  const std::vector<Revision>& revisions_;
};

/// How often the runs met each of the paths that short sequences miss.
struct Reached {
  int new_pages = 0;
  int gaps = 0;
  int evictions = 0;
  int respreads = 0;
  int deferred = 0;
  int unfolded = 0;  ///< Calls after which the next began with no fold.
  std::map<Op, std::size_t> made_alone;
  std::set<Op> accepted;
  std::map<std::string, int> events;  ///< The sums of Model::events.
};

struct Trial {
  std::string calls;
  std::string fault;
};

void agree(std::string_view what, const std::string& real, const std::string& expected) {
  if (real == expected) return;
  const auto differs = std::mismatch(real.begin(), real.end(), expected.begin(), expected.end()).first;
  const std::size_t line = std::string_view(real.begin(), differs).rfind('\n') + 1;
  // Not through fail(), which would escape the line ends.
  throw Failure(Code::damaged, fmt::format("{} has\n{}\nwhere the model has\n{}", what,
                                           real.substr(line, 300), expected.substr(line, 300)));
}

Id some_claim(const Model& model, std::size_t client, Step step) {
  std::vector<Id> ids;
  for (const Model::Entry& item : model.items) {
    if (item.claimer == client) ids.push_back(item.id);
  }
  return ids.empty() ? model.next_id : ids[step % 4 == 0 ? 0 : ids.size() - 1];
}

Trial run(unsigned long seed, const std::vector<Step>& steps, Reached& reached) {
  // Half of the runs start just before the FIFO's page table wraps around.
  const Id first_id = seed % 2 == 0 ? 1 : Id{ring::fifo_pages} * ring::fifo_page_entries - 40;
  const bool streams = seed % 24 > 16;
  Trial result;
  const Result<> ended = attempt([&] {
    Rig rig(first_id);
    rig.slot_bytes = seed % 3 == 0 ? 0 : 4 * ring::line_bytes;
    rig.reserves_for_claims = true;
    Model model(first_id, [&](Id id) { return Time(Millis(queue::get(rig.lock(), id).due_ms)); });
    const ring::Header& h = rig.segment->header();
    const queue::Root& q = queue::root_of(*rig.segment);
    std::vector<Revision> revisions{h.revision};
    for (const Step step : steps) {
      Planner planner(step, model, revisions);
      for (Call call : streams&& step % 4 == 0 ? planner.plan_stream() : planner.plan()) {
        if (call.ids == std::vector{Planner::a_claim}) call.ids = {some_claim(model, call.client, step)};
        result.calls += text(call) + "\n";
        const Revision revision = rig.revision();
        const Id page = h.tail / ring::fifo_page_entries;
        const u64 nodes = q.nodes;
        const Revision folded = h.revision;
        const std::string answer = rig.perform(call);
        agree("the answer", answer, model.perform(call, revision));
        if (call.op == Op::undo && !model.adopt_order(rig.order()))
          fail(Code::damaged, "an undo moved other items");
        // To observe is to fold, so let the ends' progress build up.
        const Revision expected = rig.revision();
        if (streams && h.revision == folded && expected != folded && call.op != Op::capture) {
          ++reached.unfolded;
        } else {
          agree("the tab", rig.observe(), model.observe());
          agree("the folded revision", h.revision >= expected ? "as derived" : "lower", "as derived");
        }
        agree("the revision", rig.revision() > revision ? "risen" : "stayed",
              model.changed ? "risen" : "stayed");
        if (model.changed) revisions.push_back(rig.revision());

        reached.new_pages += h.tail / ring::fifo_page_entries != page ? 1 : 0;
        reached.gaps += h.gaps != 0 ? 1 : 0;
        reached.evictions += call.op == Op::batch && q.nodes > nodes ? 1 : 0;
        reached.respreads += call.op == Op::move && h.revision > revision + 1 ? 1 : 0;
        reached.deferred += h.deferred != 0 ? 1 : 0;
        if (!answer.starts_with("refused")) reached.accepted.insert(call.op);
      }
    }
    for (const auto& [op, count] : rig.made_alone) reached.made_alone[op] += count;
    for (const auto& [event, count] : model.events) reached.events[event] += count;
  });
  if (!ended.ok()) result.fault = ended.error().message;
  return result;
}

/// Cuts ever smaller pieces out of a sequence, for as long as it still fails.
template <class Fails>
std::vector<Step> shorten(std::vector<Step> steps, Fails fails) {
  for (std::size_t piece = steps.size() / 2; piece > 0; piece /= 2) {
    for (std::size_t end = steps.size(); end >= piece;) {
      std::vector<Step> cut = steps;
      cut.erase(cut.begin() + static_cast<long>(end - piece), cut.begin() + static_cast<long>(end));
      if (fails(cut)) steps = cut;
      end -= piece;
    }
  }
  return steps;
}

unsigned long from_environment(const char* name, unsigned long otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::stoul(value) : otherwise;
}

TEST(Model, AgreesWithTheQueueAfterEveryCall) {
  const unsigned long only = from_environment("TABQ_TEST_SEED", 0);
  const unsigned long last = only != 0 ? only : from_environment("TABQ_TEST_SEEDS", 24);
  Reached reached;
  for (unsigned long seed = std::max(only, 1UL); seed <= last; ++seed) {
    std::vector<Step> steps(steps_per_seed);
    std::generate(steps.begin(), steps.end(), std::mt19937(seed));
    if (run(seed, steps, reached).fault.empty()) continue;
    const auto fails = [&](const auto& fewer) { return !run(seed, fewer, reached).fault.empty(); };
    const Trial shortest = run(seed, shorten(steps, fails), reached);
    FAIL() << "TABQ_TEST_SEED=" << seed << ", shortened to\n" << shortest.calls << shortest.fault;
  }
  if (only != 0) return;
  EXPECT_GT(reached.new_pages, 0);
  EXPECT_GT(reached.gaps, 0);
  EXPECT_GT(reached.evictions, 0);
  EXPECT_GT(reached.respreads, 0);
  EXPECT_GT(reached.deferred, 0);
  EXPECT_GT(reached.unfolded, 1000);
  for (const Op op : {Op::push, Op::batch, Op::pop, Op::claim, Op::ack})
    EXPECT_GT(reached.made_alone[op], 100U) << name(op);
  EXPECT_EQ(reached.accepted.size(), op_names.size());
  for (const char* event : {"a back-off doubled", "a job was set aside as error",
                            "a job was set aside as exited", "a job was set aside as interrupted",
                            "a job was set aside as timeout", "a lost claim's item had gone",
                            "a move changed a priority", "a priority rose to go first", "a push had to wait",
                            "a result was read", "a set-aside job was retried", "a set-aside job was skipped",
                            "a set-aside job was unparked", "an undo brought back a set-aside job"}) {
    EXPECT_GT(reached.events[event], 0) << event;
  }
}

TEST(Model, ShortensAFailureToTheStepsThatCauseIt) {
  const auto fails = [](const std::vector<Step>& steps) {
    return std::count(steps.begin(), steps.end(), 3) + std::count(steps.begin(), steps.end(), 8) == 2;
  };
  EXPECT_EQ(shorten({1, 2, 3, 4, 5, 6, 7, 8, 9}, fails), (std::vector<Step>{3, 8}));
}

}  // namespace
}  // namespace tabq::test
