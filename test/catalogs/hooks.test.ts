import { expect, test } from "vitest";
import { COLUMNS, delivery, PUBLISH, withFault } from "../support/publishing.js";
import { BIN, DAY, Sandbox } from "../support/sandbox.js";
import { configured, linesOf } from "./support.js";

const hooks = { published: ["tee", "-a", "published; $HOME"], failed: ["tee", "-a", "failed"] };

function heard(project) {
  return [hooks.published, hooks.failed].map((command) => linesOf(project, command[2]).map(({ status }) => status));
}

test("a hook gets the stored report, in the root and without a shell, and its output spoils nothing", async () => {
  const project = configured({ hooks });
  const { run_id } = await project.json(PUBLISH, { cwd: project.path("specs") });
  expect(linesOf(project, hooks.published[2])).toEqual([JSON.parse(project.read(`releases/_runs/${run_id}.json`))]);
  await project.publish();
  expect(heard(project)).toEqual([["published"], []]);
});

test("failed hears of each way to fail, and published of the retry that mends one", async () => {
  const project = configured({ hooks });
  await project.write("t.csv", "id,v\nx,a\n").publish();
  await project.check();
  project.remove("t.csv");
  await project.publish();
  await project.write("t.csv", delivery("a")).write("out/latest.csv", "theirs").publish();
  project.remove("out/latest.csv");
  await project.call("retry");
  await project.call("retry");
  await expect(project.publish({ id: "unknown" })).rejects.toThrow("unknown");
  expect(heard(project)).toEqual([["published"], ["blocked", "missing", "partial", "error"]]);
});

test("failed hears of a publication that dies on broken specs, but not of validate", async () => {
  const project = configured({ hooks, timezon: "UTC" }).write("specs/broken.yaml", "kind: Nonsense");
  await project.cli("validate", { code: 2 });
  await project.cli(PUBLISH, { code: 2 });
  expect(linesOf(project, "failed")).toMatchObject([
    { status: "error", error: { kind: "usage" }, diagnostics: [{}, { file: "specs/broken.yaml" }] },
  ]);
});

test("failed hears once of a killed run, even if another command closed it", async () => {
  const project = configured({ hooks });
  expect((await project.start(PUBLISH, withFault("SIGKILL", 1, "^store.commitFolder")).ended).signal).toBe("SIGKILL");
  await project.check();
  await project.call("retry");
  await project.call("retry");
  expect(linesOf(project, "failed")).toMatchObject([{ error: { message: "The run was killed before it finished." } }]);
});

test("a backfill runs a hook for each date", async () => {
  const project = configured(
    { hooks },
    new Sandbox().write("2026-10-01.csv", delivery("a")).product(undefined, COLUMNS, { file: "{business_date}.csv" }),
  );
  await project.call("backfill", "t", { from: "2026-10-01", to: DAY });
  expect(heard(project)).toEqual([["published"], ["missing"]]);
});

test("a hook finds the locks free, and does not start itself", async () => {
  const project = configured({ hooks: { published: [process.execPath, BIN, ...PUBLISH, "--force", "--wait", "0"] } });
  expect((await project.json(PUBLISH)).warnings).toEqual([]);
  expect(project.releases()).toEqual(["v000001", "v000002"]);
});

test.each([
  [["./absent"], /could not be started.*does not exist/],
  [["sh", "-c", "echo no $KEY >&2; exit 7"], /exited with 7: no \$\{KEY\}$/],
  [["sh", "-c", "trap '' TERM; sleep 100 & sleep 100"], /killed after 1 s/],
])("the hook %j is a warning", async (published, warning) => {
  const project = configured({ hooks: { published, timeout: 1 } });
  const { stdout, stderr } = await project.cli([...PUBLISH, "--json"], { env: { KEY: "canary" } });
  expect(JSON.parse(stdout)).toMatchObject({ status: "published", warnings: [expect.stringMatching(warning)] });
  expect(stderr.trimEnd()).toMatch(warning);
});

test("a hook may leave a long report unread", async () => {
  const names = Array.from({ length: 500 }, (_, index) => `column_${index}`);
  const columns = Object.fromEntries(names.map((name) => [name, "integer"]));
  const project = new Sandbox().product(`${names.join()}\n${names.map(() => 1).join()}\n`, columns);
  const report = await configured({ hooks: { published: ["true"] } }, project).call("publish", { select: ["t"] });
  expect([report.status, report.warnings, JSON.stringify(report).length > 65_536]).toEqual(["published", [], true]);
});
