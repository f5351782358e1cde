// Past 8 MiB, a file's first rows decide how it is converted. That must change nothing but the time.
import { expect, test } from "vitest";
import { failures, Sandbox } from "../support/sandbox.js";

const ROWS = 90_000;
const columns = { id: "integer", amount: "decimal(12,2)", day: "date", note: "string" };

function large(amountOf, lastDay, fields) {
  const note = "x".repeat(80);
  const rows = Array.from(
    { length: ROWS },
    (_, n) => `${n},${amountOf(n)},${n < ROWS - 1 ? "2026-10-02" : lastDay},${note}\n`,
  );
  return new Sandbox().product(`id,amount,day,note\n${rows.join("")}`, columns, { key: "id", ...fields });
}

test("a column that fails in nearly every row keeps its texts, and hides no other fault", async () => {
  const project = large((n) => (n === 5 ? "-1" : `${n} EUR`), "2026-02-30", {
    source: { columns },
    recipe: [{ mutate: { amount: "amount * 2" } }],
    quality: [{ name: "positive", check: "amount > 0" }],
  });
  expect(failures(await project.check())).toEqual({ "type:amount": ROWS - 1, "type:day": 1, positive: 1 });
  const { rows } = await project.json("rows t --check type:day");
  expect(rows).toMatchObject([{ row: ROWS + 1, values: { amount: `${ROWS - 1} EUR`, day: "2026-02-30" } }]);
});

test.each([
  ["every value", (n) => `"1,${String(n % 1000).padStart(3, "0")}.50"`, 135_000_000],
  ["the last value alone", (n) => (n < ROWS - 1 ? "1.00" : '"1,000.00"'), ROWS + 999],
])("where %s needs the exact path, all are read", async (_, amountOf, sum) => {
  const quality = [{ name: "total", assert: `sum(amount) = ${sum}` }];
  const project = large(amountOf, "2026-10-02", { source: { thousands: "," }, quality });
  expect(await project.check()).toMatchObject({ status: "completed", validation: "passed", rows: ROWS });
});
