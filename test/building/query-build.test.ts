import { expect, test } from "vitest";
import { DAY, Sandbox } from "../support/sandbox.js";

const V = { v: "integer" };

test("query --build answers from products that have no release, and writes nothing", async () => {
  const project = new Sandbox().product("v\n2\n1\n", V, { key: "v" }).write("specs/u.sql", "select v * 2 as w from t");
  const query = async (sql) => (await project.call("query", sql, { build: true })).rows;
  expect(await query("from T")).toEqual([["1"], ["2"]]);
  expect(await query("select sum(v), (select sum(w) from u) from t")).toEqual([["3", "6"]]);
  expect(await query("select 1")).toEqual([["1"]]);
  expect(project.list(".")).toEqual(["specs", "t.csv"]);
});

test("rows that fail a check are not queried", async () => {
  const project = new Sandbox().product("v\nx\n", V).write("specs/u.sql", "from t");
  const query = (sql) => project.call("query", sql, { build: true });
  await expect(query("from u")).rejects.toMatchObject({
    kind: "refused",
    message: "u has no rows to query: t is blocked by type:v.",
  });
  await expect(query("from absent")).rejects.toMatchObject({ kind: "usage" });
  project.remove("t.csv");
  await expect(query("from u")).rejects.toThrow(/t could not be built.*t\.csv/);
});

test("an incremental product is its whole table, and a release can be read beside it", async () => {
  const project = new Sandbox().product(undefined, V, { file: "{business_date}.csv", incremental: "append" });
  await project.write("2026-10-01.csv", "v\n1\n").write(`${DAY}.csv`, "v\n2\n").publish({ businessDate: "2026-10-01" });
  const sql = 'select sum(v) as now, (select sum(v) from "t@v1") as before, $business_date as day from t';
  const { rows } = await project.json(["query", sql, "--build", "--business-date", DAY]);
  expect(rows).toEqual([{ now: 3, before: 1, day: DAY }]);
  expect(project.releases()).toHaveLength(1);
});
