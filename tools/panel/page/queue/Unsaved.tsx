/** Shows typed text that is neither in an input box nor queued, with buttons to reopen or discard it. */
import { visible } from "../lib/format";

interface Props {
  title: string;
  text: string;
  open: () => void;
  discard: () => void;
}

export function Unsaved({ title, text, open, discard }: Props) {
  return (
    <div className="unsaved wait" role="group" aria-label={title}>
      <p className="text">
        <b>{title}</b> {visible(text.slice(0, 500))}
      </p>
      <button onClick={open}>Continue</button>
      <button className="plain" data-target={title} onClick={discard}>
        Discard
      </button>
    </div>
  );
}
