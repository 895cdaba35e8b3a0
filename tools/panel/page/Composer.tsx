import { type FormEvent, useState } from "react";
import type { View } from "../server/v1/schemas";
import { call, tabPath } from "./api";
import { sendDraft, setDraft, useDraft } from "./drafts";
import { visible } from "./format";
import { ImportButton } from "./Import";
import { setEditing } from "./live";
import { PromptBox } from "./PromptBox";
import { attempt } from "./Toasts";

const modes = {
  last: "At the end",
  front: "At the front",
  park: "Parked",
  in: "After…",
  at: "At a time…",
  every: "Every…",
};
type Mode = keyof typeof modes;

export function Composer({ view: { tab, settings } }: { view: View }) {
  const text = useDraft(tab);
  const [mode, setMode] = useState<Mode>("last");
  const [when, setWhen] = useState("");
  const canned = settings.filter(({ name, value }) => name.startsWith("canned.") && value);

  function add(key: string): Promise<unknown> {
    if (mode === "every") return call("POST", `${tabPath(tab)}/repeats`, { text, every: when });
    const at = mode === "at" ? new Date(when).toISOString() : undefined;
    const body = {
      text,
      front: mode === "front",
      park: mode === "park",
      at,
      in: mode === "in" ? when : undefined,
    };
    return call("POST", `${tabPath(tab)}/items`, body, { "Idempotency-Key": key });
  }

  async function submit(event: FormEvent) {
    event.preventDefault();
    if (text.trim() === "") return;
    await sendDraft(tab, (key) => attempt(add(key)));
    setEditing(false);
  }

  return (
    <>
      <form
        className="composer"
        onSubmit={(event) => void submit(event)}
        onBlur={({ currentTarget, relatedTarget }) =>
          currentTarget.contains(relatedTarget) || setEditing(false)
        }
      >
        <PromptBox
          id="prompt"
          aria-label="Prompt"
          placeholder="What should the agent do next?"
          value={text}
          onText={(typed) => {
            setDraft(tab, typed);
            setEditing(typed !== "");
          }}
        />
        <div className="bar">
          <select
            aria-label="Where or when"
            value={mode}
            onChange={({ target }) => {
              setMode(target.value as Mode);
              setWhen("");
            }}
          >
            {Object.entries(modes).map(([value, label]) => (
              <option key={value} value={value}>
                {label}
              </option>
            ))}
          </select>
          {modes[mode].endsWith("…") && (
            <input
              required
              type={mode === "at" ? "datetime-local" : "text"}
              aria-label={mode === "at" ? "Time" : "Duration"}
              placeholder="1h30m"
              size={7}
              value={when}
              onChange={({ target }) => setWhen(target.value)}
            />
          )}
          <ImportButton tab={tab} />
          <button className="primary" aria-label="Add">
            Add <kbd>Alt+Enter</kbd>
          </button>
        </div>
      </form>
      {canned.length > 0 && (
        <div className="canned" role="group" aria-label="Canned prompts">
          {canned.map(({ name, value }) => (
            <button
              key={name}
              title={value}
              onClick={() => void attempt(call("POST", `${tabPath(tab)}/items`, { text: value }))}
            >
              <b>{name.slice(-1)}</b>
              <span>{visible(value.slice(0, 200))}</span>
            </button>
          ))}
        </div>
      )}
    </>
  );
}
