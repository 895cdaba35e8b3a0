import { type FormEvent, useState } from "react";
import type { Setting, View } from "../server/v1/schemas";
import { call, tabPath } from "./api";
import { count } from "./format";
import { attempt } from "./Toasts";

function Field({ tab, setting: { name, value, help } }: { tab: string; setting: Setting }) {
  const [draft, setDraft] = useState<string>();
  async function save(event: FormEvent) {
    event.preventDefault();
    const body = { value: draft?.trim() ? draft : "default" };
    if (draft !== undefined && (await attempt(call("PUT", `${tabPath(tab)}/settings/${name}`, body))))
      setDraft(undefined);
  }
  // An input would drop the newlines of a prompt.
  const Box = /^(canned|prefix$|fallback$)/.test(name) ? "textarea" : "input";
  return (
    <form className="field" aria-label={name} onSubmit={(event) => void save(event)}>
      <label htmlFor={name}>{name}</label>
      <Box id={name} value={draft ?? value} onChange={({ target }) => setDraft(target.value)} />
      {draft !== undefined && <button className="primary">Save</button>}
      {help && <small>{help}</small>}
    </form>
  );
}

export function Settings({ view: { tab, settings, owner_pid, item_count } }: { view: View }) {
  const free = settings.find(({ name, value }) => name.startsWith("canned.") && !value);
  const shown = settings.filter((each) => !each.name.startsWith("canned.") || each.value || each === free);

  function kill() {
    if (confirm("End the agent, and all that it started?"))
      void attempt(call("POST", `${tabPath(tab)}/kill`));
  }
  async function drop() {
    if (!confirm(`Delete this tab, its log and its ${count(item_count, "item")}?`)) return;
    if (await attempt(call("DELETE", `${tabPath(tab)}?force=true`))) location.hash = "";
  }

  return (
    <div className="settings">
      {shown.map((setting) => (
        <Field key={setting.name} {...{ tab, setting }} />
      ))}
      <p className="hints">
        An empty value goes back to the default. Settings that run a command are left to <code>tabq set</code>
        .
      </p>
      <button className="danger" onClick={owner_pid === null ? () => void drop() : kill}>
        {owner_pid === null ? "Delete tab" : "End agent"}
      </button>
    </div>
  );
}
