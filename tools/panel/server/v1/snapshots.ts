/** The WebSocket of snapshots: every tab's status, and one page of one tab. */
import type { Tab } from "tabq";
import { z } from "zod";
import { holdForEditing } from "../editing";
import { unless } from "../errors";
import { feed, shared } from "../feed";
import { brokerError } from "../monitor";
import { type Endpoint, guarded } from "../sockets";
import { openedTab, openTab } from "../tabs";
import { TabName } from "../text";
import { listing, overview, repeats, settings } from "./describe";
import { type Snapshot, Span, type View } from "./schemas";

/** A page that was left in the middle of a word must not hold a tab all night. */
const editingMs = 60_000;

const Choice = Span.extend({ tab: TabName.optional() });
type Choice = z.output<typeof Choice>;

const Message = z.discriminatedUnion("type", [
  Choice.extend({ type: z.literal("view") }),
  z.object({ type: z.literal("editing"), on: z.boolean() }),
]);

function view(tab: Tab, { offset, limit }: Choice): View {
  return {
    ...listing(tab, { offset, limit, preview: true }),
    offset,
    settings: settings(tab),
    repeats: repeats(tab),
    run: tab.attributes()["run.pid"] ?? null,
  };
}

function snapshot(choice: Choice): Snapshot {
  const tab = choice.tab === undefined ? undefined : openedTab(choice.tab);
  // The overview says why a tab cannot be shown.
  const unreadable = ["not-found", "damaged", "refused", "busy", "full"];
  const shown = tab && unless(unreadable, () => view(tab, choice));
  return {
    type: "snapshot",
    now: new Date().toISOString(),
    ...overview(),
    broker_error: brokerError,
    view: shown ?? null,
  };
}

export const snapshotSocket: Endpoint = async (query) => {
  let choice = Choice.parse(query);
  // The first message may take this tab's hold. Any failure shows in the first snapshot.
  if (choice.tab !== undefined && !brokerError) await openTab(choice.tab).catch(() => undefined);
  return (socket) => {
    const refresh = feed(socket, () =>
      shared(JSON.stringify([choice.tab, choice.offset, choice.limit]), () => snapshot(choice)),
    );

    let letGo: (() => void) | undefined;
    let lapse: NodeJS.Timeout | undefined;
    function release() {
      clearTimeout(lapse);
      letGo?.();
      letGo = undefined;
    }
    function hold(name: string) {
      const tab = openedTab(name);
      // The new hold comes before the old one goes, so that there is no gap.
      const next = tab && holdForEditing(tab);
      release();
      letGo = next;
      lapse = setTimeout(release, editingMs);
    }

    socket.on("close", release);
    socket.on("message", (data: Buffer) => {
      guarded(socket, () => {
        const message = Message.parse(JSON.parse(data.toString()));
        if (message.type === "view") {
          if (message.tab !== choice.tab) release();
          choice = message;
          refresh();
        } else if (message.on && choice.tab !== undefined) hold(choice.tab);
        else release();
      });
    });
  };
};
