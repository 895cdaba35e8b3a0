import { Repeat, Trash2 } from "lucide-react";
import type { View } from "../server/v1/schemas";
import { call, tabPath } from "./api";
import { clock, span, visible } from "./format";
import { IconButton } from "./IconButton";
import { attempt } from "./Toasts";

export function Repeats({ view: { tab, repeats } }: { view: View }) {
  if (repeats.length === 0) return null;
  return (
    <ul className="repeats" aria-label="Repeats">
      {repeats.map(({ id, text, compact, period_ms, next_at }) => (
        <li key={id}>
          <Repeat size={16} aria-hidden />
          <span className="text">{compact ? "Compact the context" : visible(text)}</span>
          <span className="chip">
            every {span(period_ms)}, next {clock(next_at)}
          </span>
          <IconButton
            label="End repeat"
            icon={Trash2}
            onClick={() => void attempt(call("DELETE", `${tabPath(tab)}/repeats/${id}`))}
          />
        </li>
      ))}
    </ul>
  );
}
