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
