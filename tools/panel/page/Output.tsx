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

type Detailed = { detail: string | null };

/** `path` is a route whose reply, or the `item` in it, has the whole text as its `detail`. */
export function Output({ end, item, path }: { end: string; item: number | null; path: string }) {
  const [whole, setWhole] = useState<string>();
  const read = () =>
    call<Detailed | { item: Detailed }>("GET", path).then((reply) =>
      setWhole(("item" in reply ? reply.item : reply).detail ?? ""),
    );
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

type DetailProps = { detail: string; item: number; path: string; part?: "start" | "end" };

/** Shows all of a short detail, or else a few lines from its start or its end. */
export function Detail({ detail, part = "end", ...where }: DetailProps) {
  const lines = detail.trimEnd().split("\n");
  const few =
    part === "end" ? lines.slice(-3).join("\n").slice(-300) : lines.slice(0, 3).join("\n").slice(0, 300);
  if (few === detail.trimEnd()) return <p className="text detail">{visible(detail)}</p>;
  return <Output end={few} {...where} />;
}
