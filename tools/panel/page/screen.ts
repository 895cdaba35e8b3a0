/** An xterm.js terminal on a tab's terminal socket. */
import "./csp";
import "@xterm/xterm/css/xterm.css";
import { FitAddon } from "@xterm/addon-fit";
import { Terminal } from "@xterm/xterm";
import type { TerminalEvent } from "../server/v1/terminal";
import { openSocket } from "./api";

const fontSize = { least: 8, most: 13 };
/** A monospace cell's sides over its font size, rounded up. */
const cell = { width: 0.61, height: 1.25 };
const scrollbarPx = 16;

export interface Options {
  tab: string;
  control: boolean;
  /** Says why there is no live output, or with "" that there is. */
  onNote: (note: string) => void;
  onRelease: () => void;
}

function noteOf(event: Exclude<TerminalEvent, { type: "size" }>): string {
  if (event.type === "error") return event.error;
  if (event.type === "absent") return "No agent runs here, and no output is kept.";
  return event.killed ? "The agent was ended." : `The agent exited with status ${event.status}.`;
}

/** Returns a function that closes it. */
export function openScreen(parent: HTMLElement, { tab, control, onNote, onRelease }: Options): () => void {
  const terminal = new Terminal({
    disableStdin: !control,
    fontSize: fontSize.most,
    fontFamily: getComputedStyle(parent).fontFamily,
    scrollback: 5000,
    theme: { background: "#12141a" },
    // The agent's output stays text: its links lead nowhere.
    linkHandler: { activate: () => undefined },
  });
  const fit = new FitAddon();
  terminal.loadAddon(fit);
  terminal.open(parent);

  let socket: WebSocket;
  let retry: number | undefined;
  const send = (data: string | Uint8Array) => socket.readyState === WebSocket.OPEN && socket.send(data);

  /** In control the agent takes the pane's size. A watcher must not disturb it, and shrinks its own font. */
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
      // Output is parsed later, and the size must keep its place among it.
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
  // Tab must leave a terminal that is only watched, and one chord must leave any.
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
