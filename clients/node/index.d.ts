/**
 * The Node client of tabq.
 *
 *     const tab = require("tabq").open("web");
 *     tab.push("write the tests");
 *     await tab.sync();
 *
 * - A change that returned survives the death of any process. Only sync() makes it survive power loss.
 * - A call that throws a TabqError has changed nothing. An argument of the wrong type is a TypeError,
 *   and so is an option that the call does not have.
 * - Calls that touch only shared memory are synchronous. Each wait for news or the disk is a promise.
 * - Durations are milliseconds. Holds, outcomes and error codes are open sets.
 */
/// <reference types="node" />
import { EventEmitter } from "node:events";

/** A string goes in as UTF-8. */
export type Data = string | Uint8Array;
export type Attributes = Record<string, string>;
type Open<Known extends string> = Known | (string & {});

export type State = Open<"queued" | "parked" | "active" | "stopped">;
export type Outcome = Open<
  "ok" | "interrupted" | "limit" | "error" | "exited" | "unconfirmed" | "dropped" | "check-failed"
>;
// prettier-ignore
export type Hold = Open<
  | "stopped" | "no-agent" | "disk" | "booting" | "dialog" | "working" | "bad-turn" | "question" | "paused"
  | "picker" | "draft" | "unknown-screen" | "editing" | "settling" | "spacing" | "countdown" | "scheduled"
  | "needs-runner"
>;
export type Severity = Open<"idle" | "ready" | "busy" | "waiting" | "attention">;
/** "go-on" lifts only a bad turn or a question, and "resume" only the pause. A front end does the last two itself. */
// prettier-ignore
export type Verb = Open<
  | "retry" | "skip" | "go-on" | "resume" | "pause" | "now" | "park" | "unpark" | "remove" | "undo"
  | "start" | "attach"
>;
// prettier-ignore
export type Code = Open<
  | "invalid" | "not-found" | "conflict" | "full" | "no-space" | "busy" | "timeout" | "refused" | "damaged"
  | "lost" | "disk" | "no-broker" | "system" | "closed"
>;
export type Signal = "working" | "done" | "blocked" | "error" | "limit" | "idle";
export type Source = "owner" | "osc7501" | "osc1337" | "osc133" | "hook";
export type Screen = "empty" | "draft" | "picker" | "dialog" | "unknown";
export type Keys = "typed" | "submitted" | "command";
export type Step = Open<"prompt" | "clear" | "repair" | "resume">;

/** Its message says what failed and what to do, and is safe to print. */
export class TabqError extends Error {
  readonly code: Code;
}

/** Which broker to use. */
export interface Instance {
  /** By default TABQ_STATE_DIR, or else $XDG_STATE_HOME/tabq. */
  stateDir?: string;
  /** By default TABQ_BROKER, or the tabqd that came with this package, or the one on PATH. */
  brokerProgram?: string;
}

export interface OpenOptions extends Instance {
  /** If false, a missing tab is "not-found". */
  create?: boolean;
  /** How long a call waits for a stopped lock holder before "busy". By default 2000. */
  lockTimeout?: number;
}

/** An aborted wait rejects with the signal's reason, and has taken nothing. */
export interface WaitOptions {
  signal?: AbortSignal;
  /** By default for ever. */
  timeout?: number;
}

export interface PushOptions {
  front?: boolean;
  park?: boolean;
  /** At most one unfinished item has a key. A repeat returns that item's id. */
  key?: string;
  /** Later items pass it until then. */
  dueAt?: Date | null;
  attributes?: Attributes;
}

export type NewItem = Data | (PushOptions & { data: Data });

/** `text` is decoded when it is read, so a spread omits it. JSON has `text` in place of `data`. */
export interface Payload {
  readonly id: number;
  readonly data: Buffer;
  readonly text: string;
}

export interface Item extends Payload {
  readonly state: State;
  /** Of a stopped item. */
  readonly outcome: Outcome | null;
  /** The tab's revision when this item last changed. */
  readonly revision: number;
  /** How often it was handed out and came back unfinished. */
  readonly attempts: number;
  /** Marked by now(). */
  readonly urgent: boolean;
  readonly addedAt: Date;
  readonly dueAt: Date | null;
  readonly attributes: Attributes;
}

