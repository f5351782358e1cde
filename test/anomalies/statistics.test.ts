import { expect, test } from "vitest";
import { nullable, Sandbox } from "../support/sandbox.js";

async function statisticsOf(data, columns, fields) {
  const project = new Sandbox().product(data, columns, fields);
  expect((await project.publish()).status).toBe("published");
  return JSON.parse(project.read("releases/t/v000001/manifest.json")).statistics;
}

test("each type has its own statistics", async () => {
  const data = `n,constructor,"a ""b",day,none\n-10,é,true,2026-01-01,\n1000,abc,false,,\n0,,false,2026-01-02,\n0,,false,2026-01-02,\n`;
  const types = { n: "number", constructor: "string", 'a "b': "boolean", day: "date", none: "time" };
  const columns = Object.fromEntries(Object.entries(types).map(([name, type]) => [name, nullable(type)]));
  expect(await statisticsOf(data, columns)).toEqual({
    rows: 4,
    duplicates: 0.25,
    columns: {
      n: { nulls: 0, distinct: 3, zeros: 0.5, negatives: 0.25, magnitude: 100 },
      constructor: { nulls: 0.5, distinct: 2, mean_length: 2 },
      'a "b': { nulls: 0, zeros: 0.75 },
      day: { nulls: 0.25, distinct: 2 },
      none: { nulls: 1 },
    },
  });
});

test("a large table is sampled evenly, and always in the same way", async () => {
  const rows = Array.from({ length: 30_000 }, (_, index) => `${index},${index < 12_000 ? "" : "x"}\n`).join("");
  const measure = () => statisticsOf(`n,text\n${rows}${rows}`, { n: "integer", text: nullable("string") });
  const statistics = await measure();
  expect(statistics).toMatchObject({
    rows: 60_000,
    sampled: expect.closeTo(1000, -2.5),
    columns: { text: { nulls: expect.closeTo(0.4, 1) } },
  });
  expect(statistics.duplicates).toBeGreaterThan(0.2);
  expect(await measure()).toEqual(statistics);
});

test("with an integer key, the sample is even and does not depend on the rows' order", async () => {
  const rows = Array.from({ length: 60_000 }, (_, index) => `${index * 1024},${index % 5 < 2 ? "" : index}\n`);
  const measure = (lines) =>
    statisticsOf(`id,n\n${lines.join("")}`, { id: "integer", n: nullable("integer") }, { key: "id" });
  const statistics = await measure(rows);
  expect(statistics).toMatchObject({
    sampled: expect.closeTo(1000, -2.5),
    columns: { n: { nulls: expect.closeTo(0.4, 1) } },
  });
  expect(await measure(rows.toReversed())).toEqual(statistics);
});
