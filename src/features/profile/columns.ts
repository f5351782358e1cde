// Computes statistics for each column of a table.
import { assertPresent } from "../../base/errors.js";
import { identifier } from "../../base/quote.js";
import type { Flow } from "../../compile/flow.js";
import { textOf } from "../../compile/render.js";
import { unpivot } from "../../compile/unpivot.js";
import type { Engine } from "../../engines/engine.js";
import { typeName } from "../../types/column-type.js";
import { columnTypeFor } from "../../types/engine-types.js";

export interface ColumnProfile {
  name: string;
  type: string;
  /** True for a classified column, which shows no range and no frequent values. */
  masked: boolean;
  nulls: number;
  /** The number of values that do not fit the type. No other count includes them. */
  invalid: number;
  distinct: number;
  /** As exact text. */
  min: string | null;
  max: string | null;
  /** The most frequent first. Ties are ordered by value. */
  frequent: { value: string; count: number }[];
}

export interface TableProfile {
  rows: number;
  columns: ColumnProfile[];
}

const FREQUENT_VALUE_COUNT = 5;

type ColumnStats = Pick<ColumnProfile, "distinct" | "min" | "max" | "frequent"> & { filled: number };
type StatsRow = [col: number, distinct: string, filled: string, min: string, max: string, frequent: [string, string][]];

const NO_VALUES = { min: null, max: null, frequent: [] };

/** Computes statistics for columns of one engine type. A column that has only nulls is left out. */
async function statsOfColumns(
  engine: Engine,
  sql: string,
  type: string,
  columns: [number, string][],
): Promise<[number, ColumnStats][]> {
  const counted = `select col, cell, count(*) as times from ${unpivot(sql, columns)} where cell is not null group by all`;
  const top = `min({rank: -times, cell: cell}, ${FREQUENT_VALUE_COUNT})`;
  const found = await engine.select<StatsRow>(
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
  const stats = new Map<number, ColumnStats>();
  for (const type of new Set(types)) {
    const sameType = columns.flatMap(({ name }, index): [number, string][] =>
      types[index] === type ? [[index, identifier(name)]] : [],
    );
    for (const [index, found] of await statsOfColumns(engine, sql, type, sameType)) stats.set(index, found);
  }
  const profiles = columns.map((column, index) => {
    const { filled, distinct, ...values } = stats.get(index) ?? { filled: 0, distinct: 0, ...NO_VALUES };
    const [masked, invalid] = [column.masked && !reveal, Number(rejected[index])];
    const type = typeName(columnTypeFor(assertPresent(types[index])));
    const nulls = Number(rows) - filled - invalid;
    return { name: column.name, type, masked, nulls, invalid, distinct, ...(masked ? NO_VALUES : values) };
  });
  return { rows: Number(rows), columns: profiles };
}