export interface Turn extends Payload {
  readonly outcome: Outcome;
  readonly startedAt: Date;
  readonly endedAt: Date;
  /** The agent's last words, or what went wrong. Untrusted text. */
  readonly detail: string;
  readonly attributes: Attributes;
}

/**
 * A Buffer over an item's bytes in shared memory. They stay put until release(), even if the item is edited or removed or
 * the tab is closed. Never write to them: JavaScript has no read-only Buffer. A tab holds at most 64 views,
 * and the garbage collector releases one only once its last slice is gone.
 */
export interface View extends Buffer, Payload {
  /** Detaches the view and every slice of it: their length becomes 0. A second release is "invalid". */
  release(): void;
}

export interface Timings {
  countdown: number;
  spacing: number;
  bootGrace: number;
  confirmTimeout: number;
  settle: number;
  guardExpiry: number;
}

/** Something that a person can do, on what they were shown. Pass it to act(). */
export interface Action {
  verb: Verb;
  tab: string;
  item: number | null;
  /** Of the item, the pause or the removal. */
  revision: number | null;
}

/** A tab at one moment. Every client computes the same one. */
export interface Status {
  tab: string;
  revision: number;
  /** Pass it to waitChange(). */
  changes: number;
  paused: boolean;
  /** Null when nothing would hold an item back. */
  hold: Hold | null;
  holdSince: Date | null;
  holdAge: number;
  /** The hold as a sentence, and the way out. */
  reason: string;
  fix: string;
  /** The end of the running countdown. */
  deadline: Date | null;
  /** How soon the hold may change through time alone. */
  recheck: number | null;
  /** Neither time nor the agent will end the hold. */
  needsPerson: boolean;
  /** Why tabq itself paused the tab, until resume(). */
  notice: string;
  /** In any state. */
  items: number;
  parked: number;
  bytes: number;
  /** The item in a turn or stopped. */
  current: number | null;
  /** Set when `current` is stopped. */
  outcome: Outcome | null;
  /** What went wrong with it. Untrusted text. */
  detail: string;
  /** The turn of `current` was seen to start. */
  started: boolean;
  /** That turn ended ok, and the owner is to run its check and settle() it. */
  checking: boolean;
  /** `current` is stopped, and from this time goes on by itself. */
  followUpAt: Date | null;
  ownerPid: number | null;
  agent: string;
  signal: Signal | null;
  screen: Screen;
  timings: Timings;
  severity: Severity;
  /** When time alone ends the hold. */
  endsAt: Date | null;
  /** The last lines of `detail`, safe to print. Empty if `reason` has it all. */
  excerpt: string;
  /** How many items undo() would bring back. */
  undoable: number;
  /** The ways out, the usual one first. Then "pause" or "resume", and then "undo". */
  actions: Action[];
}

export interface Page {
  offset?: number;
  limit?: number;
}

export interface Setting {
  name: string;
  value: string;
  isDefault: boolean;
  help: string;
}

/** A prompt that is queued again and again. */
export interface Repeat {
  id: number;
  period: number;
  text: string;
  /** The agent's compact command, in place of a text. */
  compact: boolean;
  nextAt: Date;
}

export interface OwnOptions {
  /** A short name for views. */
  agent?: string;
  /** For what the tab has not set. */
  defaults?: Partial<Timings>;
  /** By default the first source to report. */
  authority?: Source;
  screen?: Screen;
  clearCommand?: string;
  compactCommand?: string;
  /** An item with a "check" or an "if" holds as "needs-runner" unless you run those. */
  runsChecks?: boolean;
  runsConditions?: boolean;
  /** The agent executes what is typed, so it gets no repair and no "continue". */
  shell?: boolean;
}

export interface Next {
  /** Now active. Sync before you type `text`. */
  item: Item | null;
  text: string;
  step: Step;
  /** No step of this attempt came before. */
  begins: boolean;
  /** With no item: why, or null when there is none to send. */
  hold: Hold | null;
  /** Call again after this long, or at the tab's next change. */
  recheck: number | null;
  /** The first eligible item. */
  candidate: number | null;
}

/**
 * A handle on one tab, for the thread that opened it. It keeps the process alive only while it has a "change"
 * listener or a pending wait.
 */
