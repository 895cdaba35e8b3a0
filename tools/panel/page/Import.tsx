import { FileUp } from "lucide-react";
import { type DragEvent, type ReactNode, useRef, useState } from "react";
import { call, tabPath } from "./api";
import { count } from "./format";
import { attempt, toast } from "./Toasts";

function formatOf(name: string): string {
  if (/\.(md|markdown)$/i.test(name)) return "md";
  if (/\.(jsonl|ndjson)$/i.test(name)) return "jsonl";
  return /\.json$|^agent-queue-/i.test(name) ? "json" : "text";
}

async function importFile(tab: string, file: File): Promise<void> {
  const path = `${tabPath(tab)}/import?format=${formatOf(file.name)}`;
  const { ids, notes } = await call<{ ids: number[]; notes: string }>("POST", path, file).catch(
    (error: Error) => {
      throw new Error(`${file.name}: ${error.message}`);
    },
  );
  toast(`Imported ${count(ids.length, "item")} from ${file.name}\n${notes}`.trim());
}

async function importFiles(tab: string, files: FileList | null): Promise<void> {
  for (const file of [...(files ?? [])]) await attempt(importFile(tab, file));
}

export function ImportButton({ tab }: { tab: string }) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <button
        type="button"
        className="plain"
        title="Or drop a file on the page"
        onClick={() => input.current?.click()}
      >
        <FileUp size={16} aria-hidden /> Import
      </button>
      <input
        ref={input}
        type="file"
        multiple
        hidden
        onChange={({ target }) => void importFiles(tab, target.files).then(() => (target.value = ""))}
      />
    </>
  );
}

export function DropZone({ tab, children }: { tab: string; children: ReactNode }) {
  const [over, setOver] = useState(false);
  const ifFiles = (action: (event: DragEvent) => void) => (event: DragEvent) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    action(event);
  };
  return (
    <div
      className="tab"
      onDragOver={ifFiles(() => setOver(true))}
      onDragLeave={() => setOver(false)}
      onDrop={ifFiles(({ dataTransfer }) => {
        setOver(false);
        void importFiles(tab, dataTransfer.files);
      })}
    >
      {children}
      {over && <div className="drop">Drop a checklist, a text file or JSON to queue its items</div>}
    </div>
  );
}
