// Measures a table in one query. Its columns are stacked into rows, because planning an aggregate for each column of a
// wide table takes ten times as long.
import { identifier } from "../base/quote.js";
import { from, ORIGIN, type StoredFlow } from "../compile/flow.js";
import type { ColumnStatistics, Statistics } from "../governance/statistics.js";
import { type ColumnType, isNumeric } from "../types/column-type.js";
import { columnTypeFor } from "../types/engine-types.js";
import type { Engine } from "./engine.js";
import { fieldsOf } from "./materialise.js";

/** A larger table is sampled, so that measuring stays a small part of a publication. */
const SAMPLE_CELLS = 30_000;
const SAMPLE_ROWS = { least: 200, most: 5_000 };

/** Hashing the rows of a wider table costs as much as all its other statistics. */
const DUPLICATES_UP_TO_COLUMNS = 50;

const AGGREGATES = {
  rows: "count(*)",
  numbers: "count(n)",
  distinctNumbers: "count(distinct n)",
  zeros: "count(case when n = 0 then 1 end)",
  negatives: "count(case when n < 0 then 1 end)",
  magnitude: "exp(avg(case when n <> 0 then ln(abs(n)) end))",
  texts: "count(t)",
  distinctTexts: "count(distinct t)",
  length: "avg(length(t))",
};

type Totals = Record<keyof typeof AGGREGATES, number>;

interface Measured {
  name: string;
  type: ColumnType;
  masked: boolean;
}

function rounded(value: number): number {
  return Number(value.toPrecision(4));
}

function statisticsOf({ type, masked }: Measured, totals: Totals): ColumnStatistics {
  const isText = type.kind === "string";
  const values = isText ? totals.texts : totals.numbers;
  const nulls = rounded(1 - values / totals.rows);
  if (!values) return { nulls };
  const zeros = rounded(totals.zeros / values);
  if (type.kind === "boolean") return masked ? { nulls } : { nulls, zeros };
  const counts = { nulls, distinct: isText ? totals.distinctTexts : totals.distinctNumbers };
  if (masked) return counts;
  if (isText) return { ...counts, mean_length: rounded(totals.length) };
  if (!isNumeric(type)) return counts;
  const magnitude = totals.magnitude ? Number(totals.magnitude.toPrecision(3)) : undefined;
  return { ...counts, zeros, negatives: rounded(totals.negatives / values), magnitude };
}

/** The same rows give the same sample, where the engine keeps a row's position. */
function sampleOf(flow: StoredFlow, share: number): string {
  if (share >= 1) return from(flow);
  const position = flow.hidden.includes(ORIGIN) ? [ORIGIN] : flow.order.map(({ column }) => column);
  return `(select * from ${from(flow)} where ${flow.dialect.isSampled(position, share)}) as data`;
}

/** `columns` are those to describe. */
export async function measure(
  engine: Engine,
  flow: StoredFlow,
  columns: readonly { name: string; masked: boolean }[],
): Promise<Statistics> {
  const { dialect, rows } = flow;
  if (!rows) return { rows, columns: {} };
  const fields = await fieldsOf(engine, flow);
  const types = new Map(fields.map(({ name, type }) => [name, type]));
  const measured = columns.map((column) => ({ ...column, type: columnTypeFor(types.get(column.name) ?? "") }));
  const texts = measured.filter(({ type }) => type.kind === "string");
  const numbers = measured.filter(({ type }) => type.kind !== "string");
  const mayRepeat = !flow.distinct.length && fields.length <= DUPLICATES_UP_TO_COLUMNS;
  const asNumber = ({ name, type }: Measured): string =>
    isNumeric(type) || type.kind === "boolean"
      ? identifier(name)
      : `case when ${identifier(name)} is not null then ${dialect.hashOfRow([identifier(name)])} end`;
  const rowHash = mayRepeat ? dialect.hashOfRow(fields.map(({ name }) => identifier(name))) : "null";
  const lists = {
    n: [...numbers.map(asNumber), rowHash].map((value) => `cast(${value} as double)`),
    t: [...texts.map(({ name }) => identifier(name)), "cast(null as varchar)"],
  };
  const wanted = Math.min(Math.max(SAMPLE_CELLS / fields.length, SAMPLE_ROWS.least), SAMPLE_ROWS.most);
  const stacked = dialect.stacked(sampleOf(flow, wanted / rows), lists, "k");
  const found = await engine.select(`select k, ${Object.values(AGGREGATES).join(", ")} from (${stacked}) group by k`);
  const totals: Totals[] = [];
  for (const [position, ...cells] of found)
    totals[Number(position) - 1] = Object.fromEntries(
      Object.keys(AGGREGATES).map((name, index) => [name, Number(cells[index])]),
    ) as Totals;

  const whole = totals[numbers.length];
  if (!whole) return { rows, columns: {} };
  const described = [numbers, texts].flatMap((group) =>
    group.map((column, index) => [column.name, statisticsOf(column, totals[index] as Totals)]),
  );
  // A sample shows a repeated row only if it has both copies.
  const duplicates = Math.min(1, (1 - whole.distinctNumbers / whole.rows) * (rows / whole.rows));
  return {
    rows,
    sampled: whole.rows < rows ? whole.rows : undefined,
    duplicates: mayRepeat ? rounded(duplicates) : undefined,
    columns: Object.fromEntries(described),
  };
}
