// Runs a hook. Any failure is returned as a warning.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { problemOf } from "../../base/errors.js";
import { hidePasswords, withoutSecrets } from "../../base/secrets.js";
import { SpecError } from "../../spec/diagnostic.js";
import type { Settings } from "../../spec/project-settings.js";
import type { NotificationContext } from "./notification.js";

type HookSettings = Pick<Settings, "root" | "hooks" | "environment">;
export type HookName = "published" | "failed";

const DEFAULT_SECONDS = 30;
const KEPT_CHARACTERS = 4000;

/** Kills the process and its children. */
function kill({ pid }: ChildProcess): void {
  try {
    if (pid) process.kill(-pid, "SIGKILL");
  } catch {
    // The process has already ended.
  }
}

/** Hides the values of all environment variables, since a hook can read any. Short values may be plain words. */
function withoutEnvironment(line: string): string {
  const variables = Object.entries(process.env).flatMap(([name, value = ""]) =>
    value.length >= 6 ? { name, value } : [],
  );
  const longestFirst = variables.sort((a, b) => b.value.length - a.value.length);
  return hidePasswords(
    withoutSecrets(longestFirst.reduce((text, { name, value }) => text.split(value).join(`\${${name}}`), line)),
  );
}

/** Returns the reason if the hook failed. */
async function outcomeOf(
  child: ChildProcess,
  input: string,
  seconds: number,
  signal?: AbortSignal,
): Promise<string | undefined> {
  let [stderr, stopped] = ["", ""];
  const stop = (why: string): void => {
    stopped = why;
    kill(child);
  };
  const interrupt = (): void => stop("was interrupted.");
  const timer = setTimeout(stop, seconds * 1000, `was killed after ${seconds} s.`);
  // A signal that came earlier does not fire again, so an interrupted run still gets its alert.
  signal?.addEventListener("abort", interrupt);
  child.stderr?.setEncoding("utf8").on("data", (text: string) => {
    stderr = (stderr + text).slice(-KEPT_CHARACTERS);
  });
  // A hook need not read its input.
  child.stdin?.on("error", () => undefined).end(input);
  const closed = new Promise((resolve) => child.on("close", resolve));
  try {
    const [code, killedBy] = await once(child, "exit");
    if (code === 0) return undefined;
    // A child process of the hook may keep stderr open.
    await Promise.race([closed, sleep(100)]);
    const lastLine = withoutEnvironment(stderr.trim().split("\n").at(-1) ?? "").slice(0, 200);
    return (
      stopped || `${killedBy ? `was killed by ${killedBy}` : `exited with ${code}`}${lastLine ? `: ${lastLine}` : "."}`
    );
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", interrupt);
    child.stdin?.destroy();
    child.stderr?.destroy();
  }
}

function variableOf(name: HookName): string {
  return `DATARAFT_HOOK_${name.toUpperCase()}`;
}

/** Whether that hook started this process. A hook that runs `dataraft` must not start itself again and again. */
export function isInsideHook({ root }: HookSettings, name: HookName): boolean {
  return process.env[variableOf(name)] === root;
}

export async function runHook(
  settings: HookSettings,
  name: HookName,
  report: object,
  signal?: AbortSignal,
): Promise<string[]> {
  const { root, hooks } = settings;
  const [program, ...args] = hooks?.[name] ?? [];
  if (program === undefined || isInsideHook(settings, name)) return [];
  const subject = `The hook \`${name}\` (${hidePasswords(program)})`;
  try {
    // A command that the hook runs must not fall back to the default environment.
    const own = settings.environment && { DATARAFT_ENV: settings.environment.name };
    const env = { ...process.env, ...own, [variableOf(name)]: root };
    const child = spawn(program, args, { cwd: root, env, stdio: ["pipe", "ignore", "pipe"], detached: true });
    const failure = await outcomeOf(child, `${JSON.stringify(report)}\n`, hooks?.timeout ?? DEFAULT_SECONDS, signal);
    return failure ? [`${subject} ${failure}`] : [];
  } catch (error) {
    const reason = (error as NodeJS.ErrnoException).syscall
      ? hidePasswords(problemOf(error).message)
      : "Check its arguments.";
    return [`${subject} could not be started. ${reason}`];
  }
}

/** Runs `failed` for a command that ended before it had a run. */
export function runFailedHook(
  settings: HookSettings,
  command: NotificationContext["command"],
  error: unknown,
  signal?: AbortSignal,
): Promise<string[]> {
  // An excerpt may show the rows of a test.
  const diagnostics =
    error instanceof SpecError ? error.diagnostics.map(({ excerpt, ...diagnostic }) => diagnostic) : [];
  const report = { run_id: null, command, status: "error", products: [], error: problemOf(error), diagnostics };
  return runHook(settings, "failed", report, signal);
}
