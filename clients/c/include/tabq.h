/* libtabq: the C interface of tabq. This header is its manual.
 *
 *     tabq_tab* tab;
 *     if (tabq_open("web", NULL, &tab) < 0) fprintf(stderr, "%s\n", tabq_error_message());
 *     tabq_push(tab, "write the tests", 15);
 *     tabq_sync(tab, TABQ_FOREVER);
 *     tabq_free(tab);
 *
 * Caveats
 * - A change that returned survives the death of any process. Only tabq_sync() makes it survive power loss.
 * - Any thread may make any call at any time, except on an object that is being freed, reused or published.
 *   Do not call from a signal handler, or cancel a thread that is in a call. A signal does not end a wait.
 * - After fork() the child's copy of a tab is a new client: it has none of the parent's claims, views or
 *   ownership. The child may free the parent's views, loans and watches, and do nothing else with them.
 *
 * Conventions
 * - A tabq_result below zero is an error code, and then nothing has changed. Otherwise it is the id, count
 *   or truth that the call describes, or 0.
 * - What a call stores through a `T**` is yours until you pass it to tabq_free(). It holds all that it points
 *   to, and outlives its tab. A call that fails or finds nothing stores nothing.
 * - A struct starts with its `size`, and later releases add fields at its end. In one that you pass, set
 *   `size` and zero the rest, as `{.size = sizeof(T)}` does: zero means the default. NULL means all defaults.
 * - Times are milliseconds since 1970 in UTC, and 0 is none. A timeout of 0 does not wait.
 * - States, outcomes, holds and the like are the names that the CLI shows, such as "no-agent". Later releases
 *   add names. These names are static strings, and one that does not apply is NULL.
 */
#ifndef TABQ_H
#define TABQ_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Errors and memory */

typedef int64_t tabq_result;
typedef int64_t tabq_id; /* From 1, rising, below 2^53. */

#define TABQ_FOREVER (-1)      /* As a timeout. */
#define TABQ_ANY_REVISION (-1) /* As `if_revision`. */

/* Later releases may add codes. */
enum {
  TABQ_INVALID = -1,    /* Bad text, name, setting or argument, or one past its size limit. */
  TABQ_NOT_FOUND = -2,  /* No such tab or item, or the tab was dropped. */
  TABQ_CONFLICT = -3,   /* A stale revision, an item in flight, a second owner, or not the owner. */
  TABQ_FULL = -4,       /* A limit on items, bytes, clients, views or tabs. */
  TABQ_NO_SPACE = -5,   /* The file system that holds the segments has no room. */
  TABQ_BUSY = -6,       /* Another process holds the tab's lock and does not move. */
  TABQ_TIMEOUT = -7,    /* The broker or the disk did not answer in time. */
  TABQ_REFUSED = -8,    /* Another version, user, host or namespace, or an unsafe directory. */
  TABQ_DAMAGED = -9,    /* A segment or journal is corrupt. */
  TABQ_LOST = -10,      /* The tab was rebuilt from its journal without this handle's unsynced changes. */
  TABQ_DISK = -11,      /* The journal could not be written. */
  TABQ_NO_BROKER = -12, /* No broker runs, and none was or could be started. */
  TABQ_SYSTEM = -13,    /* Any other failure of the operating system. */
  TABQ_CLOSED = -100    /* After tabq_close(). */
};

/* What failed in this thread's last failed call, on what, and what to do. It is safe to print on a terminal,
 * and lasts until the thread's next failure. */
const char* tabq_error_message(void);
/* Such as "not-found", or "unknown". */
const char* tabq_error_name(tabq_result code);
/* The release, such as "0.1.0". */
const char* tabq_version(void);
/* Frees any object from this library, or NULL. It closes a tab, unpins a view and gives back a loan. */
void tabq_free(void* object);

