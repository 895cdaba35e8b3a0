/** Shows the end of a check's output or an agent's reply, with a button that shows all of it. */
import { useEffect, useRef, useState } from "react";
import { call } from "./lib/api";
import { Dialog } from "./controls/Dialog";
import { visible } from "./lib/format";
import { attempt } from "./controls/Toasts";

function FullText({ title, text, close }: { title: string; text: string; close: () => void }) {
  const box = useRef<HTMLPreElement>(null);
  useEffect(() => {
    box.current?.scrollTo(0, box.current.scrollHeight);
  }, []);
  return (
    <Dialog {...{ title, close }}>
      <pre ref={box} className="output whole" tabIndex={0}>
        {visible(text)}
      </pre>
      <div className="bar">
        <button onClick={close}>Close</button>
      </div>
    </Dialog>
  );
}

/** `path` is a route whose reply has the whole text as its `detail`. */
export function Output({ end, item, path }: { end: string; item: number | null; path: string }) {
  const [whole, setWhole] = useState<string>();
  const read = () =>
    call<{ detail: string | null }>("GET", path).then(({ detail }) => setWhole(detail ?? ""));
  return (
    <div className="excerpt">
      <pre className="output">{visible(end)}</pre>
      <button className="plain" onClick={() => void attempt(read())}>
        Show all
      </button>
      {whole !== undefined && (
        <FullText title={`The output of item #${item}`} text={whole} close={() => setWhole(undefined)} />
      )}
    </div>
  );
}
