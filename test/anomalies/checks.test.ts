import { expect, test } from "vitest";
import { checkNamed } from "../support/sandbox.js";
import { anomaliesIn, CENTS, COLUMNS, Daily, dateOf, delivery } from "./support.js";

test("a delivery is compared with earlier dates once there are seven", async () => {
  const project = await new Daily().publishDays(6);
  expect(checkNamed((await project.deliver("run", 7, CENTS)).t, "anomaly:amount")).toBeUndefined();
  await project.deliver("publish", 7);
  const { t } = await project.deliver("publish", 8, CENTS);
  expect([t.status, anomaliesIn(t)]).toEqual(["blocked", { "anomaly:amount": "failed" }]);
  expect(checkNamed(t, "anomaly:amount")).toMatchObject({
    message: expect.stringMatching(/of 5,7\d0; the usual range is 2\d\.\d to 14\d\. .* 100 times the usual: cents\?$/),
    remedy: expect.stringContaining("--accept anomaly:amount --reason"),
  });
  expect((await project.deliver("publish", 8)).t.validation).toBe("passed");
});

test("each accident is named by one check, with its likely cause", async () => {
  const project = await new Daily(COLUMNS, { key: "id" }).publishDays(8);
  const accidents = [
    [{ rows: 40 }, "rows", "failed", "has 40 rows; the usual range is 84 to 127. That is 39% of the usual"],
    [{ rows: 75 }, "rows", "warning", "is part of the delivery missing?"],
    [{ rows: 200 }, "rows", "failed", "was it sent twice?"],
    [{ change: () => ({ amount: 0 }) }, "amount", "failed", "is zero or false in 100% of its values"],
    [{ change: ({ amount }) => ({ amount: -amount }) }, "amount", "failed", "Is the sign reversed?"],
    [{ change: ({ amount }) => ({ amount: amount / 100 }) }, "amount", "failed", "about 1/100 of the usual"],
    [{ change: ({ amount }) => ({ amount: amount * 3 }) }, "amount", "warning", "about 3 times the usual"],
    [{ change: ({ index }) => (index % 5 < 2 ? { region: "" } : {}) }, "region", "failed", "is empty in 40%"],
    [{ change: () => ({ region: "r1" }) }, "region", "failed", "has 1 distinct value"],
    [{ change: ({ region }) => ({ region: region.repeat(9) }) }, "region", "failed", "a mean length of 22.5"],
  ];
  for (const [fault, name, status, words] of accidents) {
    const { t } = await project.deliver("run", 9, fault);
    expect(anomaliesIn(t), words).toEqual({ [`anomaly:${name}`]: status });
    expect(checkNamed(t, `anomaly:${name}`).message).toContain(words);
  }
  const jump = await project.deliver("run", 9, { change: ({ id }) => ({ id: id * 1e6 }) });
  expect(jump.t.validation).toBe("passed");
});

test("a column's setting overrides its product's, which overrides the project's", async () => {
  const project = await new Daily().publishDays(7);
  const cases = [
    ["warn", undefined, undefined, { "anomaly:rows": "warning", "anomaly:amount": "warning" }],
    ["off", undefined, undefined, {}],
    ["off", "warn", "block", { "anomaly:rows": "warning", "anomaly:amount": "failed" }],
    ["block", "off", "warn", { "anomaly:amount": "warning" }],
    ["block", undefined, "off", { "anomaly:rows": "failed" }],
  ];
  for (const [ofProject, anomalies, ofColumn, expected] of cases) {
    project.write("dataraft.yaml", `anomalies: ${ofProject}\n`);
    project.product("", { ...COLUMNS, amount: { type: COLUMNS.amount, anomalies: ofColumn } }, { anomalies });
    expect(anomaliesIn((await project.deliver("run", 8, { ...CENTS, rows: 40 })).t)).toEqual(expected);
  }
  project.product("", COLUMNS, { anomalies: "off" });
  await project.deliver("publish", 8);
  expect(project.manifest("t", 8).statistics).toBeUndefined();
});

test("the history is the standing release of each earlier date that can be read", async () => {
  const project = await new Daily(COLUMNS, { anomalies: "warn" }).publishDays(8);
  const isChecked = async (day) => Boolean(checkNamed((await project.deliver("run", day)).t, "anomaly:rows"));
  expect([await isChecked(7), await isChecked(8)]).toEqual([false, true]);
  for (let day = 9; day <= 13; day++) await project.deliver("publish", day, CENTS);
  expect((await project.deliver("run", 14, CENTS)).t.validation).toBe("passed");
  await project.call("rollback", "t", { to: "v000008" });
  expect((await project.deliver("run", 14, CENTS)).t.validation).toBe("warning");

  project.write("releases/t/v000002/manifest.json", "{");
  expect(await isChecked(14)).toBe(true);
  project.edit("releases/t/v000003/manifest.json", '"statistics"', '"other"');
  expect(await isChecked(14)).toBe(false);
});

test("an empty delivery that the contract allows only warns", async () => {
  const project = await new Daily(COLUMNS, { contract: { allow_empty: true } }).publishDays(8);
  const { t } = await project.deliver("publish", 9, { rows: 0 });
  expect([t.status, anomaliesIn(t)]).toEqual(["published", { "anomaly:rows": "warning" }]);
  expect((await project.deliver("publish", 10)).t.validation).toBe("passed");
});

test("a classified column keeps only counts, also upstream of the product that classifies it", async () => {
  const secret = { ...COLUMNS, amount: { type: COLUMNS.amount, classification: "pii" } };
  const project = new Daily({ ...COLUMNS, region: { ...COLUMNS.region, classification: "pii" } });
  project.spec("Product", "c", { source: { product: "t" }, contract: { columns: secret } });
  await project.deliver("publish", 1, {}, { select: ["c"] });
  const { statistics, upstream } = project.manifest("c", 1);
  for (const { columns } of [statistics, upstream[0].statistics])
    expect([columns.amount, columns.region]).toEqual([
      { nulls: 0, distinct: 17 },
      { nulls: 0, distinct: 20 },
    ]);
});

test("product tests and profiles do not run the checks", async () => {
  const project = await new Daily().publishDays(7);
  project.write("t.csv", delivery(8, CENTS));
  for (const publish of [false, true]) {
    const expected = { status: publish ? "published" : "completed" };
    project.spec("Test", `cents_${publish}`, { product: "t", business_date: dateOf(8), publish, expect: expected });
  }
  await project.cli("test");
  expect((await project.cli(`profile t --business-date ${dateOf(8)}`)).said).not.toContain("anomaly");
  await project.cli(`run --business-date ${dateOf(8)}`, { code: 1 });
});