/* These two structs never grow. The library's own bytes are followed by a NUL, except in a view. */
typedef struct tabq_bytes {
  const char* data;
  size_t size;
} tabq_bytes;

typedef struct tabq_attribute {
  const char* tag;
  tabq_bytes value;
} tabq_attribute;

/* Each call says what `at[i]` points to. Free the list, never its elements. */
typedef struct tabq_list {
  size_t size;
  size_t count;
  const void* const* at;
} tabq_list;

/* Opening */

typedef struct tabq_tab tabq_tab;

typedef struct tabq_options {
  size_t size;
  const char* state_dir;      /* Default: TABQ_STATE_DIR, or else $XDG_STATE_HOME/tabq. */
  const char* broker_program; /* Default: TABQ_BROKER, the tabqd that came with this library, or PATH's. */
  const char* spin;           /* How to wait for an item: "adaptive" (the default), "always" or "never". */
  int64_t lock_timeout_ms;    /* How long a stopped lock holder is waited for. Default: 2000. */
  bool must_exist;            /* A missing tab is TABQ_NOT_FOUND, and is not made. */
} tabq_options;

/* Starts the broker if none runs. Names match regardless of ASCII case. A tab has at most 256 clients. */
tabq_result tabq_open(const char* name, const tabq_options* options, tabq_tab** tab);
/* Opens the tab that belongs to the git checkout around `directory`, or else to that directory. */
tabq_result tabq_open_directory(const char* directory, const tabq_options* options, tabq_tab** tab);
/* Gives up the handle's claims, editing hold and ownership, as soon as other threads' calls on it have
 * returned. Their waits for an item or a change end within 100 ms, with TABQ_CLOSED like every later call.
 * You must still free the handle. A program with one thread needs only tabq_free(). */
void tabq_close(tabq_tab* tab);
/* The name, spelled as when the tab was made. It lasts until the handle is freed. */
const char* tabq_name(const tabq_tab* tab);
/* Returns once all that the tab held at the call is on disk. Starts the broker if it has gone. */
tabq_result tabq_sync(tabq_tab* tab, int64_t timeout_ms);

/* Producing. An item is any bytes, up to 16 MiB. Pass what a person typed through tabq_clean_prompt(). */

typedef struct tabq_new_item {
  size_t size;
  tabq_bytes data;
  const char* key; /* At most one unfinished item has a key. A repeat gets that item's id. */
  int64_t due_at;  /* Later items pass it until then. */
  const tabq_attribute* attributes;
  size_t attribute_count;
  bool front;
  bool park;
} tabq_new_item;

/* A block of shared memory to fill in place. */
typedef struct tabq_loan {
  size_t size;
  char* data;
  size_t data_size;
} tabq_loan;

/* Returns the item's id. */
tabq_result tabq_push(tabq_tab* tab, const void* data, size_t size);
/* Adds all or none. They get consecutive ids, from the one returned (0 for an empty batch). */
tabq_result tabq_push_batch(tabq_tab* tab, const tabq_bytes* batch, size_t count);
/* Adds all or none, and returns the first one's id. `ids` is NULL, or has room for `count`. */
tabq_result tabq_push_all(tabq_tab* tab, const tabq_new_item* items, size_t count, tabq_id* ids);
/* tabq_clear() and tabq_push_all() as one change, if the tab's revision is still `if_revision`. */
tabq_result tabq_replace(tabq_tab* tab, const tabq_new_item* items, size_t count, int64_t if_revision,
                         tabq_id* ids);
tabq_result tabq_borrow(tabq_tab* tab, size_t size, tabq_loan** loan);
/* Queues the whole block without copying it, and returns its id. Never write to it again; free the loan. */
tabq_result tabq_publish(tabq_tab* tab, tabq_loan* loan);

/* Consuming. These take the first queued item that is due, and look at neither the pause nor the turn rule.
 * Each returns how many items it got, which is 0 at the timeout. */

