import { expect, test } from "vitest";
import { checkNamed, DAY, Sandbox } from "../support/sandbox.js";

const COLUMNS = {
  id: "integer",
  net: "decimal(10,2)",
  day: "date",
  name: "string",
  pay: { type: "integer", classification: "pii" },
};
const ROWS = "id,net,day,name,pay\n1,12.50,2026-10-01,Ana,70001\n2,7.25,2026-10-01,Bo,70002\n";

/** What each rule's message says after its first sentence. */
async function details(rules, columns = COLUMNS) {
  const quality = rules.map((rule, index) => ({
    name: `r${index}`,
    description: "d",
    ...(rule.assert ? rule : { assert: rule }),
  }));
  const project = new Sandbox()
    .write("totals.csv", "n\n417\n")
    .product(ROWS, columns, { quality, inputs: { totals: { file: "totals.csv", columns: { n: "integer" } } } });
  const product = await project.check("t", { businessDate: DAY });
  expect(project.everything("releases/_runs")).not.toMatch(/70001|70002|140003|Ana/);
  return quality.map(({ name }) => checkNamed(product, name).message.replace(/^The rule "d" failed\. ?/, ""));
}

test("a failed assert shows both sides of each comparison that failed", async () => {
  const cases = [
    [
      "count(*) = (select n from totals)",
      "`count(*)` is 2, against 417 for `(select n from totals)`. The difference is 415.",
    ],
    ["20.00 <= sum(net)", "`sum(net)` is 19.75, against 20.00. The difference is 0.25."],
    ["count(*) = 2 and (sum(net) > 100) -- a = b", "`sum(net)` is 19.75, against 100. The difference is 80.25."],
    ["count(*) between 5 and 9", "`count(*)` is 2, against 5. The difference is 3."],
    [
      "count(*) filter (where name <> 'é = and') IS NOT DISTINCT FROM -1",
      "`count(*) filter (where name <> 'é = and')` is 2, against -1. The difference is 3.",
    ],
    [
      "case when max(id) > 1 and true then 1 end == 0",
      "`case when max(id) > 1 and true then 1 end` is 1, against 0. The difference is 1.",
    ],
    ["max(day) = $business_date", `\`max(day)\` is 2026-10-01, against ${DAY} for \`$business_date\`.`],
    [{ assert: "sum(net) > 0", where: "id > 5" }, "`sum(net)` is null, against 0."],
    ["min(name) = 'x'", "`min(name)` is a text, against 'x'."],
    ["bool_and(id > 1)", ""],
    ["count($$ = $$) = 3", expect.not.stringContaining("is 3")],
  ];
  expect(
    await details(
      cases.map(([rule]) => rule),
      { ...COLUMNS, pay: "integer" },
    ),
  ).toEqual(cases.map(([, expected]) => expected));
});

test("a classified side is not shown, and neither is a difference that would disclose it", async () => {
  const rules = [
    "sum(pay) = 1",
    "max(pay) = count(*)",
    "count(*) = (select n from totals)",
    "(select min(d.pay) from data d) = 1",
    { assert: "sum(net) = 0", where: "pay % 2 = 0" },
  ];
  expect(await details(rules)).toEqual(["", "", "`count(*)` is 2, against *** for `(select n from totals)`.", "", ""]);
});

test("a change of a classified measure is given only as a percentage", async () => {
  const quality = ["pay", "net"].map((name) => ({ name, change: { measure: `sum(${name})`, max: "1%" } }));
  const project = new Sandbox().product(ROWS, COLUMNS, { quality });
  await project.publish();
  const product = await project
    .edit("t.csv", "2,7.25,2026-10-01,Bo,70002\n", "")
    .publish({ businessDate: "2026-10-03" });
  expect(quality.map(({ name }) => checkNamed(product, name).message.split(", against")[0])).toEqual([
    "sum(pay) fell by 50%",
    "sum(net) fell by 7.25 (36.71%), from 19.75 to 12.50",
  ]);
});
