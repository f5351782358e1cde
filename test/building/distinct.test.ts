import { expect, onTestFinished, test } from "vitest";
import { DuckDbEngine } from "../../src/engines/duckdb/engine.js";

const ROWS = 300_000;
const KEYS = {
  sorted: "pos * 3",
  descending: "-pos",
  dense: `pos * 7 % ${ROWS}`,
  sparse: `pos * 7 % ${ROWS} * 1000003`,
};
// The ends of the table, of the engine's vectors and of its row groups.
const EDGES = [1, 2047, 2048, 122_880, 245_760, ROWS - 1];

test.each([1, 2, 122_880, ROWS - 2])("a null does not hide a repeated key in sorted rows: %i", async (row) => {
  const engine = await DuckDbEngine.open({ timezone: "UTC" });
  onTestFinished(() => engine.close());
  const id = `case range when ${row} then null when ${row + 1} then ${row - 1} else range end`;
  const { name } = await engine.materialise(`select ${id} as id from range(${ROWS})`);
  expect(await engine.isDistinct(`from ${name}`, ["id"], ROWS)).toBe(false);
});

test.each(Object.entries(KEYS))("one repeated key is found wherever it is: %s", async (_, key) => {
  const engine = await DuckDbEngine.open({ timezone: "UTC" });
  onTestFinished(() => engine.close());
  const isDistinctWith = async (row, copied) => {
    const positions = `select if(range = ${row}, ${copied}, range) as pos from range(${ROWS})`;
    const { name } = await engine.materialise(`select ${key} as id from (${positions})`);
    return engine.isDistinct(`from ${name}`, ["id"], ROWS);
  };
  expect(await isDistinctWith(0, 0)).toBe(true);
  for (const row of EDGES)
    expect([row, await isDistinctWith(row, row - 1), await isDistinctWith(row, 0)]).toEqual([row, false, false]);
});