export interface Tab extends EventEmitter, AsyncIterable<Item> {
  readonly name: string;
  readonly closed: boolean;
  /** Gives up its claims, editing hold and ownership. Waits reject, iterations end, and syncs finish. */
  close(): void;

  /** "change" also comes when a hold ends through time alone. Changes close together make one event. */
  on(event: "change", listener: (status: Status) => void): this;
  /** The tab could not be read for a "change", as when it was dropped. */
  on(event: "error", listener: (error: TabqError) => void): this;
  on(event: "close", listener: () => void): this;

  /** Items are any bytes: pass what a person typed through cleanPrompt() first. Returns the id. */
  push(data: Data, options?: PushOptions): number;
  /** Adds all or none. */
  pushAll(items: Iterable<NewItem>): number[];
  /** clear() and pushAll() as one change, or "conflict" if the tab has changed since `ifRevision`. */
  replace(items: Iterable<NewItem>, options?: { ifRevision?: number }): number[];

  // These take the first queued item that is due, and look at neither the pause nor the turn rule.

  /** Removes the item. If the caller dies holding it, it is lost. */
  pop(): Item | null;
  /** Up to `limit` items, and never more than 1,024. */
  popBatch(limit: number): Item[];
  /** Removes the item without copying it. */
  popView(): View | null;
  /** Leaves the item in the queue, and does not copy it. */
  peek(): View | null;
  /** Makes the item active until ack() or release(). If this client ends first, it is queued again. */
  claim(): Item | null;
  /** Returns false if the item is gone already. */
  ack(id: number): boolean;
  release(id: number): void;

  /** The same, once there is an item. Null at the timeout. */
  waitPop(options?: WaitOptions): Promise<Item | null>;
  waitPeek(options?: WaitOptions): Promise<View | null>;
  waitClaim(options?: WaitOptions): Promise<Item | null>;
  /** Pops or claims each item as it comes, until none has for `timeout`. `for await (… of tab)` pops. */
  consume(options?: WaitOptions & { claim?: boolean }): AsyncGenerator<Item, void>;

  status(): Status;
  /** Active and stopped ones first, then in queue order. */
  items(page?: Page): Item[];
  /** status() and items() at one moment. */
  list(page?: Page): { status: Status; items: Item[] };
  item(id: number): Item;
  /** The finished turns, oldest first. */
  history(): Turn[];
  /** Waits until `changes` differs from `seen`, by default its value now. False at the timeout. */
  waitChange(options?: WaitOptions & { seen?: number }): Promise<boolean>;
  /** The status now, and then at each "change". A slow reader gets the latest. */
  changes(options?: { signal?: AbortSignal }): AsyncGenerator<Status, void>;

  /** "conflict" if the item is active, or its data changed after `ifRevision`. */
  edit(id: number, data: Data, options?: { ifRevision?: number }): void;
  /** Sets one attribute of an item in any state. Null removes it. */
  annotate(id: number, tag: string, value: string | null): void;
  /** Positions count from 1, as items() lists them. */
  move(id: number, position: number): void;
  /** Removes all or none, and returns how many of them there were. */
  remove(ids: number | Iterable<number>): number;
  /** Joins the items, by a blank line, into the first of them, with the strictest of their terms. Or "invalid". */
  merge(ids: Iterable<number>): number;
  /** Removes all but the active and stopped items, and returns how many. */
  clear(): number;
  /** Brings back what the last remove(), clear() or replace() took, and returns how many. "not-found" with none. */
  undo(): number;
  reschedule(id: number, dueAt: Date | null): void;
  park(id: number): void;
  unpark(id: number): void;

  /** Does what a person chose, or "conflict" if that is no longer as they saw it. Returns the id, or undo's count. */
  act(action: Pick<Action, "verb"> & Partial<Action>): number;
  /** Queues the tab's canned prompt of that number first, past the countdown. A pause holds it. */
  pushCanned(number: number): number;
  /** Moves the item to the front, and past its due time, the pause and the countdown, until the next pause(). */
  now(id: number): void;
  pause(notice?: string): void;
  resume(): void;
  /** These settle the stopped item and return its id. "not-found" with none, and "conflict" if it is another. */
  retry(id?: number, options?: { ifRevision?: number }): number;
  skip(id?: number, options?: { ifRevision?: number }): number;
  /** Takes or drops the editing hold, which also ends with this handle. */
  editing(on: boolean): void;

