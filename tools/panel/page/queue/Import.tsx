/** The two ways to pick files for an import: a button, and a drop anywhere on the tab. */
import { FileUp } from "lucide-react";
import { createContext, type DragEvent, type ReactNode, useContext, useRef, useState } from "react";
import { ImportDialog, type Upload } from "./ImportDialog";
import { attempt } from "../controls/Toasts";

const Pick = createContext<(files: File[]) => void>(() => undefined);

export function ImportButton() {
  const pick = useContext(Pick);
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
        onChange={({ target }) => {
          pick([...(target.files ?? [])]);
          target.value = "";
        }}
      />
    </>
  );
}

let lastId = 0;

/** The bytes are copied, so that what is added is what was shown, even if the file changes. */
const read = async (file: File): Promise<Upload> => ({
  id: ++lastId,
  name: file.name,
  bytes: new Blob([await file.arrayBuffer()]),
});

export function DropZone({ tab, children }: { tab: string; children: ReactNode }) {
  const [over, setOver] = useState(false);
  const [uploads, setUploads] = useState<Upload[]>([]);
  const [first] = uploads;
  const pick = (files: File[]) =>
    void attempt(Promise.all(files.map(read)).then((more) => setUploads((all) => [...all, ...more])));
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
        pick([...dataTransfer.files]);
      })}
    >
      <Pick value={pick}>{children}</Pick>
      {over && <div className="drop">Drop a checklist, a text file or JSON to see its items</div>}
      {first && (
        <ImportDialog
          key={first.id}
          tab={tab}
          upload={first}
          last={uploads.length === 1}
          close={() => setUploads((all) => all.filter((each) => each !== first))}
        />
      )}
    </div>
  );
}
