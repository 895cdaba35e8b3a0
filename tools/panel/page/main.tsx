import { createRoot } from "react-dom/client";
import { App } from "./App";
import { guardClicks } from "./lib/clickGuard";
import "./styles/base.css";
import "./styles/layout.css";
import "./styles/queue.css";
import "./styles/panes.css";
import "./styles/dialogs.css";

guardClicks();
createRoot(document.getElementById("root") as HTMLElement).render(<App />);
