/** A line for each of a tab's workers. */
import type { Worker } from "../server/v1/schemas";
import { clock, duration, withLocalTimes } from "./lib/format";
import { useNow } from "./lib/live";

const tones: Record<string, string> = { idle: "quiet", asking: "alert", limited: "wait", waiting: "wait" };

export function Workers({ workers }: { workers: Worker[] }) {
  const now = useNow(1000);
  return (
    <ul className="workers" aria-label="Workers">
      {workers.map(({ pid, agent, activity, item, since, until, note }, index) => (
        <li key={`${pid} ${index}`} className={tones[activity] ?? "busy"}>
          <span className="dot" />
          <span className="name" title={`Process ${pid}`}>
            {agent}
          </span>
          <b>{item !== null && `#${item}`}</b>
          <span className="activity">{activity}</span>
          <span className="age">{duration(now - Date.parse(since))}</span>
          <span className="text">
            {[until && `until ${clock(until)}`, note && withLocalTimes(note)].filter(Boolean).join(": ")}
          </span>
        </li>
      ))}
    </ul>
  );
}
