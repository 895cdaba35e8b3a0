/** The list of a tab's repeats: prompts that are queued periodically. */
import { Repeat as RepeatIcon, Trash2 } from "lucide-react";
import type { Repeat, View } from "../../server/v1/schemas";
import { call, tabPath } from "../lib/api";
import { clock, duration, visible } from "../lib/format";
import { IconButton } from "../controls/IconButton";
import { attempt, toast } from "../controls/Toasts";

async function end(tab: string, { id, text, compact, period_ms }: Repeat): Promise<void> {
  await call("DELETE", `${tabPath(tab)}/repeats/${id}`);
  const addAgain = () => call("POST", `${tabPath(tab)}/repeats`, { text, every: `${period_ms}ms` });
  toast("Ended the repeat", { undo: compact ? undefined : addAgain });
}

export function Repeats({ view: { tab, repeats } }: { view: View }) {
  if (repeats.length === 0) return null;
  return (
    <ul className="repeats" aria-label="Repeats">
      {repeats.map((repeat) => (
        <li key={repeat.id}>
          <RepeatIcon size={16} aria-hidden />
          <span className="text">{repeat.compact ? "Compact the context" : visible(repeat.text)}</span>
          <span className="chip">
            every {duration(repeat.period_ms)}, next {clock(repeat.next_at)}
          </span>
          <IconButton
            label="End repeat"
            icon={Trash2}
            data-target={repeat.id}
            onClick={() => void attempt(end(tab, repeat))}
          />
        </li>
      ))}
    </ul>
  );
}
