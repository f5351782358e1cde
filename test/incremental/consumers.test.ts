import { expect, test } from "vitest";
import { runSuites } from "../../src/views/junit.js";
import { port, withFault } from "../support/publishing.js";
import { failures, productIn, table } from "../support/sandbox.js";
import { date, deliver, incremental, rowsOf, write } from "./support.js";

function withTotal(project, id, source, fields = {}) {
  return project.spec("Product", id, {
    source,
    recipe: [{ summarise: { columns: { v: "sum(v)" } } }],
    contract: { columns: { v: "integer" } },
    outputs: [port("p", `${id}/{business_date}.csv`)],
    ...fields,
  });
}

async function threeDays(source = { product: "t" }, fields = {}) {
  const project = withTotal(incremental({ incremental: "append" }), "total", source, fields);
  for (const day of [1, 2, 3])
    await write(project, day, [`${day},${day}`]).call("publish", { select: ["t+"], businessDate: date(day) });
  return project;
}

const totals = (project, id = "total") =>
  [1, 2, 3].map((day) => Number(table(project.read(`${id}/${date(day)}.csv`))[0].v));
const staleDates = async (project, id = "total") =>
  (await project.call("status", { select: [id] })).products[0].stale_dates;

test.each([{ product: "t" }, { product: "t", release: "latest" }])(
  "a correction reaches the consumer of %j, without the other dates' files",
  async (source) => {
    const project = await threeDays(source);
    expect(totals(project)).toEqual([1, 3, 6]);
    project.remove("in");
    const report = await write(project, 1, ["1,10"]).call("publish", { select: ["t+"], businessDate: date(1) });
    expect(report.further_runs).toMatchObject([{ business_date: date(3), selected: ["total"], status: "published" }]);
    expect(runSuites(report).at(-1).name).toBe(`total@${date(3)}`);
    expect([totals(project), await staleDates(project)]).toEqual([[10, 3, 15], [date(2)]]);
    await project.cli("backfill total --stale");
    expect([totals(project), await staleDates(project), project.releases().length]).toEqual([[10, 12, 15], [], 4]);
    expect((await project.publish({ id: "total", businessDate: date(2) })).status).toBe("cached");
  },
);

test("the failing rows of a correction's further run are shown", async () => {
  const project = await threeDays(undefined, { quality: [{ name: "small", check: "v < 100" }] });
  const { stdout } = await write(project, 1, ["1,98"]).cli(`publish t+ --business-date ${date(1)}`, { code: 1 });
  expect(stdout.split("current date")[1]).toMatch(/\b103\b/);
});

test("rows: delivery reads one date, while the product's name in SQL is still its table", async () => {
  const recipe = [{ sql: "select sum(v) * 100 + (select count(*) from t) as v from data" }];
  const project = await threeDays({ product: "t", rows: "delivery" }, { recipe });
  withTotal(project, "daily", { product: "t", rows: "delivery" });
  await project.cli(`backfill daily --from ${date(1)} --to ${date(3)}`);
  expect([totals(project), totals(project, "daily")]).toEqual([
    [101, 202, 303],
    [1, 2, 3],
  ]);
  await deliver(project, 2, ["2,5"]);
  expect([await staleDates(project), await staleDates(project, "daily")]).toEqual([[date(2), date(3)], [date(2)]]);
});

test("an incremental product is released even if its consumer is blocked, and run releases nothing", async () => {
  const project = withTotal(
    incremental({ incremental: "append" }),
    "total",
    { product: "t" },
    { quality: [{ check: "v < 5" }] },
  );
  await deliver(project, 1, ["1,3"], { id: "total" });
  write(project, 2, ["2,3"]);
  expect([failures(await project.check("total", { businessDate: date(2) })), project.releases().length]).toEqual([
    { "v < 5": 1 },
    1,
  ]);
  expect((await project.publish({ id: "total", businessDate: date(2) })).status).toBe("blocked");
  expect(await rowsOf(project)).toEqual(["1,3", "2,3"]);
});

test("a consumer is not released if the delivery that it has read is not", async () => {
  const project = withTotal(incremental({ incremental: "append" }), "total", { product: "t" });
  write(project, 1, ["1,3"]);
  const fault = withFault("ENOSPC", 1, "^store.commitFolder .*/t/");
  const report = await project.json(`publish total --business-date ${date(1)}`, { code: 3, ...fault });
  expect([productIn(report, "total").blocked_by, project.releases("total")]).toEqual([["t"], []]);
});

test("repeating a correction that was killed between its runs finishes it", async () => {
  const project = write(await threeDays(), 1, ["1,10"]);
  const command = ["publish", "t+", "--business-date", date(1)];
  await project.start(command, withFault("SIGKILL", 2, "^store.beginFolder .*/total/")).ended;
  expect(totals(project)).toEqual([10, 3, 6]);
  expect((await project.cli(command)).stdout).toContain(`current date, ${date(3)}`);
  expect(totals(project)).toEqual([10, 3, 15]);
});

test("a rollback and a late date make the later dates stale", async () => {
  const project = await threeDays();
  await project.call("rollback", "t", { to: "v2" });
  expect(await staleDates(project)).toEqual([date(3)]);
  await project.cli("backfill total --stale");
  expect([totals(project), await rowsOf(project)]).toEqual([
    [1, 3, 3],
    ["1,1", "2,2"],
  ]);
});

test("a stale date is not rebuilt from a source that now holds another date's rows", async () => {
  const project = incremental({ incremental: "merge" }).product(
    "id\n1\n",
    { id: "integer", v: "integer" },
    {
      id: "orders",
      recipe: [{ lookup: { from: "t", by: "id" } }],
    },
  );
  await deliver(project, 1, ["1,1", "2,2"], { id: "orders" });
  await deliver(project.write("orders.csv", "id\n2\n"), 2, [], { id: "orders" });
  await deliver(project, 1, ["1,5", "2,6"]);
  const { runs } = await project.call("backfill", "orders", { stale: true, keepGoing: true });
  expect(runs.map(({ status }) => status)).toEqual(["blocked", "published"]);
  expect([await rowsOf(project, `orders@${date(1)}`), await rowsOf(project, "orders")]).toEqual([["1,1"], ["2,6"]]);
});

test("references look at the whole table, the product's own included", async () => {
  const columns = { id: "integer", v: { type: "integer", references: "t.id" } };
  const project = incremental({ incremental: "append" }, columns);
  await deliver(project, 1, ["1,1"]);
  expect((await deliver(project, 2, ["2,1"])).status).toBe("published");
  expect(failures(await deliver(project, 3, ["3,9"]))).toEqual({ "references:v": 1 });
});

test("for any other product, a date names the release on or before it", async () => {
  const project = incremental({});
  await deliver(project, 1, ["1,1"]);
  await deliver(project, 5, ["5,5"]);
  expect(await rowsOf(project, `t@${date(4)}`)).toEqual(["1,1"]);
  await expect(rowsOf(project, "t@2026-09-30")).rejects.toThrow("no release on or before");
});