typedef struct tabq_item {
  size_t size;
  tabq_id id;
  tabq_bytes data;
  const char* state;   /* "queued", "parked", "active" or "stopped". */
  const char* outcome; /* Of a stopped item. */
  int64_t revision;    /* The tab's revision when this item last changed. */
  int64_t attempts;    /* How often it was handed out and came back unfinished. */
  int64_t added_at;    /* To the second. */
  int64_t due_at;
  const tabq_attribute* attributes;
  size_t attribute_count;
  bool urgent; /* Marked by tabq_now(). */
} tabq_item;

/* One item's bytes in shared memory, to read only. They stay put until the view is unpinned or freed, even if
 * the item is edited or removed or the tab is freed. A handle holds at most 64 views and loans at once. */
typedef struct tabq_view {
  size_t size;
  tabq_id id;
  tabq_bytes data;
} tabq_view;

/* Removes the item. If the caller dies holding it, it is lost. As with getline(), `*item` must be NULL or an
 * item from an earlier call, which is then overwritten in place, so that a loop allocates nothing. */
tabq_result tabq_pop(tabq_tab* tab, int64_t timeout_ms, tabq_item** item);
/* Removes up to `most` items, and never more than 1,024. A list of tabq_item. */
tabq_result tabq_pop_batch(tabq_tab* tab, size_t most, int64_t timeout_ms, tabq_list** items);
/* Removes the item without copying it. */
tabq_result tabq_pop_view(tabq_tab* tab, int64_t timeout_ms, tabq_view** view);
/* Leaves the item in the queue. */
tabq_result tabq_peek(tabq_tab* tab, int64_t timeout_ms, tabq_view** view);
/* Gives up the bytes, and unlike tabq_free() says if it could not. A second call is TABQ_INVALID. */
tabq_result tabq_unpin(tabq_view* view);
/* Makes the item active until tabq_ack() or tabq_release(). If this client ends first, the item is queued
 * again in its place, with `attempts` raised. `*item` is as for tabq_pop(). */
tabq_result tabq_claim(tabq_tab* tab, int64_t timeout_ms, tabq_item** item);
/* Removes an item that this handle claimed. Returns 0 if it is gone already, or else 1. */
tabq_result tabq_ack(tabq_tab* tab, tabq_id id);
/* Queues again an item that this handle claimed, or got from tabq_next() and of which it typed nothing. */
tabq_result tabq_release(tabq_tab* tab, tabq_id id);

/* Reading */

/* Something that a person can do, on what they were shown. See tabq_act(). */
typedef struct tabq_action {
  size_t size;
  /* "retry", "skip", "go-on" (lifts only a bad turn or a question), "resume" (only the pause), "pause",
   * "now", "park", "unpark", "remove" or "undo". A front end does "start" and "attach" itself. */
  const char* verb;
  const char* tab;  /* NULL for any. */
  tabq_id item;     /* 0 for none, or for whichever is stopped. */
  int64_t revision; /* Of the item, the pause or the removal. 0 for any. */
} tabq_action;

