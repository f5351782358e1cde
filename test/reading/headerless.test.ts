// Without a header, a delivery's first row is taken for column names. Classified values in it must not be shown.
import { describe, expect, test } from "vitest";
import { nullable, Sandbox } from "../support/sandbox.js";

const pii = (type) => ({ type, classification: "pii" });
const PEOPLE = { email: pii("string"), salary: pii("integer") };
const ROWS = "anna.meier@example.org,77001\nbob@example.org,65000\n";
/** A run id or a hash may contain the same digits. */
const SECRET = /meier|(?<![\da-ft-])77001(?![\da-f])/i;

/** The results of the operations that follow a blocked run, and the run's record. */
async function shown(project) {
  const report = await project.check();
  expect(report.status).toBe("blocked");
  const profile = await project.call("profile", "t").catch(({ message, remedy }) => [message, remedy]);
  return JSON.stringify([report, profile, await project.call("rows", "t")]) + project.everything("releases/_runs");
}

describe("no header cell is shown", () => {
  test.each([
    ["where no name is known", ROWS, PEOPLE, {}],
    [
      "where the whole contract is classified",
      ROWS,
      { a: "string", b: "integer" },
      { contract: { governance: { classification: "pii" } } },
    ],
    [
      "where a value equals a column's name",
      `salary,${ROWS.replace("\n", "\nx,")}`,
      { topic: "string", ...PEOPLE },
      {},
    ],
    ["where a value is close to a column's name", "email,meier,77001,1\nx,y,1,1\n", { meter: "string", ...PEOPLE }, {}],
    ["in a recipe's error", ROWS, PEOPLE, { recipe: [{ mutate: { email: "lower(address)", salary: "pay" } }] }],
    ["in what a query gives", ROWS, PEOPLE, { recipe: [{ sql: "select * from data" }] }],
    [
      "where a column is picked by position",
      "x,Meier\ny,Li\n",
      { email: pii("string") },
      { source: { columns: { email: { type: "string", header: 1 } } } },
    ],
    ["where JSON has values as keys", '{"anna.meier@example.org": 77001}\n', PEOPLE, { file: "t.jsonl" }],
  ])("%s", async (_, data, columns, fields) => {
    expect(await shown(new Sandbox().product(data, columns, fields))).not.toMatch(SECRET);
  });

  test("where only the input's contract is classified", async () => {
    const project = new Sandbox().product(
      `salary,${ROWS.replace("\n", "\nx,")}`,
      { n: "integer" },
      {
        source: { contract: { columns: { topic: "string", ...PEOPLE } } },
        recipe: [{ summarise: { columns: { n: "count(*)" } } }],
      },
    );
    expect(await shown(project)).not.toMatch(SECRET);
  });

  test.each([
    [ROWS, true],
    [`salary,${ROWS.replace("\n", "\n1,")}`, false],
  ])("where one file of a glob is %j, and allow_extra is %s", async (rows, allow_extra) => {
    const columns = { email: { ...PEOPLE.email, nullable: true }, salary: { ...PEOPLE.salary, nullable: true } };
    const project = new Sandbox().write("in/a.csv", "email,salary\nx,1\n").write("in/b.csv", rows);
    expect(
      await shown(project.product(undefined, columns, { file: "in/*.csv", contract: { allow_extra } })),
    ).not.toMatch(SECRET);
  });

  test("where both sides of a lookup lack a header", async () => {
    const project = new Sandbox().write("pay.csv", ROWS).product("anna.meier@example.org\nbob@example.org\n", PEOPLE, {
      inputs: { pay: { file: "pay.csv" } },
      recipe: [{ lookup: { from: "pay", by: ["email"] } }],
    });
    expect(await shown(project)).not.toMatch(SECRET);
  });
});

test("profile names the columns by position and says why; --reveal shows the cells", async () => {
  const project = new Sandbox().product(ROWS, PEOPLE);
  expect((await project.cli("profile t")).stdout).toMatch(/column_1[\s\S]*column_2[\s\S]*may be data/);
  expect((await project.cli("profile t --reveal")).stdout).toContain("77001");
});

test.each([
  ["a further column", "email,salary,a,b,c\nx,1,,,\n", PEOPLE, "It has a, b and c"],
  ["a misspelt column", "email,salery\nx,1\n", PEOPLE, "Is salery meant to be salary?"],
  ["a renamed column", "id,email,pay\n1,x,1\n", { id: "integer", ...PEOPLE }, "It has pay"],
  [
    "any column where nothing is classified",
    "a,x,y\n1,2,3\n",
    { a: "integer", b: nullable("integer") },
    "It has x and y",
  ],
])("a real header still names %s", async (_, data, columns, text) => {
  expect(await shown(new Sandbox().product(data, columns))).toContain(text);
});
