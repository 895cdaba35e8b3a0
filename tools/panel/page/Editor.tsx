/** Edits one item. It is no part of the item's row, so the person's text outlives whatever happens to the item. */
import { type FormEvent, useCallback, useEffect, useRef, useState } from "react";
import type { Item } from "../server/v1/schemas";
import { call, type Failure, tabPath } from "./api";
import { visible } from "./format";
import { setEditing } from "./live";
import { PromptBox } from "./PromptBox";

interface Read {
  item: Item;
  revision: number;
}

export function Editor({ tab, id, close }: { tab: string; id: number; close: () => void }) {
  const path = `${tabPath(tab)}/items/${id}`;
  const dialog = useRef<HTMLDialogElement>(null);
  const [base, setBase] = useState<Read>();
  const [text, setText] = useState("");
  const [problem, setProblem] = useState("");
  const [clash, setClash] = useState<"changed" | "gone">();
  const fail = useCallback((error: Error) => setProblem(error.message), []);
  const finish = () => dialog.current?.close();

  useEffect(() => {
    dialog.current?.showModal();
    call<Read>("GET", path).then((read) => {
      setBase(read);
      setText(read.item.text);
    }, fail);
  }, [path, fail]);

  // The hold lasts until the edit is saved, or an idle agent would take the old text first.
  useEffect(() => setEditing(true), [text]);
  useEffect(() => () => setEditing(false), []);

  const patch = ({ revision }: Read): Promise<void> =>
    call("PATCH", path, { text, if_revision: revision }).then(finish, explain);

  async function explain(error: Failure): Promise<void> {
    if (error.code !== "conflict" && error.code !== "not-found") return fail(error);
    const now = await call<Read>("GET", path).catch(() => undefined);
    if (now && now.item.state !== "active") {
      // It was only moved or parked.
      if (now.item.text === base?.item.text) return patch(now);
      setBase(now);
      setClash("changed");
      setProblem("This item was changed elsewhere. Your text is kept. The item now reads:");
    } else {
      setClash("gone");
      setProblem("This item was sent or removed meanwhile. Your text is kept.");
    }
  }

  const addAsNew = () => call("POST", `${tabPath(tab)}/items`, { text }).then(finish, fail);

  function save(event: FormEvent) {
    event.preventDefault();
    if (clash === "gone") void addAsNew();
    else if (base) void patch(base);
  }

  return (
    <dialog ref={dialog} className="editor" aria-labelledby="editor-title" onClose={close}>
      <form onSubmit={save}>
        <h2 id="editor-title">Edit item #{id}</h2>
        {base && <PromptBox autoFocus aria-label="Text" value={text} onText={setText} />}
        {problem && (
          <div className="problem" role="alert">
            {problem}
            {clash === "changed" && base && <pre>{visible(base.item.text)}</pre>}
          </div>
        )}
        <div className="bar">
          <button type="button" onClick={finish}>
            Cancel
          </button>
          {clash === "changed" && (
            <button type="button" onClick={() => void addAsNew()}>
              Add as a new item
            </button>
          )}
          <button className="primary" disabled={!base}>
            {clash ? { changed: "Overwrite", gone: "Add as a new item" }[clash] : "Save"}
          </button>
        </div>
      </form>
    </dialog>
  );
}
