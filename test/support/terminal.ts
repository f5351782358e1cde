// A real terminal of 80 by 24, in a tmux server of its own.
import { spawnSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { expect, onTestFinished } from "vitest";
import { BIN, Sandbox } from "./sandbox.js";

export const hasTmux = spawnSync("tmux", ["-V"]).status === 0;

/** Runs a line of the shell in the project's folder, with `dataraft` on the path. */
export function shellIn(project, line, variables = {}) {
  const { CI, NO_COLOR, ...inherited } = process.env;
  const tools = new Sandbox().write("dataraft", `#!/bin/sh\nexec "${process.execPath}" "${BIN}" "$@"\n`);
  chmodSync(tools.path("dataraft"), 0o755);
  const env = { ...inherited, SHELL: "/bin/sh", PATH: `${tools.root}:${inherited.PATH}`, ...variables };
  const tmux = (...args) =>
    spawnSync("tmux", ["-u", "-f", "/dev/null", "-S", tools.path("tmux"), ...args], { encoding: "utf8", env }).stdout;
  onTestFinished(() => tmux("kill-server"));
  tmux("new-session", "-d", "-x", "80", "-y", "24", "-c", project.root, line);
  const screen = (...flags) => tmux("capture-pane", "-p", ...flags);
  return {
    tmux,
    screen,
    press: (...keys) => tmux("send-keys", ...keys),
    /** Waits for a text or a pattern. */
    shows: (wanted) => expect.poll(screen, { timeout: 30_000 }).toMatch(wanted),
  };
}

/** Runs a command, and then shows its exit code. */
export function terminal(project, command, variables = {}) {
  return shellIn(project, `trap : INT; dataraft ${command}; echo "exit $?"; sleep 100`, variables);
}
