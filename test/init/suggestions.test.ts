import { expect, test } from "vitest";
import { initFrom } from "./support.js";

const table = (header, row) => [header, ...Array.from({ length: 12 }, (_, n) => row(n)), ""].join("\n");

test("suggestions are comments, and pass once they are pasted into the contract", async () => {
  const data = table(
    "id,status,amount,day",
    (n) => `${n},${["open", '"a, b"', "null"][n % 3]},${n * 20 - 5}.50,2026-10-${n + 10}`,
  );
  const { box, spec, text } = await initFrom(data);
  expect(spec.contract.columns).toEqual({ id: "integer", status: "string", amount: "decimal(12,2)", day: "date" });
  const pasted = box.read("specs/t.yaml").replace(/# {3}(.*)\n +(\w+): (.*)/g, '$2: { type: "$3", $1 }');
  expect(pasted.match(/\w+: \{ type.*/g)).toEqual([
    'status: { type: "string", enum: ["a, b", "null", open] }',
    'amount: { type: "decimal(12,2)", min: -10, max: 1000 }',
    'day: { type: "date", min: 2026-01-01 }',
  ]);
  const before = await text();
  box.write("specs/t.yaml", pasted);
  expect(await text()).toBe(before);
});

test("no value of a column that may be personal is written or shown", async () => {
  const row = (n) =>
    [
      `canary${n % 2}@example.com`,
      `Canary${n % 2}`,
      `Ann Canary${"ab"[n % 2]}`,
      n ? 777000 + n : "Canary",
      `1977-01-${n + 10}`,
      `+49 30 77700${n % 2}`,
    ].join();
  const { box, notes } = await initFrom(`${table("a,surname,b,salary,date_of_birth,c", row)}Total Canary,,,,,\n`);
  const spec = box.read("specs/t.yaml");
  expect(spec + notes).not.toMatch(/canary|777|1977/i);
  expect(spec.match(/(?<=classification: pii\n +)\w+/g)).toEqual(["a", "surname", "salary", "date_of_birth", "c"]);
});

test.each([
  ["in/2026-10-02/sales 2026-10-02.csv", "in/2026-10-03/sales 2026-10-03.csv"],
  ["sales_20261002.csv", "sales_20261003.csv"],
])("the path that is suggested for %s finds the next date's file", async (file, next) => {
  const { box, id } = await initFrom("id,n\n1,1\n", { file });
  const spec = `specs/${id}.yaml`;
  box
    .write(spec, box.read(spec).replace(/# If each .* write: (.*)\n +file: .*/, "file: $1"))
    .write(next, "id,n\n2,5\n");
  expect(await box.accepted(id, { businessDate: "2026-10-03" })).toEqual([{ id: "2", n: "5" }]);
});
