import { expect, test } from "vitest";
import { REPOSITORY, Sandbox } from "../support/sandbox.js";
import { amounts, withTest } from "./support.js";

test("the repository's own tests pass", async () => {
  const { status, tests } = await new Sandbox().json(["-C", REPOSITORY, "test"]);
  expect([status, tests.length]).toEqual(["passed", 4]);
});

test("they need no fixture, and notice a loosened rule", async () => {
  const project = new Sandbox().insurance().edit("specs/policies.yaml", "premium >= 0", "premium >= -5");
  project.remove("fixtures");
  const { stdout } = await project.cli("test --quiet", { code: 1 });
  expect(stdout).toMatch(/^✗ negative_premium_blocks +failed/);
  expect(stdout).toContain("4 tests: 3 passed, 1 failed.");
});

test("nothing is written in the project or to a target, and nothing temporary stays", async () => {
  const [outside, temporary] = [new Sandbox().write("kept.csv", "mine"), new Sandbox()];
  const files = [
    "out/{business_date:%Y/%m}.csv.gz",
    outside.path("kept.csv"),
    `../${outside.root.split("/").at(-1)}/up.parquet`,
  ];
  const project = amounts({
    outputs: files.map((file, index) => ({ id: `p${index}`, target: { file, overwrite: true } })),
  });
  withTest(
    project,
    "publish: true\nexpect: {ports: {p0: published, p1: published, p2: published}, rows: [{id: 1}, {id: 2}]}",
  );
  expect((await project.cli("test --quiet", { env: { TMPDIR: temporary.root } })).said).toBe("");
  expect([project.list("."), outside.list("."), temporary.list(".")]).toEqual([["specs", "t.csv"], ["kept.csv"], []]);
  expect(outside.read("kept.csv")).toBe("mine");
});

test("a missing file is no pass, even where the product is expected to be skipped", async () => {
  const project = withTest(
    new Sandbox().insurance(),
    "given: {policies: gone.csv}\nexpect: {status: skipped}",
    "portfolio",
  );
  expect((await project.cli("test x", { code: 3 })).stdout).toContain("The file gone.csv does not exist.");
});

test("selectors name tests or products, and must match", async () => {
  const project = withTest(new Sandbox().insurance(), "", "policies");
  const ids = async (...select) => (await project.call("test", { select })).tests.map(({ id }) => id);
  expect(await ids("+portfolio", "graph_completes", "x")).toEqual(["x", "graph_completes"]);
  expect((await project.cli("test brokers", { code: 2 })).stderr).toContain("No test matches brokers.");
  expect((await project.cli("test graph_complete", { code: 2 })).stderr).toContain("Did you mean graph_completes?");
  expect((await amounts().json("test", { code: 2 })).error.message).toBe("The project has no tests.");
});
