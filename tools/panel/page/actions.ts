/** What the queue's buttons and keys do. Each asks the server, and the next snapshot shows the result. */
import type { Item, View } from "../server/v1/schemas";
import { call, tabPath } from "./api";
import { count } from "./format";
import { attempt, toast } from "./Toasts";

/** Neither in a turn nor stopped. */
export const waits = ({ state }: Item) => state === "queued" || state === "parked";

export function actionsOn(view: View) {
  const base = tabPath(view.tab);
  const post = (id: number, verb: string, body?: object) =>
    attempt(call("POST", `${base}/items/${id}/${verb}`, body));
  const position = (id: number) => view.offset + view.items.findIndex((item) => item.id === id) + 1;

  /** `items` are in queue order, so putting them back in that order gives each its old place. */
  async function remove(items: Item[]): Promise<void> {
    const tickets: object[] = [];
    for (const { id } of items) {
      const removal = call<{ undo: string | null }>("DELETE", `${base}/items/${id}`);
      await attempt(removal.then(({ undo }) => undo && tickets.push({ undo, position: position(id) })));
    }
    if (tickets.length === 0) return;
    toast(`Removed ${count(tickets.length, "item")}`, {
      undo: async () => {
        for (const ticket of tickets) await call("POST", `${base}/restore`, ticket);
      },
    });
  }

  return {
    position,
    remove,
    move: (id: number, to: number) => post(id, "move", { position: to }),
    send: ({ id }: Item) => post(id, "now"),
    togglePark: ({ id, state }: Item) => post(id, state === "parked" ? "unpark" : "park"),
    merge: (items: Item[]) => attempt(call("POST", `${base}/merge`, { ids: items.map(({ id }) => id) })),
  };
}
