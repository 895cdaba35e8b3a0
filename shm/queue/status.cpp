#include "queue/status.hpp"

#include "base/fail.hpp"
#include "queue/settings.hpp"
#include "queue/steps.hpp"
#include "queue/verdict.hpp"
#include "tabq/clock.hpp"
#include "tabq/text.hpp"

namespace tabq::queue {
namespace {

struct Explanation {
  std::string reason;
  std::string fix;
};

std::string_view ending(Outcome outcome) {
  switch (outcome) {
    case Outcome::interrupted:
      return "was interrupted";
    case Outcome::limit:
      return "met a usage or rate limit";
    case Outcome::exited:
      return "was cut off, and may have been done in part or in full";
    case Outcome::unconfirmed:
      return "is unconfirmed: the agent may or may not have got it";
    case Outcome::check_failed:
      return "failed its check";
    default:
      return "ended in an error";
  }
}

Explanation explain_stop(const Txn& t, const Status& status) {
  const Outcome outcome = status.outcome.value_or(Outcome::error);
  const std::string detail = printable(text_of(t.segment, t.q.detail).substr(0, 500));
  if (status.follow_up_at) {
    return {fmt::format("Item {} {}{}. It goes on at {}.", status.current, ending(outcome),
                        detail.empty() ? "" : " (" + detail + ")", format_time(*status.follow_up_at)),
            "Wait, or run `tabq retry` to send it again now, or `tabq skip` to log it and go on."};
  }
  const bool goes_on = outcome == Outcome::interrupted || outcome == Outcome::limit;
  return {fmt::format("Item {} {}{}.", status.current, ending(outcome),
                      detail.empty() ? "" : " (" + detail + ")"),
          fmt::format("Run `tabq retry` to send it again, or `tabq skip` to log it and go on.{}",
                      goes_on ? " A turn of your own that ends well also goes on." : "")};
}

std::optional<Record> first_dependent(const Txn& t) {
  return t.q.dependent.first != 0 ? std::optional(t.at<Node>(t.q.dependent.first).record) : std::nullopt;
}

bool has_hopeless_item(const Txn& t) { return first_dependent(t).value_or(Record{}).need == Need::hopeless; }

Explanation explain_schedule(const Txn& t) {
  if (t.q.waiting.first != 0 && !has_hopeless_item(t)) {
    return {fmt::format("No item is due before {}.",
                        format_time(Time(Millis(t.at<Node>(t.q.waiting.first).record.due_ms)))),
            "Wait, or add an item for now."};
  }
  const Record item = first_dependent(t).value_or(Record{});
  const std::string waits = fmt::format("Item {} waits for {} to end ok", item.id,
                                        printable(item_tag(t, item, tag::after).value_or("")));
  const auto failure = item_tag(t, item, tag::after_failed);
  if (!failure) return {waits + ".", "Wait for that item, or add one for now."};
  return {fmt::format("{}, which can never happen: {}.", waits, printable(*failure)),
          fmt::format("Remove it with `tabq rm {}`, and add it again if it should still run.", item.id)};
}

Explanation explain_work(const Txn& t, const Status& status) {
  const auto item = current_in(t, State::active);
  if (status.checking) {
    return {fmt::format("The check of item {} is running.", status.current),
            "Wait: it ends within the tab's command_timeout."};
  }
  if (item && t.q.agent.phase == Phase::typing && item_tag(t, *item, tag::condition)) {
    return {fmt::format("The --if command of item {} is running.", item->id),
            "Wait, or run `tabq pause`, which ends the command and keeps the item."};
  }
  return {item ? fmt::format("The agent is working on item {}.", item->id)
               : "The agent is working on a turn that did not come from the queue.",
          "Wait for the turn to end, or interrupt it in the agent's terminal."};
}

bool needs_person(const Txn& t, const Status& status) {
  switch (status.hold.value_or(Hold::working)) {
    case Hold::stopped:
      return !status.follow_up_at;
    case Hold::disk:
    case Hold::dialog:
    case Hold::bad_turn:
    case Hold::question:
      return true;
    case Hold::booting:
      return t.q.agent.blocked != 0 || status.screen == Screen::dialog;
    case Hold::scheduled:
      return has_hopeless_item(t);
    case Hold::paused:
      return !status.notice.empty();
    case Hold::no_agent:
    case Hold::picker:
    case Hold::draft:
    case Hold::unknown_screen:
      return status.items > status.parked;
    default:
      return false;
  }
}

Explanation explain(const Txn& t, const Status& status, Hold hold) {
  const Agent& agent = t.q.agent;
  const auto wait = [](std::string_view setting) {
    return fmt::format("Wait, or shorten it with `tabq set {} DURATION`.", setting);
  };
  const std::string note =
      text_of(agent.screen_note).empty() ? "" : " (" + printable(text_of(agent.screen_note)) + ")";
  switch (hold) {
    case Hold::stopped:
      return explain_stop(t, status);
    case Hold::no_agent:
      return {"No agent runs in this tab.", "Start one with `tabq run -- AGENT`."};
    case Hold::disk:
      return {fmt::format("The journal cannot be written: {}.", errno_text(t.h.disk_errno)),
              "Make room on the disk of the state directory, or mend it. The queue then goes on by itself."};
    case Hold::booting:
      if (agent.booted != 0) return {"The agent has just started.", wait("boot_grace")};
      if (agent.blocked != 0 || agent.screen == Screen::dialog) {
        return {"The agent is asking something before it starts.", "Answer it in the agent's terminal."};
      }
      return {"The agent has not yet reported that it is ready.",
              "Look at its terminal. A program that sends no status needs a profile, or `tabq report idle`."};
    case Hold::dialog:
      return {"The agent is waiting for an answer in a dialog.", "Answer it in the agent's terminal."};
    case Hold::working:
      return explain_work(t, status);
    case Hold::bad_turn:
      return {fmt::format("A turn that did not come from the queue {}.",
                          ending(static_cast<Outcome>(agent.bad_turn))),
              "Run `tabq resume`, or finish a turn of your own."};
    case Hold::paused:
      return {status.notice.empty() ? "The tab is paused." : "The tab is paused. " + status.notice,
              "Run `tabq resume`, or send one item with `tabq now ID`."};
    case Hold::picker:
      return {"A picker or menu is open in the agent" + note + ".",
              "Choose or close it in the agent's terminal."};
    case Hold::draft:
      return {"The agent's input box holds a draft" + note + ".",
              "Send it or erase it in the agent's terminal."};
    case Hold::unknown_screen:
      return {"The agent's screen shows no input box that its profile knows" + note + ".",
              "Go back to the input box in the agent's terminal, or mend the profile."};
    case Hold::editing:
      return {"Someone is editing the queue.", "Finish the edit, or close the window that has it."};
    case Hold::settling:
      return {"The agent's input was in use a moment ago.", "Wait: this ends by itself."};
    case Hold::spacing:
      return {fmt::format("Items go at least {} apart.", format_duration(status.timings.spacing)),
              wait("spacing")};
    case Hold::countdown:
      return fallback_due(t) ? Explanation{"The countdown to the fallback is running.",
                                           "Wait, add an item, or `tabq pause`."}
                             : Explanation{"The countdown to the next item is running.",
                                           "Wait, send it with `tabq now ID`, or `tabq pause`."};
    case Hold::scheduled:
      return explain_schedule(t);
    case Hold::question:
      return {"The agent ended its turn with a question.",
              "Answer it in the agent's terminal, or run `tabq resume`."};
  }
  return {};
}

}  // namespace

Status status(Txn& t) {
  const Verdict verdict = advance(t);
  const Agent& agent = t.q.agent;
  const Shown& shown = t.q.shown;
  Status result{.tab = t.tab(),
                .revision = t.h.revision,
                .changes = t.h.change.value.load(),
                .paused = t.q.paused != 0,
                .hold = verdict.hold,
                .hold_since = Time(Millis(shown.since_utc_ms)),
                .hold_age = clock::monotonic() - Millis(shown.since_ms),
                .recheck = recheck(t, verdict),
                .notice = printable(text_of(t.segment, t.q.notice)),
                .items = item_count(t),
                .parked = t.q.parked,
                .bytes = t.h.bytes,
                .current = t.q.current,
                .started = has_started(agent),
                .checking = agent.phase == Phase::checking,
                .follow_up_at = follow_up_at(t),
                .owner_pid = agent.pid,
                .agent = printable(text_of(agent.name)),
                .screen = agent.screen,
                .timings = timings(t)};
  if (agent.signal != 0) result.signal = static_cast<Signal>(agent.signal);
  if (const auto stopped = current_in(t, State::stopped))
    result.outcome = static_cast<Outcome>(stopped->outcome);
  if (result.outcome) result.detail = text_of(t.segment, t.q.detail).substr(0, 2000);
  result.needs_person = needs_person(t, result);
  if (verdict.hold == Hold::countdown)
    result.deadline = Time(Millis(shown.countdown_utc_ms)) + result.timings.countdown;
  if (verdict.hold) {
    Explanation words = explain(t, result, *verdict.hold);
    result.reason = std::move(words.reason);
    result.fix = std::move(words.fix);
  }
  return result;
}

}  // namespace tabq::queue
