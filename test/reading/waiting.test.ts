import { appendFileSync, closeSync, openSync, symlinkSync, utimesSync, writeSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { waitForFiles } from "../../src/storage/files/wait-for-files.js";
import { localFiles } from "../../src/storage/local/local-files.js";
import { Sandbox } from "../support/sandbox.js";

const ids = (source, file) => new Sandbox().product("id\n1\n", { id: "integer" }, { source, file });
const linux = test.runIf(process.platform === "linux");

/** Runs the product, and calls `onWait` each time that it reports a reason to wait. */
async function run(project, options = {}, onWait = () => undefined) {
  const reasons = [];
  const onProgress = ({ isWaiting, doing }) => isWaiting && reasons.push(doing) && onWait(doing);
  return { ...(await project.check("t", { onProgress, ...options })), reasons };
}

function opened(path, flags) {
  const file = openSync(path, flags);
  onTestFinished(() => closeSync(file));
}

test("a finished file is not waited for, even if it is new and open for reading", async () => {
  const project = ids();
  opened(project.path("t.csv"), "r");
  expect(await run(project, { startedAt: Date.now() + 1 })).toMatchObject({ rows: 1, reasons: [] });
});

linux("a file that is open for writing is read once it is closed", async () => {
  const project = ids();
  const file = openSync(project.path("t.csv"), "a");
  const finish = (reason) => reason.includes("open for writing") && writeSync(file, "2\n") && closeSync(file);
  expect(await run(project, {}, finish)).toMatchObject({ rows: 2 });
});

linux("so is one that is finished just after its size was read", async () => {
  const project = ids();
  let file = openSync(project.path("t.csv"), "a");
  const system = localFiles(project.path("."), project.path("."));
  const listWriters = () => {
    const isOpen = system.listWriters();
    return (path) => {
      if (file && writeSync(file, "2\n")) file = closeSync(file);
      return isOpen(path);
    };
  };
  const found = await waitForFiles({ ...system, listWriters }, "t.csv", {}, { startedAt: Date.now() + 1000 });
  expect((await found.snapshot()).files).toMatchObject([{ bytes: "id\n1\n2\n".length }]);
});

linux("it is missing if it stays open, also behind a link, unless the check is off", async () => {
  const project = ids();
  opened(project.path("t.csv"), "r+");
  symlinkSync("t.csv", project.path("link.csv"));
  expect((await project.cli("publish t --wait 0", { code: 3 })).said).toMatch(
    /t.csv is not complete.*open for writing/,
  );
  expect((await project.cli("run --wait 0 --source t=link.csv", { code: 3 })).said).toContain(
    "link.csv is not complete",
  );
  project.product(undefined, { id: "integer" }, { source: { check_complete: false } });
  expect(await run(project)).toMatchObject({ rows: 1, reasons: [] });
});

linux("an interruption ends the wait", async () => {
  const [project, stop] = [ids(), new AbortController()];
  opened(project.path("t.csv"), "a");
  const report = await project.call("publish", { select: ["t"], signal: stop.signal, onProgress: () => stop.abort() });
  expect([JSON.stringify(report), project.releases()]).toEqual([expect.stringContaining("interrupted"), []]);
});

test("a file that has changed since the command started is read once it stops growing", async () => {
  const [project, startedAt] = [ids(), Date.now() - 60_000];
  expect(await run(project.write("t.csv", "id\n1\n"), { startedAt, wait: 0 })).toMatchObject({ status: "missing" });
  const grow = () => appendFileSync(project.path("t.csv"), "2\n");
  expect(await run(project.write("t.csv", "id\n1\n"), { startedAt }, grow)).toMatchObject({
    rows: 2,
    reasons: ["waiting, because t.csv is not complete: it is still growing"],
  });
});

test("settle waits for a recent file, and gives up at once if --wait is too short", async () => {
  expect(await run(ids({ settle: "1s" }))).toMatchObject({ rows: 1 });
  const project = ids({ settle: "1h" });
  expect(await run(project, { wait: 3000 })).toMatchObject({
    status: "missing",
    error: { message: expect.stringContaining("in the last 1h") },
  });
  utimesSync(project.path("t.csv"), 1e9, 1e9);
  expect(await run(project)).toMatchObject({ rows: 1, reasons: [] });
});

test("ready waits for a marker that is not older than the file", async () => {
  const project = ids({ ready: "{file}.done" });
  expect((await run(project, { wait: 0 })).error.message).toBe(
    "t.csv is not ready: its marker t.csv.done does not exist.",
  );
  expect(await run(project, { wait: 60 }, () => project.write("t.csv.done", ""))).toMatchObject({ rows: 1 });
  utimesSync(project.path("t.csv.done"), 1e9, 1e9);
  expect((await run(project, { wait: 0 })).error.message).toContain("is older than the file");
  expect(await run(project, { sources: { t: project.path("t.csv") } })).toMatchObject({ rows: 1 });
});

test("a glob leaves out the markers, and pick does not go back to an earlier file", async () => {
  const project = new Sandbox().product(
    undefined,
    { id: "integer" },
    { file: "in/*", source: { ready: "{stem}.ok", pick: "last" } },
  );
  project.write("in/1.csv", "id\n1\n").write("in/1.ok", "");
  expect(await project.acceptedText()).toBe("id\n1\n");
  expect((await run(project.write("in/2.csv", "id\n2\n"), { wait: 0 })).error.message).toContain(
    "in/2.ok does not exist",
  );
});

test("one marker can stand for a dated folder", async () => {
  const source = { ready: "{business_date}/_SUCCESS" };
  const project = new Sandbox().product(undefined, { id: "integer" }, { file: "{business_date}/*", source });
  project.write("2026-10-02/a.csv", "id\n1\n").write("2026-10-02/b.csv", "id\n2\n");
  expect(await run(project, { businessDate: "2026-10-02", wait: 0 })).toMatchObject({ status: "missing" });
  expect(await run(project.write("2026-10-02/_SUCCESS", ""), { businessDate: "2026-10-02" })).toMatchObject({
    rows: 2,
  });
});