/* A tab at one moment. Every client computes the same one. */
typedef struct tabq_status {
  size_t size;
  const char* tab;
  int64_t revision; /* Rises with each change to items, pause or settings. */
  int64_t changes;  /* Pass it to tabq_wait_change(). */

  const char* hold; /* NULL when nothing would hold an item back. */
  int64_t hold_since;
  int64_t hold_age_ms;
  const char* reason; /* The hold as a sentence, or "". Safe to print, as are `fix` and `notice`. */
  const char* fix;    /* The way out, or "". */
  const char* notice; /* Why tabq itself paused the tab, or "". */
  int64_t deadline;   /* The end of the running countdown. */
  int64_t recheck_ms; /* How soon the hold may change through time alone, or -1. */

  int64_t items; /* In any state. */
  int64_t parked;
  int64_t bytes;
  tabq_id current;      /* The item in a turn or stopped, or 0. */
  const char* outcome;  /* Set when `current` is stopped. */
  int64_t follow_up_at; /* When the stopped item goes on by itself: for a repair, or after a limit. */
  tabq_bytes detail;    /* The stopped item's detail. Untrusted text. */

  int64_t owner_pid;  /* 0 with no owner. */
  const char* agent;  /* As the owner gave it, or "". */
  const char* signal; /* The authority's last word. */
  const char* screen;

  /* The tab's settings over the owner's defaults. */
  int64_t countdown_ms;
  int64_t spacing_ms;
  int64_t boot_grace_ms;
  int64_t confirm_timeout_ms;
  int64_t settle_ms;
  int64_t guard_expiry_ms;

  bool paused;
  bool needs_person; /* Neither time nor the agent will end the hold. */
  bool started;      /* The turn of `current` was seen to start. */
  bool checking;     /* That turn ended ok, and the owner is to run its check and settle it. */

  const char* severity; /* "idle", "ready", "busy", "waiting" or "attention". */
  int64_t ends_at;      /* When time alone ends the hold. */
  const char* excerpt;  /* The last lines of `detail`, safe to print, or "" if `reason` has it all. */
  int64_t undoable;     /* How many items tabq_undo() would bring back. */
  /* The ways out, the usual one first. Then "pause" or "resume", and then "undo". */
  const tabq_action* const* actions;
  size_t action_count;
} tabq_status;

/* A finished turn. */
typedef struct tabq_turn {
  size_t size;
  tabq_id id;
  tabq_bytes data;
  const char* outcome;
  int64_t started_at;
  int64_t ended_at;
  tabq_bytes detail; /* The agent's last words, or what went wrong. Untrusted text. */
  const tabq_attribute* attributes;
  size_t attribute_count;
} tabq_turn;

/* A descriptor that becomes readable when the tab changes, for event loops. It runs a thread of its own. */
typedef struct tabq_watch {
  size_t size;
  int fd; /* Poll it; never read or close it. */
} tabq_watch;

tabq_result tabq_get_status(tabq_tab* tab, tabq_status** status);
tabq_result tabq_get_item(tabq_tab* tab, tabq_id id, tabq_item** item);
/* A list of tabq_item: active and stopped ones first, then in queue order. SIZE_MAX is no limit. Unless
 * `status` is NULL, it gets the status of the same moment, which you free too. */
tabq_result tabq_list_items(tabq_tab* tab, size_t offset, size_t limit, tabq_list** items,
                            tabq_status** status);
/* A list of tabq_turn, oldest first. */
tabq_result tabq_list_history(tabq_tab* tab, tabq_list** turns);
/* Waits until the status's `changes` differs from `seen`. Returns 1, or 0 at the timeout. */
tabq_result tabq_wait_change(tabq_tab* tab, int64_t seen, int64_t timeout_ms);
/* A hold that ends through time alone wakes nobody: look again after the status's `recheck_ms`. */
tabq_result tabq_open_watch(tabq_tab* tab, tabq_watch** watch);
/* Call this, then read the tab: a change in between makes the descriptor readable again. */
tabq_result tabq_clear_watch(tabq_watch* watch);

/* Editing. An active item is TABQ_CONFLICT to all but tabq_annotate(). */

/* Conflicts if this item's data changed after `if_revision`. */
tabq_result tabq_edit(tabq_tab* tab, tabq_id id, const void* data, size_t size, int64_t if_revision);
/* Sets one attribute of an item in any state, or removes it if `value` is NULL. The key cannot change. */
tabq_result tabq_annotate(tabq_tab* tab, tabq_id id, const char* tag, const void* value, size_t size);
/* Positions count from 1. One past the end means last. Nothing moves ahead of an active or stopped item. */
tabq_result tabq_move(tabq_tab* tab, tabq_id id, size_t position);
/* Removes all or none, and returns how many of them there were: a missing id is no error. */
tabq_result tabq_remove(tabq_tab* tab, const tabq_id* ids, size_t count);
/* Joins up to 256 items, in the order given and by a blank line, into the first. Returns its id. The
 * result has the strictest of their terms, or the merge is TABQ_INVALID. */
