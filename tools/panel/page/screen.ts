/** An xterm.js terminal on a tab's terminal socket. */
import "./csp";
import "@xterm/xterm/css/xterm.css";
import { FitAddon } from "@xterm/addon-fit";
import { Terminal } from "@xterm/xterm";
import type { TerminalEvent } from "../server/v1/terminal";
import { openSocket } from "./lib/api";

const fontSize = { least: 8, most: 13 };
/** The width and height of a monospace cell as multiples of the font size, rounded up. */
const cell = { width: 0.61, height: 1.25 };
const scrollbarPx = 16;

export interface Options {
  tab: string;
  control: boolean;
  /** Called with the reason that there is no live output, or with "" when there is. */
  onNote: (note: string) => void;
  onRelease: () => void;
}

function noteOf(event: Exclude<TerminalEvent, { type: "size" }>): string {
  if (event.type === "error") return event.error;
  if (event.type === "absent") return "No agent runs here, and no output is kept.";
  return event.killed ? "The agent was ended." : `The agent exited with status ${event.status}.`;
}

/** Opens the terminal in `parent`, and returns a function that closes it. */
export function openScreen(parent: HTMLElement, { tab, control, onNote, onRelease }: Options): () => void {
  const terminal = new Terminal({
    disableStdin: !control,
    fontSize: fontSize.most,
    fontFamily: getComputedStyle(parent).fontFamily,
    scrollback: 5000,
    theme: { background: "#12141a" },
    // Links in the agent's output do nothing when clicked.
    linkHandler: { activate: () => undefined },
  });
  const fit = new FitAddon();
  terminal.loadAddon(fit);
  terminal.open(parent);

  let socket: WebSocket;
  let retry: number | undefined;
  const send = (data: string | Uint8Array) => socket.readyState === WebSocket.OPEN && socket.send(data);

  /** With `control`, resizes the agent to the pane. Without it, shrinks the font to fit the agent's size. */
  function layOut() {
    if (control) {
      const size = fit.proposeDimensions();
      if (size?.cols) send(JSON.stringify({ type: "size", columns: size.cols, rows: size.rows }));
    } else {
      const across = (parent.offsetWidth - scrollbarPx) / terminal.cols / cell.width;
      const fitting = Math.floor(Math.min(across, parent.offsetHeight / terminal.rows / cell.height));
      terminal.options.fontSize = Math.max(fontSize.least, Math.min(fontSize.most, fitting));
    }
  }

  function connect() {
    let ended = false;
    socket = openSocket("terminal", { tab, control: String(control) });
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      terminal.reset();
      onNote("");
      layOut();
    };
    socket.onmessage = ({ data }: MessageEvent<ArrayBuffer | string>) => {
      if (typeof data !== "string") return terminal.write(new Uint8Array(data));
      const event = JSON.parse(data) as TerminalEvent;
      ended = event.type === "exit" || event.type === "absent";
      if (event.type !== "size") return onNote(noteOf(event));
      // xterm.js parses output asynchronously, so queue the resize behind the output that came before it.
      terminal.write("", () => {
        terminal.resize(event.columns, event.rows);
        if (!control) layOut();
      });
    };
    socket.onclose = () => {
      if (ended) return;
      onNote("Reconnecting…");
      retry = window.setTimeout(connect, 1000);
    };
  }

  terminal.onData((keys) => send(new TextEncoder().encode(keys)));
  terminal.onBinary((keys) => send(Uint8Array.from(keys, (char) => char.charCodeAt(0))));
  // The Tab key moves the focus out of a read-only terminal, and Shift+Esc out of any.
  terminal.attachCustomKeyEventHandler((event) => {
    if (event.key !== "Escape" || !event.shiftKey) return control;
    if (event.type === "keydown") onRelease();
    return false;
  });
  const observer = new ResizeObserver(layOut);
  observer.observe(parent);
  connect();
  if (control) terminal.focus();

  return () => {
    observer.disconnect();
    clearTimeout(retry);
    socket.onopen = socket.onclose = socket.onmessage = null;
    socket.close();
    terminal.dispose();
  };
}
