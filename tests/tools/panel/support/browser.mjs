// One Chromium for the whole run, and a fresh profile for each page.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { load, timeoutMs } from "./instance.mjs";

const args = [
  "--disable-gpu",
  "--disable-quic",
  "--disable-background-networking",
  "--disable-component-update",
];
let browser;

function launch() {
  const executablePath =
    process.env.TABQ_CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  return load("playwright-core").chromium.launch({ executablePath, args });
}

export const closeBrowser = async () => (await browser)?.close();

/** The test `t` fails if the page throws, or breaks its content security policy. `clock` lets it drive the timers. */
export async function openPage(t, instance, tab, { clock, ...options } = {}) {
  const context = await (
    await (browser ??= launch())
  ).newContext({ viewport: { width: 1280, height: 800 }, ...options });
  context.setDefaultTimeout(timeoutMs);
  const page = await context.newPage();
  if (clock) await page.clock.install();
  page.faults = [];
  page.on("pageerror", (error) => page.faults.push(error.message));
  page.on(
    "console",
    (message) => /Content.Security.Policy|Trusted/i.test(message.text()) && page.faults.push(message.text()),
  );
  t.after(async () => {
    await context.close();
    assert.deepEqual(page.faults, []);
  });
  await page.goto(tab ? `${instance.link}&${new URLSearchParams({ tab })}` : instance.link);

  return Object.assign(page, {
    button: (name) => page.getByRole("button", { name, exact: true }),
    row: (text) => page.locator(".row", { hasText: text }),
    prompt: page.getByRole("textbox", { name: "Prompt" }),
    holds: (hold) => page.locator(".hold").getByText(hold, { exact: true }).first().waitFor(),
    sees: (text) => page.getByText(text).first().waitFor(),
    /** Waits until the elements that `selector` finds have just these texts. */
    async shows(selector, texts) {
      const same = ([selector, texts]) =>
        JSON.stringify([...document.querySelectorAll(selector)].map((each) => each.textContent)) ===
        JSON.stringify(texts);
      await page.waitForFunction(same, [selector, texts]).catch(async () => {
        assert.deepEqual(await page.locator(selector).allTextContents(), texts);
      });
    },
    lists: (...texts) => page.shows(".row .text", texts),
  });
}
