import { expect, test } from "vitest";
import { nullable, Sandbox } from "../support/sandbox.js";
import { Lakehouse } from "./support.js";

async function statisticsIn(project) {
  expect((await project.publish()).status).toBe("published");
  return JSON.parse(project.read("releases/t/v000001/manifest.json")).statistics;
}

test("both engines give the same statistics", async () => {
  const types = ["string", "integer", "decimal(8,2)", "number", "boolean", "date", "time", "timestamp"];
  const columns = Object.fromEntries(types.map((type, index) => [`c${index}`, nullable(type)]));
  const repeated = "é😀,-5,0.00,1e300,false,2026-01-02,10:00:00,2026-01-02T10:00:00Z\n";
  const data = `${Object.keys(columns)}\n${repeated}${repeated}abc,0,12.50,-0.5,true,,11:30:00,\n,7,,,,2026-01-03,,\n`;
  const local = await statisticsIn(new Sandbox().product(data, columns));
  expect(local).toMatchObject({ duplicates: 0.25, columns: { c2: { magnitude: 12.5 } } });
  expect(await statisticsIn(new Lakehouse().product(data, columns))).toEqual(local);
});

test("a large table is sampled in the cluster", async () => {
  const project = new Lakehouse();
  const source = await project.table("big", "select nullif(n % 2, 0) as odd from unnest(sequence(1, 10000)) as t(n)");
  project.spec("Product", "t", { source, contract: { columns: { odd: nullable("integer") } } });
  expect(await statisticsIn(project)).toMatchObject({
    rows: 10_000,
    sampled: expect.closeTo(1000, -3),
    columns: { odd: { nulls: expect.closeTo(0.5, 0.5), distinct: 1 } },
  });
});