  settings(): Setting[];
  setting(name: string): string;
  /** The value "default" takes a setting back to its default. */
  set(name: string, value: string): void;
  /** Replaces the defaults that stand between the tab's own settings and the built-in ones. */
  setDefaults(defaults: Attributes): void;
  /** Values that programs keep with the tab. Start a tag with your program's name and a dot. */
  attributes(): Attributes;
  setAttribute(tag: string, value: string | null): void;
  /** Its first item is queued one period from now. Returns its id. */
  addRepeat(repeat: { period: number; text?: string; compact?: boolean }): number;
  repeats(): Repeat[];
  removeRepeat(id: number): void;

  // One client at a time owns a tab, and feeds its items to an agent. See docs/turns.md.

  own(options?: OwnOptions): void;
  disown(): void;
  /** Any client may report a signal. Returns false, and does nothing, when the tab has no owner. */
  report(signal: Signal, options?: { source?: Source; detail?: string }): boolean;
  reportScreen(screen: Screen, note?: string): void;
  reportKeys(keys: Keys): void;
  /** Applies the turn rule, and either makes the first eligible item active or gives the hold. */
  next(options?: { expect?: number; stepwise?: boolean }): Next;
  /** After next(): the hold that forbids typing at this moment. */
  obstacle(): Hold | null;
  /** For a stepwise next(): call it just before the Enter that submits the item. */
  sent(id: number, as?: "prompt" | "command"): void;
  /** Ends the active item's turn by the owner's own judgement. */
  settle(id: number, outcome: Outcome, detail?: string): void;
  /** Moves `followUpAt`. Returns false if the item has no follow-up. */
  followUp(id: number, at: Date): boolean;
  /** The queued items that wait for another. */
  dependents(): { id: number; after: string; failure: string }[];

  /** Resolves once all that the tab held at the call is on disk. Rejects with "timeout" at the timeout. */
  sync(options?: WaitOptions): Promise<void>;
}

export interface BrokerInfo {
  pid: number;
  version: string;
  stateDir: string;
  runtimeDir: string;
  tabs: number;
}

/** Starts the broker if none runs. Names match regardless of ASCII case. */
export function open(name: string, options?: OpenOptions): Tab;
/** Opens the tab that belongs to the git checkout around `directory`, or else to that directory. */
export function openDirectory(directory: string, options?: OpenOptions): Tab;

/** The instance's state directory as an absolute path. It may not exist yet. */
export function stateDir(instance?: Instance): string;
/** The names of all tabs, sorted. Starts the broker. */
export function listTabs(instance?: Instance): string[];
/** Deletes a tab and its journal. "conflict" while it has an owner, or has items and no `force`. */
export function dropTab(name: string, options?: Instance & { force?: boolean }): void;
/** "no-broker" when none runs. */
export function brokerStatus(instance?: Instance): BrokerInfo;
export function startBroker(instance?: Instance): BrokerInfo;
/** Resolves once the broker has written all changes and ended, or to false if none ran. */
export function stopBroker(options?: Instance & { signal?: AbortSignal }): Promise<boolean>;

/** The same calls, made on another thread, for a server that must go on while the broker is slow or stopped. */
export const promises: {
  open(name: string, options?: OpenOptions): Promise<Tab>;
  listTabs(instance?: Instance): Promise<string[]>;
  dropTab(name: string, options?: Instance & { force?: boolean }): Promise<void>;
  brokerStatus(instance?: Instance): Promise<BrokerInfo>;
};

/** Drops a BOM, turns CRLF and CR into LF and trims. Refuses blank text, bad UTF-8 and control characters. */
export function cleanPrompt(text: Data): string;
/** Refuses a bad tab name. */
export function checkName(name: string): void;
/** Refuses an unknown setting or a bad value. Returns the value as settings() would give it. */
export function checkSetting(name: string, value: string): string;
/** Any bytes as text that a terminal only shows. */
export function printable(bytes: Data, options?: { keepLines?: boolean }): string;
/** Reads `250ms`, `4.5s`, `2h` or `1h30m`. */
export function parseDuration(text: string): number;
export function formatDuration(duration: number): string;
/** Reads RFC 3339, or a time of day such as `23:30`: its next occurrence, in the local time zone. */
export function parseTime(text: string): Date;

export {};
