import { expect, test } from "vitest";
import { specNames } from "../../src/project/spec-names.js";
import { Sandbox } from "../support/sandbox.js";

const TEMPLATE = `kind: Product
id: bdx_{broker}
for_each:
  - { broker: alpha, rate: 2, file: "{folder}/a.csv" }
  - { broker: bravo, file: "{folder}/b.csv" }
source: { file: "{file}", columns: { v: { header: "{broker} value" } } }
recipe:
  - mutate: { v: v * $rate, sender: $broker }
contract: { columns: { v: integer, sender: string } }
`;

function project(template = TEMPLATE) {
  const box = new Sandbox().write("dataraft.yaml", "vars: { folder: in, rate: 10 }").write("specs/bdx.yaml", template);
  return box.write("in/a.csv", "alpha value\n1\n").write("in/b.csv", "bravo value\n1\n");
}

const problems = async (box) => (await box.diagnostics()).map(({ line, message }) => [line, message]);

test("one document makes a product for each entry", async () => {
  const box = project();
  expect(await box.accepted("bdx_alpha")).toEqual([{ v: "2", sender: "alpha" }]);
  expect(await box.accepted("bdx_bravo")).toEqual([{ v: "10", sender: "bravo" }]);
  expect(specNames(box.root).products).toEqual(["bdx_alpha", "bdx_bravo"]);
});

test("a new entry does not change the other products", async () => {
  const box = project();
  await box.publish({ id: "bdx_alpha" });
  box.edit("specs/bdx.yaml", "source:", "  - { broker: charlie, file: c.csv }\nsource:");
  expect((await box.publish({ id: "bdx_alpha" })).status).toBe("cached");
});

test("a test can be a template, and a column called value is not SQL", async () => {
  const box = project().spec("Test", "named_{broker}", {
    for_each: [{ broker: "alpha" }, { broker: "bravo" }],
    product: "bdx_{broker}",
    given: { "bdx_{broker}": [{ v: 0, value: "$x {broker}" }] },
    expect: { rows: [{ sender: "{broker}" }] },
  });
  box.edit("specs/bdx.yaml", "contract:", "  - select: [v, sender]\ncontract:");
  const { tests } = await box.call("test");
  expect(
    tests.map(({ id, status }) => `${id} ${status}`),
    JSON.stringify(tests),
  ).toEqual(["named_alpha passed", "named_bravo passed"]);
});

test("a diagnostic names the template's line and the entries that have the problem", async () => {
  expect(await problems(project(TEMPLATE.replace("recipe:", "recipe:\n  - filter: nope(v)")))).toEqual([
    [8, expect.stringContaining("In for_each: entry 1 (broker: alpha) and entry 2 (broker: bravo).")],
  ]);
  expect(await problems(project(TEMPLATE.replace(', file: "{folder}/b.csv"', "")))).toContainEqual([
    6,
    "The variable file has no value. In for_each: entry 2 (broker: bravo).",
  ]);
  expect(await problems(project(TEMPLATE.replace("bdx_{broker}", "bdx")))).toEqual([
    [2, "A Product called bdx is already defined in specs/bdx.yaml. In for_each: entry 2 (broker: bravo)."],
  ]);
});

test.each([
  [[], "invalid-value"],
  [["alpha"], "invalid-value"],
  [Array.from({ length: 1001 }, (_, n) => ({ n })), "limit-exceeded"],
])("for_each is refused if it is not a list of up to 1,000 mappings (%#)", async (for_each, code) => {
  const box = new Sandbox().product("v\n1\n", { v: "integer" }, { for_each });
  expect((await box.diagnostics()).map((found) => found.code)).toEqual([code]);
});

test("a .sql file gets the variables of the product that uses it", async () => {
  const box = project(TEMPLATE.replace(/- mutate.*/, "- sql: { file: specs/rated.sql }"));
  box.write("specs/rated.sql", "select v * $rate as v,\n  $broker as sender\nfrom data;\n");
  box.write("specs/total.sql", "select $folder as folder, v + $rate as v\nfrom bdx_alpha");
  expect(await box.accepted("total")).toEqual([{ folder: "in", v: "12" }]);
  await box.publish({ id: "bdx_bravo" });
  expect((await box.call("query", "select v + $rate as v from bdx_bravo")).rows).toEqual([["20"]]);
  box.edit("specs/rated.sql", "$broker as", "$broker || nope(v) as");
  const { file, line, column, message } = (await box.diagnostics())[0];
  expect([file, line, column]).toEqual(["specs/rated.sql", 2, 14]);
  expect(message).toContain("entry 2 (broker: bravo)");
});
