import { expect, onTestFinished, test, vi } from "vitest";
import { PUBLISH, withFault } from "../support/publishing.js";
import { DAY } from "../support/sandbox.js";
import { configured, linesOf, types } from "./support.js";

const SETTINGS = { catalogs: [{ openlineage: "events.jsonl" }], hooks: { published: ["tee", "-a", "published"] } };

/** Pauses `first` before it delivers its first file, and lets it go on once `second` is waiting for the product. */
async function overlap(project, first, second) {
  const { child, ended } = project.start(first, withFault("SIGSTOP", 1, "^(renameSync|linkSync) .*/out/"));
  let isWaiting = false;
  // Repeated, because the child may not have stopped yet.
  const timer = setInterval(() => isWaiting && child.kill("SIGCONT"), 20);
  onTestFinished(() => {
    clearInterval(timer);
    child.kill("SIGKILL");
  });
  await vi.waitUntil(() => project.list("out").some((name) => name.startsWith(".")), { timeout: 30_000 });
  const onProgress = ({ doing }) => {
    isWaiting ||= doing?.startsWith("waiting");
  };
  await project.call(second, { businessDate: DAY, onProgress });
  expect((await ended).code).toBe(0);
  await project.call("retry");
}

test.each(["retry", "publish"])("a %s that waited for a publication does not announce it again", async (second) => {
  const project = configured(SETTINGS);
  await overlap(project, PUBLISH, second);
  expect(types(linesOf(project))).toEqual(["START", "COMPLETE"]);
  expect(linesOf(project, "published")).toHaveLength(1);
});

test.each(["retry", "publish"])("a %s that waited for a retry does not announce it again", async (second) => {
  const project = configured(SETTINGS).write("out/latest.csv", "theirs");
  await project.publish();
  project.remove("out/latest.csv");
  await overlap(project, ["retry"], second);
  expect(types(linesOf(project))).toEqual(["START", "FAIL", "START", "COMPLETE"]);
  expect(linesOf(project, "published")).toHaveLength(1);
});

test("a retry that finishes restoring a file after a kill is announced", async () => {
  const project = configured(SETTINGS);
  await project.publish();
  project.remove("out/latest.csv");
  await project.start(PUBLISH, withFault("SIGKILL", 1, "^(renameSync|linkSync) .*/out/")).ended;
  await project.call("retry");
  expect(types(linesOf(project))).toEqual(["START", "COMPLETE", "START", "FAIL", "START", "COMPLETE"]);
});

test("a cached publication is announced once for a port that is new", async () => {
  const project = configured(SETTINGS);
  await project.publish();
  project.edit("specs/Product-t.yaml", '"outputs": [', '"outputs": [{ "id": "added" },');
  expect([(await project.publish()).status, (await project.publish()).status]).toEqual(["cached", "cached"]);
  expect(linesOf(project, "published").map(({ status }) => status)).toEqual(["published", "cached"]);
});
