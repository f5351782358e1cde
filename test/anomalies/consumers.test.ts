import { expect, test } from "vitest";
import { anomaliesIn, CENTS, COLUMNS, Daily } from "./support.js";

const CONSUMER = { select: ["c"] };

function withTotals(project, source = { product: "t" }) {
  return project.spec("Product", "c", {
    source,
    recipe: [{ summarise: { by: "region", columns: { total: "sum(amount)", orders: "count(*)" } } }],
    contract: { columns: { region: COLUMNS.region, total: "decimal(18,2)", orders: "integer" } },
  });
}

test("a product that is released only through a consumer is checked too", async () => {
  const project = await withTotals(new Daily()).publishDays(7, CONSUMER);
  const { t, c } = await project.deliver("publish", 8, CENTS, CONSUMER);
  expect([anomaliesIn(t), c.status]).toEqual([{ "anomaly:amount": "failed" }, "skipped"]);
  expect((await project.deliver("run", 8, CENTS)).t.status).toBe("blocked");
});

test("an anomaly that only warns is not reported again by a consumer", async () => {
  const project = await withTotals(new Daily(COLUMNS, { anomalies: "warn" })).publishDays(7, CONSUMER);
  for (const fault of [CENTS, { rows: 1000 }]) {
    const { t, c } = await project.deliver("run", 8, fault, CONSUMER);
    expect([t.validation, c.validation]).toEqual(["warning", "passed"]);
  }
  project.product("", COLUMNS, { anomalies: "off" });
  expect(anomaliesIn((await project.deliver("run", 8, CENTS, CONSUMER)).c)).toEqual({ "anomaly:total": "failed" });
});

test("nor by a consumer of the stored release", async () => {
  const project = withTotals(new Daily(COLUMNS, { anomalies: "warn" }), { product: "t", release: "latest" });
  const both = { select: ["t", "c"] };
  await project.publishDays(7, both);
  for (let day = 8; day <= 12; day++)
    expect((await project.deliver("publish", day, CENTS, both)).c.validation).toBe("passed");
});

test("an upstream anomaly does not excuse what it cannot have caused", async () => {
  const project = new Daily(COLUMNS, { anomalies: "warn" });
  const own = (rows, fee) => `id,fee\n${Array.from({ length: rows }, (_, id) => `${id},${fee + id}\n`).join("")}`;
  project.product(
    own(50, 100),
    { id: "integer", fee: "integer", amount: { type: COLUMNS.amount, nullable: true } },
    {
      id: "c",
      recipe: [{ lookup: { from: "t", by: "id", columns: ["amount"], unmatched: "keep" } }],
    },
  );
  await project.publishDays(7, CONSUMER);
  project.write("c.csv", own(20, 10_000));
  const { t, c } = await project.deliver("run", 8, { ...CENTS, rows: 40 }, CONSUMER);
  expect(t.validation).toBe("warning");
  expect(anomaliesIn(c)).toEqual({ "anomaly:rows": "failed", "anomaly:fee": "failed" });
});

test("one acceptance serves the product, its consumers, a repeat of the date and later dates", async () => {
  const project = await withTotals(new Daily()).publishDays(7, CONSUMER);
  const accept = { accept: ["anomaly:amount"], reason: "now in cents" };
  const { t, c } = await project.deliver("publish", 8, CENTS, { ...CONSUMER, ...accept });
  expect([anomaliesIn(t), c.status, c.validation]).toEqual([{ "anomaly:amount": "warning" }, "published", "passed"]);
  for (const [day, fault] of [
    [8, { ...CENTS, rows: 99 }],
    [9, CENTS],
    [10, {}],
    [11, CENTS],
  ]) {
    const reports = Object.values(await project.deliver("publish", day, fault, CONSUMER));
    expect(reports.map(({ validation }) => validation)).toEqual(["passed", "passed"]);
  }
  const tenfold = await project.deliver("run", 12, { change: ({ amount }) => ({ amount: amount * 10 }) });
  expect(tenfold.t.status).toBe("blocked");
});
