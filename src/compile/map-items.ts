import { RESERVED_PREFIX } from "../spec/names.js";
import type { DefineValue } from "./layers.js";

/**
 * Maps each item of a list. A lambda cannot name its values, so they are the fields of a struct that passes through
 * several lambdas. `level` must differ from that of any call around this one.
 */
export function mapItems(list: string, level: number, map: (item: string, define: DefineValue) => string): string {
  const row = `${RESERVED_PREFIX}item${level}`;
  const values = [{ sql: row, layer: 0, uses: [] as number[] }];
  const usedBy = (sql: string): number[] =>
    [...sql.matchAll(new RegExp(`${row}\\.v(\\d+)`, "g"))].map(([, index]) => Number(index));
  const layerAfter = (uses: number[]): number => 1 + Math.max(0, ...uses.map((index) => values[index]?.layer ?? 0));
  const result = map(`${row}.v0`, (sql) => {
    const uses = usedBy(sql);
    return `${row}.v${values.push({ sql, layer: layerAfter(uses), uses }) - 1}`;
  });
  // Each lambda copies its struct, so it passes on only the values that a later one uses.
  const bodies = [result];
  let needed = usedBy(result);
  for (let layer = layerAfter(needed) - 1; layer >= 0; layer--) {
    const kept = values.flatMap((value, index) => {
      if (!needed.includes(index)) return [];
      return { ...(value.layer === layer ? value : { sql: `${row}.v${index}`, uses: [index] }), index };
    });
    bodies.unshift(`{${kept.map(({ sql, index }) => `v${index}: ${sql}`).join(", ")}}`);
    needed = kept.flatMap(({ uses }) => uses);
  }
  return bodies.reduce((items, body) => `list_transform(${items}, lambda ${row}: ${body})`, list);
}
