/** The hold, its age and its way out. The countdown is only shown here: at zero the page does nothing. */
import type { View } from "../server/v1/schemas";
import { call, tabPath } from "./api";
import { span, tone, words } from "./format";
import { useCountdown, useNow } from "./live";
import { attempt } from "./Toasts";

const atTerminal = ["dialog", "picker", "draft", "unknown-screen", "question", "booting"];

/** Sets what stands between backticks as code. */
function Sentence({ text }: { text: string }) {
  return text.split("`").map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}

function Countdown({ deadline, totalMs }: { deadline: string; totalMs: number }) {
  const { leftMs, text } = useCountdown(deadline);
  return (
    <div className="countdown">
      <time role="timer" dateTime={deadline}>
        {text}
      </time>
      <progress aria-hidden max={totalMs} value={leftMs} />
    </div>
  );
}

export function HoldCard({ view, showTerminal }: { view: View; showTerminal: () => void }) {
  const now = useNow(1000);
  const { hold, hold_since, deadline } = view;
  const button = (label: string, verb: string, primary = false) => (
    <button
      className={primary ? "primary" : undefined}
      onClick={() => void attempt(call("POST", `${tabPath(view.tab)}/${verb}`))}
    >
      {label}
    </button>
  );

  return (
    <section className={`hold ${tone(view)}`} aria-label="Hold">
      <div className="why">
        <h2>
          <span className="dot" />
          <span role="status">{words(hold ?? "ready")}</span>
          {hold_since && <small>for {span(now - Date.parse(hold_since))}</small>}
          {view.paused && hold !== "paused" && <span className="chip wait">paused</span>}
        </h2>
        <p>{view.reason ?? "Nothing holds this tab. The next item goes as soon as there is one."}</p>
        {view.notice && hold !== "paused" && <p>{view.notice}</p>}
        {view.fix && (
          <p className="fix">
            <Sentence text={view.fix} />
          </p>
        )}
      </div>
      {deadline && <Countdown deadline={deadline} totalMs={view.countdown_ms} />}
      <div className="ways">
        {hold === "stopped" && button("Retry", "retry", true)}
        {hold === "stopped" && button("Skip", "skip")}
        {(hold === "bad-turn" || hold === "question") && button("Go on", "resume", true)}
        {view.owner_pid === null && view.run !== null && button("Start agent", "start", hold === "no-agent")}
        {hold && atTerminal.includes(hold) && <button onClick={showTerminal}>Show terminal</button>}
      </div>
    </section>
  );
}
