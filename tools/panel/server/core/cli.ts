/** Runs the tabq program, for the jobs that the Node client cannot do: importing, and starting and ending agents. */
import { execFile } from "node:child_process";
import { Refusal } from "./errors";

const codes: Record<string, string> = { 2: "invalid", 4: "conflict" };

interface Options {
  input?: Buffer;
  cwd?: string;
  env?: Record<string, string>;
}

export function cli(verb: string, tab: string, args: string[], options: Options = {}) {
  return new Promise<{ stdout: string; stderr: string }>((resolve, reject) => {
    const child = execFile(
      process.env.TABQ_PROGRAM ?? "tabq",
      // `--tab=NAME` is one argument, so that no name is read as an option.
      [verb, `--tab=${tab}`, ...args],
      { cwd: options.cwd, env: { ...process.env, ...options.env }, maxBuffer: 32 << 20 },
      (error, stdout, errors) => {
        const stderr = errors.replace(/^tabq: /gm, "").trim();
        if (error) reject(new Refusal(codes[String(error.code)] ?? "system", stderr || error.message));
        else resolve({ stdout, stderr });
      },
    );
    // tabq may exit before it has read all its input. Its exit status then reports the error.
    child.stdin?.on("error", () => undefined).end(options.input);
  });
}
