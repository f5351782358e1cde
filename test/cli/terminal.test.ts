import { expect, onTestFinished, test } from "vitest";
import { COLUMNS, delivery, withFault } from "../support/publishing.js";
import { Sandbox } from "../support/sandbox.js";
import { hasTmux, terminal } from "../support/terminal.js";

/** A project whose product is held by a stopped writer, so that the next one has to wait for as long as we like. */
async function heldProject() {
  const project = new Sandbox().product(delivery("x"), COLUMNS);
  const holder = project.start(["publish", "t"], withFault("SIGSTOP", 1, "^query create"));
  onTestFinished(() => holder.child.kill("SIGKILL"));
  await expect.poll(() => project.list(".dataraft"), { timeout: 30_000 }).toHaveLength(1);
  return { project, holder };
}

test.runIf(hasTmux)("long work shows live progress in a terminal, and leaves only its result", async () => {
  const { project, holder } = await heldProject();
  const { screen } = terminal(project, "publish t");
  await expect.poll(screen, { timeout: 30_000 }).toMatch(/[⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏] t waiting for another writer\n +\d+\.\d s/);
  holder.child.kill("SIGKILL");
  await expect.poll(screen, { timeout: 30_000 }).toContain("exit 0");
  expect(screen()).toMatch(/^\n?✓ t {2}published/);
  expect(screen("-e")).toContain("\x1b[32m");
});

test.runIf(hasTmux)("Ctrl-C ends it, and gives the cursor back", async () => {
  const { screen, tmux } = terminal((await heldProject()).project, "publish t");
  await expect.poll(screen, { timeout: 30_000 }).toContain("waiting for another writer");
  tmux("send-keys", "C-c");
  await expect.poll(screen, { timeout: 30_000 }).toMatch(/interrupted.*exit 3/s);
  expect(tmux("display", "-p", "#{cursor_flag}")).toBe("1\n");
});

test("without a terminal, long work gives plain lines on stderr", async () => {
  const { project, holder } = await heldProject();
  const { child, ended } = project.start(["publish", "t"]);
  child.stderr.once("data", () => holder.child.kill("SIGKILL"));
  const { code, stderr } = await ended;
  expect([code, stderr]).toEqual([
    0,
    "t: waiting for another writer\nt: reading t.csv\nt: checking\nt: writing the release\n",
  ]);
});
