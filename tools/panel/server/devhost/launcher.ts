/** Starts the [actions] of config.toml. A request picks one by id, and cannot add to its command line. */
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { stateDir, type Tab } from "tabq";
import { cli } from "../core/cli";
import type { Action, Config } from "../core/config";
import { Refusal, toRefusal, unless, warn } from "../core/errors";
import { notifyChange } from "../core/changes";
import { commit, dropTab, eachTab, openAllTabs, openTab } from "../core/tabs";
import { type Annotation, type ColorScheme, renderPrompt } from "./annotation";
import { launches, queueOf, readQueue, readQueues } from "./queues";
import { serviceFor } from "./services";

const commandTag = "devhost.command";
/** The tab of a finished `command` action is dropped at this age. */
const commandLifeMs = 3_600_000;

const commandsDir = () => join(stateDir(), "web-commands");

interface Launch {
  actionId: string;
  service?: string;
  annotation?: Annotation;
  colorScheme?: ColorScheme;
  env?: Record<string, string>;
}

export class Launcher {
  constructor(readonly config: Config) {}

  action(id: string): Action {
    const action = this.config.actions.get(id);
    if (!action) throw new Refusal("invalid", `config.toml has no [actions.${id}]`);
    return action;
  }

  /** Starts a tab's agent unless one runs. The command is that of the queue's action, or else the tab's last. */
  async start(tab: Tab): Promise<void> {
    if (launches.has(tab.name)) return void (await launches.get(tab.name));
    const { ownerPid, workers } = tab.status();
    if (ownerPid || workers.length > 0) return;
    const queue = queueOf(tab);
    const { annotation, colorScheme } = readQueue(tab)?.head.entry ?? {};
    const service = queue?.service ?? (annotation && serviceFor(this.config.services, annotation.url));
    const run = queue
      ? this.run(tab, { ...queue, service, annotation, colorScheme })
      : cli("run", tab.name, ["--detach"]);
    const launch = run
      .catch((error: unknown) => {
        // A conflict means that another client has just started the agent.
        if (toRefusal(error).code !== "conflict") throw error;
      })
      .finally(() => {
        launches.delete(tab.name);
        notifyChange();
      });
    launches.set(tab.name, launch);
    await launch;
  }

  /** Syncs a queue, and starts its agent if none runs. Turns `replay` on by default, to resend a cut-off item. */
  async resumeQueue(tab: Tab): Promise<void> {
    const { ownerPid, outcome } = tab.status();
    const cutOff = !ownerPid && (outcome === "exited" || outcome === "unconfirmed");
    await Promise.all([
      commit(tab, () => {
        if (tab.settings().some(({ name, isDefault }) => name === "replay" && isDefault))
          tab.set("replay", "true");
        if (cutOff && tab.setting("replay") === "true") unless(["not-found"], () => tab.retry());
      }),
      this.start(tab),
    ]);
  }

  /** Restarts the queues when the server starts, except those that a person paused or ended. */
  async resumeAll(): Promise<void> {
    await openAllTabs();
    for (const { tab, tabStatus } of readQueues()) {
      const stoppedByPerson = tabStatus.paused || "run.killed" in tab.attributes();
      if (!tabStatus.ownerPid && !stoppedByPerson && tab.setting("replay") === "true")
        this.resumeQueue(tab).catch(warn);
    }
    await clearCommands();
  }

  /** Runs a `command` action in a tab of its own, and passes it the annotation in private files. */
  async runCommand(actionId: string, service: string | undefined, annotation: Annotation): Promise<Tab> {
    const prompt = renderPrompt(annotation);
    await clearCommands();
    mkdirSync(commandsDir(), { recursive: true, mode: 0o700 });
    const folder = mkdtempSync(join(commandsDir(), `${actionId}#`));
    const tab = await openTab(basename(folder), true);
    await commit(tab, () => tab.setAttribute(commandTag, String(Date.now())));
    const env = {
      DEVHOST_ANNOTATION_FILE: join(folder, "annotation.json"),
      DEVHOST_ANNOTATION_PROMPT_FILE: join(folder, "prompt.txt"),
    };
    writeFileSync(env.DEVHOST_ANNOTATION_FILE, JSON.stringify(annotation), { mode: 0o600 });
    writeFileSync(env.DEVHOST_ANNOTATION_PROMPT_FILE, prompt, { mode: 0o600 });
    await this.run(tab, { actionId, service, annotation, env });
    return tab;
  }

  private async run(tab: Tab, { actionId, service, annotation, colorScheme, env }: Launch): Promise<void> {
    const action = this.action(actionId);
    const cwd = action.cwd ?? this.config.services.get(service ?? "")?.cwd ?? process.cwd();
    const failure = (cause: string) => new Refusal("system", `cannot start the action ${actionId}: ${cause}`);
    if (!existsSync(cwd)) throw failure(`its cwd, ${cwd}, does not exist`);
    const command = [...action.command, ...(colorScheme ? action[`${colorScheme}_args`] : [])];
    const profile = action.profile ? [`--profile=${action.profile}`] : [];
    await cli("run", tab.name, ["--detach", ...profile, "--", ...command], {
      cwd,
      env: {
        DEVHOST_ANNOTATION_ACTION_ID: actionId,
        DEVHOST_ANNOTATION_ACTION_KIND: action.kind,
        DEVHOST_PROJECT_ROOT: cwd,
        DEVHOST_STACK_NAME: annotation?.stackName.replace(/\p{Cc}/gu, "").slice(0, 200) ?? "",
        ...(colorScheme && {
          TABQ_COLOR_SCHEME: colorScheme,
          COLORFGBG: colorScheme === "dark" ? "15;0" : "0;15",
        }),
        ...env,
        ...action.env,
      },
    }).catch((error: Refusal) => {
      // A command that cannot run is the configuration's fault, so it is reported as a server error.
      throw error.code === "conflict" ? error : failure(error.message);
    });
  }
}

async function clearCommands(): Promise<void> {
  const isOld = (tab: Tab) => Number(tab.attributes()[commandTag]) < Date.now() - commandLifeMs;
  for (const name of eachTab((tab) => (isOld(tab) ? [tab.name] : [])).flat()) {
    await dropTab(name).then(
      () => rmSync(join(commandsDir(), basename(name)), { recursive: true, force: true }),
      // Dropping the tab is refused while the command runs, or if someone has queued items there.
      () => undefined,
    );
  }
}
