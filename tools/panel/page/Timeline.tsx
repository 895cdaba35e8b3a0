/** The pane of a tab's finished turns, newest first. */
import { useEffect, useState } from "react";
import type { Log, Turn, View } from "../server/v1/schemas";
import { call, tabPath } from "./lib/api";
import { clock, denied, duration, visible, spaced } from "./lib/format";
import { Detail } from "./Output";

const step = 50;
const msOf = (turn: Turn) => Date.parse(turn.ended_at) - Date.parse(turn.started_at);
const shades: Record<string, string> = { ok: "good", dropped: "quiet", interrupted: "wait", limit: "wait" };

/** Reads the log again as the tab changes, one request at a time. */
function useLog(tab: string, revision: number, limit: number): Log | undefined {
  const wanted = `${revision} ${limit}`;
  const [log, setLog] = useState<Log>();
  const [asked, setAsked] = useState("");
  const [busy, setBusy] = useState(false);
  useEffect(() => {
    if (busy || asked === wanted) return;
    setBusy(true);
    setAsked(wanted);
    void call<Log>("GET", `${tabPath(tab)}/log?preview=true&limit=${limit}`)
      .then(setLog, () => setAsked(""))
      .then(() => setTimeout(() => setBusy(false), 500));
  }, [tab, limit, wanted, asked, busy]);
  return log;
}

export function Timeline({ view: { tab, revision } }: { view: View }) {
  const [limit, setLimit] = useState(step);
  const log = useLog(tab, revision, limit);
  if (!log) return null;
  if (log.turns.length === 0) return <p className="empty">No turn has finished yet.</p>;
  const longest = Math.max(1, ...log.turns.map(msOf));
  // A rejected item is in the log again, and the route of a whole detail gives only an item's last turn.
  const isLast = (turn: Turn) => log.turns.find(({ id }) => id === turn.id) === turn;
  return (
    <>
      <ol className="timeline" aria-label="Turns">
        {log.turns.map((turn) => (
          <li key={`${turn.id} ${turn.ended_at} ${turn.outcome}`} className={shades[turn.outcome] ?? "alert"}>
            <span className="dot" />
            <p className="text">{visible(turn.attributes.label ?? turn.text)}</p>
            <time dateTime={turn.ended_at}>{clock(turn.ended_at)}</time>
            {turn.detail && isLast(turn) && (
              <Detail detail={turn.detail} item={turn.id} path={`${tabPath(tab)}/log/${turn.id}`} />
            )}
            {(turn.unchanged || turn.denied.length > 0) && (
              <div className="marks remarks">
                {turn.unchanged && <span className="chip wait">changed nothing</span>}
                {turn.denied.length > 0 && <span className="chip wait">{denied(turn.denied)}</span>}
              </div>
            )}
            <div className="marks">
              <span className="outcome">{spaced(turn.outcome)}</span>
              <progress aria-hidden max={longest} value={msOf(turn)} />
              <span className="lasted">{msOf(turn) < 1000 ? `${msOf(turn)}ms` : duration(msOf(turn))}</span>
            </div>
          </li>
        ))}
      </ol>
      {log.next_offset !== null && <button onClick={() => setLimit(limit + step)}>Show older turns</button>}
    </>
  );
}
