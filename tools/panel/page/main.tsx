import { createRoot } from "react-dom/client";
import { App } from "./App";
import "./styles/base.css";
import "./styles/layout.css";
import "./styles/queue.css";
import "./styles/panes.css";

createRoot(document.getElementById("root") as HTMLElement).render(<App />);
