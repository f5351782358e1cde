// Counts what each column of a table holds.
import { present } from "../../base/errors.js";
import { identifier } from "../../base/quote.js";
import { typeHolding } from "../../compile/engine-types.js";
import type { Flow } from "../../compile/flow.js";
import { textOf } from "../../compile/render.js";
import type { Engine } from "../../engine/engine.js";
import { typeName } from "../../spec/column-type.js";
import { stacked } from "../inference/stacked.js";

export interface ColumnProfile {
  name: string;
  type: string;
  /** It is classified, so it has no range and no frequent values. */
  masked: boolean;
  nulls: number;
  /** Values that do not fit the type. They count under nothing else. */
  invalid: number;
  distinct: number;
  /** As exact text. */
  min: string | null;
  max: string | null;
  /** The most frequent first; equally frequent ones in their own order. */
  frequent: { value: string; count: number }[];
}

export interface TableProfile {
  rows: number;
  columns: ColumnProfile[];
}

const MOST_FREQUENT = 5;

type Held = Pick<ColumnProfile, "distinct" | "min" | "max" | "frequent"> & { filled: number };
type Found = [col: number, distinct: string, filled: string, min: string, max: string, frequent: [string, string][]];

const NOTHING = { min: null, max: null, frequent: [] };

/** For columns of one engine type. One that has only nulls is left out. */
async function heldBy(
  engine: Engine,
  sql: string,
  type: string,
  columns: [number, string][],
): Promise<[number, Held][]> {
  const counted = `select col, cell, count(*) as times from ${stacked(sql, columns)} where cell is not null group by all`;
  const top = `min({rank: -times, cell: cell}, ${MOST_FREQUENT})`;
  const found = await engine.select<Found>(
    `select col, count(*), sum(times), ${textOf("min(cell)", type)}, ${textOf("max(cell)", type)},
      [[${textOf("entry.cell", type)}, cast(-entry.rank as varchar)] for entry in ${top}]
    from (${counted}) group by col`,
  );
  return found.map(([col, distinct, filled, min, max, entries]) => {
    const frequent = entries.map(([value, times]) => ({ value, count: Number(times) }));
    return [col, { distinct: Number(distinct), filled: Number(filled), min, max, frequent }];
  });
}

export async function profileTable(engine: Engine, { sql, columns }: Flow, reveal = false): Promise<TableProfile> {
  const types = (await engine.describe(sql)).slice(0, columns.length).map(({ type }) => type);
  const rejections = columns.map(({ rejected }) => (rejected ? `count(${rejected.text})` : "0"));
  const [[rows, ...rejected] = []] = await engine.select(`select count(*), ${rejections.join(", ")} from (${sql})`);
  const held = new Map<number, Held>();
  for (const type of new Set(types)) {
    const alike = columns.flatMap(({ name }, index): [number, string][] =>
      types[index] === type ? [[index, identifier(name)]] : [],
    );
    for (const [index, found] of await heldBy(engine, sql, type, alike)) held.set(index, found);
  }
  const profiles = columns.map((column, index) => {
    const { filled, distinct, ...values } = held.get(index) ?? { filled: 0, distinct: 0, ...NOTHING };
    const [masked, invalid] = [column.masked && !reveal, Number(rejected[index])];
    const type = typeName(typeHolding(present(types[index])));
    const nulls = Number(rows) - filled - invalid;
    return { name: column.name, type, masked, nulls, invalid, distinct, ...(masked ? NOTHING : values) };
  });
  return { rows: Number(rows), columns: profiles };
}