tabq_result tabq_merge(tabq_tab* tab, const tabq_id* ids, size_t count);
/* Removes all but the active and stopped items, and returns how many. */
tabq_result tabq_clear(tabq_tab* tab);
/* Brings back what the last remove, clear or replace took, with ids, places and terms, and returns how many.
 * Another call goes further back. TABQ_NOT_FOUND when none is kept, as after one of more than 8 MiB. */
tabq_result tabq_undo(tabq_tab* tab);
tabq_result tabq_reschedule(tabq_tab* tab, tabq_id id, int64_t due_at);
tabq_result tabq_park(tabq_tab* tab, tabq_id id);
tabq_result tabq_unpark(tabq_tab* tab, tabq_id id);

/* Steering */

/* Does what a person chose, from the status or for an item in a list. TABQ_CONFLICT if that is no longer as
 * they saw it. Returns the item's id, or for an undo the count, or else 0. */
tabq_result tabq_act(tabq_tab* tab, const tabq_action* action);
/* Queues the tab's canned prompt of that number first, past the countdown, and returns its id. A pause holds
 * it. */
tabq_result tabq_push_canned(tabq_tab* tab, int64_t number);
/* Moves the item to the front, unparked, and past its due time, the pause and the countdown. A later pause
 * holds it again. TABQ_CONFLICT if it waits for another item. */
tabq_result tabq_now(tabq_tab* tab, tabq_id id);
/* Views show `notice`, which may be NULL, as the reason. */
tabq_result tabq_pause(tabq_tab* tab, const char* notice);
/* Also lifts the holds "bad-turn" and "question". */
tabq_result tabq_resume(tabq_tab* tab);
/* Queues the stopped item again, first. Returns its id, or TABQ_NOT_FOUND with none. */
tabq_result tabq_retry(tabq_tab* tab);
/* Logs the stopped item with its outcome. Returns its id, or TABQ_NOT_FOUND with none. */
tabq_result tabq_skip(tabq_tab* tab);
/* Takes or drops the editing hold. It also ends with this client. */
tabq_result tabq_editing(tabq_tab* tab, bool on);

/* What a tab keeps besides its items. All of it is journaled. */

typedef struct tabq_setting {
  size_t size;
  const char* name;
  const char* value;
  const char* help;
  bool is_default;
} tabq_setting;

/* A prompt that is queued again and again. At most one of its items is unfinished at a time. */
typedef struct tabq_repeat {
  size_t size;
  int64_t id; /* Given by tabq, like `next_at`. */
  int64_t period_ms;
  tabq_bytes text;
  int64_t next_at;
  bool compact; /* The agent's compact command, if a turn has run since the last. It has no text. */
} tabq_repeat;

/* A list of tabq_setting. */
tabq_result tabq_list_settings(tabq_tab* tab, tabq_list** settings);
tabq_result tabq_get_setting(tabq_tab* tab, const char* name, tabq_bytes** value);
/* The value "default" takes a setting back to its default. */
tabq_result tabq_set(tabq_tab* tab, const char* name, const char* value);
/* Replaces the defaults that stand between the tab's own settings and the built-in ones. */
tabq_result tabq_set_defaults(tabq_tab* tab, const tabq_attribute* defaults, size_t count);
/* A list of tabq_attribute: values that programs keep with the tab, within 256 KiB. */
tabq_result tabq_list_attributes(tabq_tab* tab, tabq_list** attributes);
/* A NULL value removes it. Start `tag` with your program's name and a dot. */
tabq_result tabq_set_attribute(tabq_tab* tab, const char* tag, const void* value, size_t size);
/* Its first item is queued one period from now. Missed periods make one item. Returns its id. */
tabq_result tabq_add_repeat(tabq_tab* tab, const tabq_repeat* repeat);
/* A list of tabq_repeat. */
tabq_result tabq_list_repeats(tabq_tab* tab, tabq_list** repeats);
/* An item that it has queued stays. */
tabq_result tabq_remove_repeat(tabq_tab* tab, int64_t id);

