// Counts what each column of a table holds.
import { identifier } from "../../base/quote.js";
import { engineType, typeHolding } from "../../compile/engine-types.js";
import type { Flow, FlowColumn } from "../../compile/flow.js";
import { textOf } from "../../compile/render.js";
import type { Engine } from "../../engine/engine.js";
import { typeName } from "../../spec/column-type.js";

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

type Counts = [
  distinct: string,
  filled: string,
  min: string | null,
  max: string | null,
  value: string | null,
  times: string,
];

async function profileColumn(
  engine: Engine,
  sql: string,
  { name, rejected, masked }: FlowColumn,
  type: string,
  rows: number,
): Promise<ColumnProfile> {
  const held = typeHolding(type);
  const value = held.kind === "string" && engineType(held) !== type ? textOf(identifier(name), type) : identifier(name);
  const text = (of: string): string => textOf(of, held.kind === "string" ? engineType(held) : type);
  const found = await engine.select<Counts>(
    `with counted as materialized (select ${value} as v, count(*) as times from (${sql}) where ${value} is not null group by 1)
    select whole.*, ${text("v")}, times
    from (select count(*), sum(times), ${text("min(v)")}, ${text("max(v)")} from counted) as whole
    left join (from counted order by times desc, v limit ${MOST_FREQUENT}) on true order by times desc, v`,
  );
  const [distinct, filled, min = null, max = null] = found[0] ?? [];
  const [[invalid] = [0]] = rejected ? await engine.select(`select count(${rejected.text}) from (${sql})`) : [];
  const frequent = found.flatMap(([, , , , value, times]) => (value === null ? [] : { value, count: Number(times) }));
  return {
    name,
    type: typeName(held),
    masked,
    nulls: rows - Number(filled) - Number(invalid),
    invalid: Number(invalid),
    distinct: Number(distinct),
    ...(masked ? { min: null, max: null, frequent: [] } : { min, max, frequent }),
  };
}

export async function profileTable(engine: Engine, { sql, columns }: Flow, reveal = false): Promise<TableProfile> {
  const fields = await engine.describe(sql);
  const rows = Number((await engine.select(`select count(*) from (${sql})`))[0]?.[0]);
  const profiles: ColumnProfile[] = [];
  for (const [index, column] of columns.entries()) {
    const shown = { ...column, masked: column.masked && !reveal };
    profiles.push(await profileColumn(engine, sql, shown, fields[index]?.type ?? "", rows));
  }
  return { rows, columns: profiles };
}
