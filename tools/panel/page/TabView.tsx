/** One tab: its title, hold and queue, and a switcher between the other panes. */
import { useState, useSyncExternalStore } from "react";
import { ActionButton, isPauseSwitch } from "./controls/ActionButton";
import { Composer } from "./queue/Composer";
import { agents, visible } from "./lib/format";
import { HoldCard } from "./HoldCard";
import { DropZone } from "./queue/Import";
import type { PagedProps } from "./queue/Pager";
import { Queue } from "./queue/Queue";
import { Settings, useUnsavedSettings } from "./Settings";
import { Terminal } from "./Terminal";
import { Timeline } from "./Timeline";

const panes = ["Queue", "Timeline", "Terminal", "Settings"] as const;
const twoColumns = matchMedia("(min-width: 1150px)");

function onResize(listener: () => void) {
  twoColumns.addEventListener("change", listener);
  return () => twoColumns.removeEventListener("change", listener);
}

export function TabView({ view, showPage }: PagedProps) {
  const wide = useSyncExternalStore(onResize, () => twoColumns.matches);
  const [chosen, choose] = useState<(typeof panes)[number]>("Queue");
  // A wide window always shows the queue, and another pane beside it.
  const pane = wide && chosen === "Queue" ? "Timeline" : chosen;
  const pauseSwitch = view.actions.find(isPauseSwitch);
  const unsaved = Object.keys(useUnsavedSettings(view.tab)).length > 0;

  const switcher = (
    <nav className="switcher" aria-label="Panes">
      {panes.slice(wide ? 1 : 0).map((name) => (
        <button key={name} aria-pressed={name === pane} onClick={() => choose(name)}>
          {name}
          {name === "Settings" && unsaved && <span className="dot wait" title="Not saved" aria-hidden />}
        </button>
      ))}
    </nav>
  );

  return (
    <DropZone tab={view.tab}>
      <header className="title">
        <h1>{visible(view.tab)}</h1>
        {agents(view).map((name) => (
          <span key={name} className="chip">
            {name}
          </span>
        ))}
        {pauseSwitch && <ActionButton action={pauseSwitch} status={view} />}
      </header>
      <HoldCard view={view} showTerminal={() => choose("Terminal")} />
      {!wide && switcher}
      <div className={wide ? "columns" : undefined}>
        <section aria-label="Queue" hidden={!wide && pane !== "Queue"}>
          <Composer view={view} />
          <Queue view={view} showPage={showPage} />
        </section>
        <div className="pane">
          {wide && switcher}
          {pane === "Timeline" && <Timeline view={view} />}
          {pane === "Settings" && <Settings view={view} />}
          {pane === "Terminal" &&
            (view.workers.length === 0 ? (
              <Terminal key={view.run} view={view} />
            ) : (
              <p className="empty">
                Workers have no terminal. <code>tabq tail -f ID</code> follows an item.
              </p>
            ))}
        </div>
      </div>
    </DropZone>
  );
}
