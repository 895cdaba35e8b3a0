// The real popup on an X server of its own, read through the probe that its own tests use.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { build, root, whenever } from "./instance.mjs";

export async function openPopup(t, instance, tab) {
  const stdio = ["ignore", "pipe", "ignore"];
  const display = spawn("Xvfb", ["-displayfd", "1", "-nolisten", "tcp", "-noreset"], { stdio });
  const [number] = await once(createInterface(display.stdout), "line");
  const env = {
    ...instance.env,
    DISPLAY: `:${number}`,
    PYTHONPATH: `${root}/clients/python/src:${root}/tools/popup`,
    TABQ_BUILD_DIR: build,
    XDG_RUNTIME_DIR: instance.dir,
  };
  const popup = spawn("/usr/bin/python3", [`${root}/tests/tools/popup/probe.py`, "-t", tab], { env, stdio });
  t.after(() => [popup, display].forEach((child) => child.kill()));

  let shown = {};
  const lines = createInterface(popup.stdout).on("line", (line) => (shown = JSON.parse(line)));
  const until = (check) => whenever(lines, "line", () => shown.visible && check(shown) && shown);
  async function click(button) {
    const { buttons } = await until(({ buttons }) => button in buttons);
    execFileSync("xdotool", ["mousemove", ...buttons[button].map(String), "click", "1"], { env });
  }
  return { until, click };
}
