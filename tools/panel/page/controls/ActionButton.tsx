/** A button for one of Status.actions. The tab decides which apply, and rejects one that no longer does. */
import { type LucideIcon, Pause, Play, Undo2 } from "lucide-react";
import type { Action, Status } from "../../server/v1/schemas";
import { perform } from "./actions";
import { count, spaced } from "../lib/format";
import { attempt } from "./Toasts";

const icons: Record<string, LucideIcon> = { pause: Pause, resume: Play, undo: Undo2 };

function labelOf({ verb, item }: Action, { undoable, current }: Status): string {
  // Many items may be set aside, so the button says which one it acts on.
  const which = item === current ? "" : ` #${item}`;
  const labels: Record<string, string> = {
    retry: `Retry${which}`,
    skip: `Skip${which}`,
    "go-on": "Go on",
    now: `Send #${item} now`,
    remove: `Remove #${item}`,
    park: `Park #${item}`,
    start: "Start agent",
    pause: "Pause",
    resume: "Resume",
    undo: `Bring back ${count(undoable, "item")}`,
  };
  return labels[verb] ?? spaced(verb);
}

type Props = { action: Action; status: Status; className?: string };

export function ActionButton({ action, status, className }: Props) {
  const Icon = icons[action.verb];
  return (
    <button
      className={className}
      data-target={JSON.stringify(action)}
      onClick={() => void attempt(perform(action))}
    >
      {Icon && <Icon size={16} aria-hidden />}
      {labelOf(action, status)}
    </button>
  );
}

/** These actions have buttons of their own. The others are shown beside the hold that they end. */
export const isPauseSwitch = ({ verb }: Action) => verb === "pause" || verb === "resume";
export const isUndo = ({ verb }: Action) => verb === "undo";