/* Owning. One client at a time feeds a tab's items to an agent, by the rule in docs/turns.md.
 * A source is "owner", "osc7501", "osc1337", "osc133" or "hook", the most trusted first. */

typedef struct tabq_own_options {
  size_t size;
  const char* agent; /* A short name for views. */
  /* Durations for what the tab has not set, such as "countdown" with "2s". The others are "spacing",
   * "boot_grace", "confirm_timeout", "settle" and "guard_expiry". */
  const tabq_attribute* defaults;
  size_t default_count;
  const char* authority;     /* The source that ends turns. Default: the most trusted one to report. */
  const char* screen;        /* Until the first report of one. Default: "empty". */
  const char* clear_command; /* For items with the attribute "fresh". */
  const char* compact_command;
  bool runs_checks; /* The owner heeds the status's `checking`. If not, such an item holds as "needs-runner".
                     */
  int64_t flags;
} tabq_own_options;

/* The flags of tabq_own_options. */
enum {
  TABQ_RUNS_CONDITIONS = 1, /* The owner runs an item's "if" before it types. If not, such an item holds. */
  TABQ_SHELL = 2            /* The agent executes what is typed, so it gets no repair and no "continue". */
};

typedef struct tabq_next_options {
  size_t size;
  tabq_id expect; /* Take only this item. If another is first, it is named in `candidate`. */
  bool stepwise;  /* The owner will call tabq_sent(). Until then no report counts as this item's. */
} tabq_next_options;

typedef struct tabq_next_result {
  size_t size;
  const tabq_item* item; /* Now active, or NULL. Sync before you type `text`. */
  tabq_bytes text;       /* What to type: the item's data behind the tab's prefix, or the step's own text. */
  const char* step;      /* "prompt", "clear", "repair" or "resume": an item may take several. */
  const char* hold;      /* With no item: why, or NULL when there is none to send. */
  int64_t recheck_ms;    /* Call again after this long, unless it is -1, and at the tab's next change. */
  tabq_id candidate;     /* The first eligible item, or 0. */
  bool begins;           /* No step of this attempt came before. */
} tabq_next_result;

/* A queued item that waits for another. */
typedef struct tabq_dependent {
  size_t size;
  tabq_id id;
  const char* after;   /* "ID" or "TAB:ID". */
  const char* failure; /* Why that can never be met, or "". */
} tabq_dependent;

/* TABQ_CONFLICT if the tab has a live owner. An item that a dead owner left active stops as "exited". */
tabq_result tabq_own(tabq_tab* tab, const tabq_own_options* options);
/* An item that is still active stops as "exited". */
tabq_result tabq_disown(tabq_tab* tab);
/* `signal` is "working", "done", "blocked", "error", "limit" or "idle". `source` and `detail` may be NULL.
 * Any client may report, but all except the owner count as "hook". Returns 1, or 0 with no owner. */
tabq_result tabq_report(tabq_tab* tab, const char* signal, const char* source, const char* detail);
/* "empty", "draft", "picker", "dialog" or "unknown". `note` is NULL, or a few words for the hold's reason. */
tabq_result tabq_report_screen(tabq_tab* tab, const char* screen, const char* note);
/* What the user did at the agent's keyboard: "typed", "submitted" or "command". */
tabq_result tabq_report_keys(tabq_tab* tab, const char* keys);
/* Applies the turn rule, and either makes the first eligible item active or gives the hold. */
tabq_result tabq_next(tabq_tab* tab, const tabq_next_options* options, tabq_next_result** next);
/* After tabq_next(): stores the hold that forbids typing at this moment, or NULL. Do not free it. */
tabq_result tabq_obstacle(tabq_tab* tab, const char** hold);
/* For a stepwise tabq_next(), just before the Enter. `as` is "prompt" (or NULL), which must start a turn, or
 * "command", which need not and which the owner settles. */
