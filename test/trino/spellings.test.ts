// A value that is ambiguous only beside others fails on the cluster too.
import { expect, test } from "vitest";
import { failures } from "../support/sandbox.js";
import { Lakehouse } from "./support.js";

const COLUMNS = { amount: "decimal(10,3)", due: "date", rate: "decimal(4,3)" };

async function projectOver(amounts, { columns, ...fields } = {}) {
  const lake = new Lakehouse();
  const table = await lake.table(
    "written",
    `select cast(amount as varchar) as amount, varchar '13 Oct 2026' as due, varchar '12,5%' as rate
      from unnest(array['${amounts.join("', '")}']) as written(amount)`,
  );
  const source = { ...table, columns: { rate: { percent: true }, ...columns } };
  return lake.spec("Product", "t", { source, contract: { columns: COLUMNS }, ...fields });
}

test("a table's text is read in any spelling with one reading", async () => {
  const lake = await projectOver(["(1.200,50)"]);
  expect(await lake.accepted()).toEqual([{ amount: "-1200.500", due: "2026-10-13", rate: "0.125" }]);
});

test.each([
  ["a table", {}],
  ["a recipe's results", { columns: { amount: "string" }, recipe: [{ mutate: { amount: "lower(amount)" } }] }],
])("1.200 fails beside a decimal comma in %s", async (_, fields) => {
  const lake = await projectOver(["7,50", "1.200", "3"], fields);
  expect(failures(await lake.check())).toEqual({ "type:amount": 1 });
});
