import { expect, test } from "vitest";
import { port } from "../support/publishing.js";
import { Sandbox, table } from "../support/sandbox.js";

const COMPUTED = [
  "=1",
  "+A1&B1",
  "-A1",
  "+1-555-0100",
  "-2+3",
  "-5 %-WEBSERVICE(A1)",
  "-5 %/A1",
  "-5 a-SUM(A1)",
  "@SUM(A1)",
  "- note",
  "-2 +cmd|x",
  "＝1+1",
  "\t=1",
  "-1 a|b!c",
];
const PLAIN = [
  "-5",
  "+1.5e3",
  "-5%",
  "-5 %",
  "-1’000",
  "-$5.00",
  "-1 000,50 €",
  "-",
  "--",
  "-5 kg (approx)",
  "+44 (0) 20 7946",
  "a=b",
  "東京",
];
const VALUES = [...COMPUTED, ...PLAIN];
const ESCAPED = [...COMPUTED.map((value) => `'${value}`), ...PLAIN];

const values = (text) => table(text).map(({ c }) => c);
const withValues = (outputs) =>
  new Sandbox().product(
    VALUES.map((c) => JSON.stringify({ c })).join("\n"),
    { c: "string" },
    { file: "t.jsonl", outputs },
  );

test("a port escapes what a spreadsheet would compute, and warns when it does", async () => {
  const project = withValues([port("a", "a.csv"), port("b", "b.csv", { formulas: "keep" })]);
  const { stdout } = await project.cli("publish -q");
  expect(stdout).toMatch(new RegExp(`In a.csv, ${COMPUTED.length} values .*formulas: keep`));
  expect([values(project.read("a.csv")), values(project.read("b.csv"))]).toEqual([ESCAPED, VALUES]);
  expect((await project.cli("publish -q")).said).toBe("");
});

test.each([[["run", "t"]], [["query", "from t"]]])("%j is exact on stdout, and warns of a file", async (command) => {
  const project = withValues();
  await project.publish();
  expect(values((await project.cli([...command, "--out", "-"])).stdout)).toEqual(VALUES);
  expect((await project.cli([...command, "-q", "--out", "x.csv"])).said).toContain(`${COMPUTED.length} values`);
  expect(values(project.read("x.csv"))).toEqual(ESCAPED);
});

test("so are failing rows", async () => {
  const project = new Sandbox().product("n\n=1+1\n", { n: "integer" });
  await project.check();
  expect((await project.cli("rows t --out -")).stdout).toContain(",=1+1");
  expect((await project.cli("rows t --out x.csv")).stderr).toContain("1 value got a leading apostrophe");
});
