/** The WebSocket of snapshots: every tab's status, and one page of one tab. */
import { open, type Tab } from "tabq";
import { z } from "zod";
import { unless } from "../errors";
import { feed, shared } from "../feed";
import { type Endpoint, guarded } from "../sockets";
import { openTab } from "../tabs";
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
  const { tab } = choice;
  // The overview says why a tab cannot be shown.
  const unreadable = ["not-found", "damaged", "refused", "busy", "full"];
  const shown = tab === undefined ? null : unless(unreadable, () => view(openTab(tab), choice));
  return { type: "snapshot", now: new Date().toISOString(), ...overview(), view: shown ?? null };
}

export const snapshotSocket: Endpoint = (query) => {
  let choice = Choice.parse(query);
  return (socket) => {
    const refresh = feed(socket, () =>
      shared(JSON.stringify([choice.tab, choice.offset, choice.limit]), () => snapshot(choice)),
    );

    // The editing hold belongs to a handle, so each editor has its own, and the hold ends with it.
    let editor: Tab | undefined;
    let lapse: NodeJS.Timeout | undefined;
    function release() {
      clearTimeout(lapse);
      editor?.close();
      editor = undefined;
    }
    function hold(name: string) {
      clearTimeout(lapse);
      lapse = setTimeout(release, editingMs);
      (editor ??= open(name, { create: false })).editing(true);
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