tabq_result tabq_sent(tabq_tab* tab, tabq_id id, const char* as);
/* Ends the active item's turn. "ok" and "dropped" go on, and any other outcome stops the item. */
tabq_result tabq_settle(tabq_tab* tab, tabq_id id, const char* outcome, const char* detail);
/* Moves the status's `follow_up_at`. Returns 1, or 0 if the item has no follow-up. */
tabq_result tabq_follow_up(tabq_tab* tab, tabq_id id, int64_t at);
/* A list of tabq_dependent, in no order. The owner meets their needs with tabq_annotate(). */
tabq_result tabq_list_dependents(tabq_tab* tab, tabq_list** dependents);

/* The instance. Of the options, only `state_dir` and `broker_program` count. */

typedef struct tabq_broker {
  size_t size;
  int64_t pid;
  const char* version;
  const char* state_dir;
  const char* runtime_dir;
  int64_t tabs;
} tabq_broker;

/* The state directory as an absolute path. It may not exist yet. */
tabq_result tabq_state_dir(const tabq_options* options, tabq_bytes** path);
/* A list of names as C strings, sorted. Starts the broker. */
tabq_result tabq_list_tabs(const tabq_options* options, tabq_list** names);
/* Deletes a tab and its journal. TABQ_CONFLICT while it has an owner, or has items and `force` is false. */
tabq_result tabq_drop_tab(const char* name, bool force, const tabq_options* options);
/* TABQ_NO_BROKER when none runs. */
tabq_result tabq_broker_status(const tabq_options* options, tabq_broker** broker);
/* Starts the broker unless it runs. */
tabq_result tabq_start_broker(const tabq_options* options, tabq_broker** broker);
/* Returns 1 once the broker has written all changes and ended, or 0 if none ran. */
tabq_result tabq_stop_broker(const tabq_options* options);

/* Text that people type */

/* Drops a leading BOM, turns CRLF and CR into LF and trims blank ends. Then checks it as below. */
tabq_result tabq_clean_prompt(const void* text, size_t size, tabq_bytes** prompt);
/* Refuses, saying where: invalid UTF-8, control characters but tab and LF, blank text, more than 1 MiB. */
tabq_result tabq_check_prompt(const void* text, size_t size);
/* Returns 1 if the text opens with a slash command such as `/model`, and not with a path. */
tabq_result tabq_looks_like_command(const void* text, size_t size);
/* Any bytes as text that a terminal only shows. With `keep_lines`, tab and LF stay as they are. */
tabq_result tabq_printable(const void* bytes, size_t size, bool keep_lines, tabq_bytes** text);
/* Refuses a tab name that is blank, too long, not UTF-8 or holds a control character. */
tabq_result tabq_check_name(const char* name);
/* Refuses an unknown setting or a bad value. Gives the value as a tab would. */
tabq_result tabq_check_setting(const char* name, const char* value, tabq_bytes** checked);
/* Reads `250ms`, `4.5s`, `2h`, `1h30m` or `0`. */
tabq_result tabq_parse_duration(const char* text, int64_t* duration_ms);
tabq_result tabq_format_duration(int64_t duration_ms, tabq_bytes** text);
/* Reads RFC 3339, or a time of day such as `23:30`: its next occurrence, in the local time zone. */
tabq_result tabq_parse_time(const char* text, int64_t* time);
/* RFC 3339 in UTC, with milliseconds. */
tabq_result tabq_format_time(int64_t time, tabq_bytes** text);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
