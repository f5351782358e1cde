import { expect, test } from "vitest";
import { junitXml, problemSuites } from "../../src/views/junit.js";
import { DAY, Sandbox } from "../support/sandbox.js";
import { amounts, withTest } from "./support.js";

/** Each case's result, by `suite/name`. */
function cases(xml) {
  const found = xml.matchAll(/<testcase classname="(.*?)" name="(.*?)"(?:\/>|>\s*<([\w-]+))/g);
  return Object.fromEntries([...found].map(([, suite, name, result]) => [`${suite}/${name}`, result ?? "passed"]));
}

test("test has a case for each test, and no row", async () => {
  const project = withTest(amounts(), "expect: {rows: [{id: 1, amount: 123.45}]}")
    .spec("Test", "fine", { product: "t" })
    .spec("Test", "gone", { product: "t", given: { t: "gone.csv" } });
  expect((await project.cli("test --junit a/b/junit.xml", { code: 3 })).stdout).toContain("700.50 (expected 123.45)");
  const xml = project.read("a/b/junit.xml");
  expect(cases(xml)).toEqual({ "t/x": "failure", "t/fine": "passed", "t/gone": "error" });
  expect(xml).toContain('tests="3" failures="1" errors="1" skipped="0"');
  expect(xml).not.toMatch(/700\.5|123\.45/);
  expect(project.list("a/b")).toEqual(["junit.xml"]);
});

test("run shows failed checks, and missing and skipped products", async () => {
  const project = new Sandbox().insurance();
  project.remove("fixtures/brokers.csv");
  await project.cli("run --source policies=fixtures/bad/policies.csv --junit j.xml", { code: 3 });
  expect(cases(project.read("j.xml"))).toMatchObject({
    "brokers/product": "error",
    "policies/premium_non_negative": "failure",
    "payments/unique_key": "passed",
    "portfolio/product": "skipped",
  });
});

test("a publish policy fails publish, not run", async () => {
  const project = amounts({ policies: [{ id: "owned", require: ["owner"] }] });
  await project.cli("run --junit j.xml");
  expect(cases(project.read("j.xml"))["t/policy:owned"]).toBe("system-out");
  await project.cli("publish t --junit j.xml", { code: 1 });
  expect(cases(project.read("j.xml"))).toEqual({ "t/policy:owned": "failure" });
});

test("publish has a case for each port", async () => {
  const project = amounts({ outputs: ["a", "b", "c"].map((id) => ({ id, target: { file: `${id}.csv` } })) }).write(
    "b.csv",
    "mine",
  );
  await project.cli(`publish --business-date ${DAY} --junit j.xml`, { code: 4 });
  expect(cases(project.read("j.xml"))).toMatchObject({
    "t/port:a": "passed",
    "t/port:b": "failure",
    "t/port:c": "skipped",
  });
});

test("an engine error quotes no value", async () => {
  const project = new Sandbox().product(
    "a\ncanary\n",
    { a: "string" },
    { quality: [{ name: "r", check: "cast(a as integer) > 0" }] },
  );
  await project.cli("run --junit j.xml", { code: 1 });
  expect(cases(project.read("j.xml"))["t/r"]).toBe("error");
  expect(project.read("j.xml")).not.toContain("canary");
  expect(junitXml("run", problemSuites({ kind: "unavailable", message: "Internal error: canary" }))).not.toContain(
    "canary",
  );
});

test("any name is valid XML", () => {
  const xml = junitXml("run", [{ name: "t", cases: [{ name: 'a<&">\n\u0000\u001b\ud800\uffff😀' }] }]);
  expect(xml).toContain('name="a&#60;&#38;&#34;&#62;&#10;\\u0000\\u001b\\ud800\\uffff😀"');
});

test("it is written when the specs do not load or the usage is wrong, but not over what may be an input", async () => {
  const project = amounts();
  await project.cli("run nothing --junit j.xml", { code: 2 });
  expect(cases(project.read("j.xml"))).toEqual({ "dataraft/command": "error" });
  withTest(project, "given: {t: [{id: canary}]}\nexpct: {}");
  await project.cli("test --junit j.xml", { code: 2 });
  expect(project.read("j.xml")).toContain("specs/test.yaml:5:1: Unknown key expct.");
  await project.cli("test --junit t.csv", { code: 2 });
  expect(project.read("t.csv")).toMatch(/^id,amount/);
});

test.each(["t.csv", "specs/test.yaml", "specs/new.xml", "given.csv", "swap.csv", "out.csv", "releases/j.xml"])(
  "%s is refused before any work",
  async (path) => {
    const project = withTest(amounts({ outputs: [{ id: "o", target: { file: "out.csv" } }] }), "given: {t: given.csv}");
    const before = project.exists(path) && project.read(path);
    expect((await project.cli(`publish --source t=swap.csv --junit ${path}`, { code: 2 })).stderr).toContain(
      "--junit another path",
    );
    expect([project.exists(path) && project.read(path), project.exists("releases")]).toEqual([before, false]);
  },
);

test("a report that cannot be written raises the exit code, and the result still comes out", async () => {
  const { stdout, stderr } = await amounts().write("file", "").cli("run --json --junit file/j.xml", { code: 3 });
  expect(JSON.parse(stdout).status).toBe("completed");
  expect(stderr).toContain("The JUnit report was not written.");
});
