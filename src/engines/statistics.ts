// Measures a table from a sample of its rows. Fetching a sample takes a quarter of the time that the engine needs just to
// set up the aggregates, and every engine gives the same figures.
import { identifier } from "../base/quote.js";
import { findNamed } from "../base/words.js";
import { from, ORIGIN, type StoredFlow } from "../compile/flow.js";
import type { ColumnStatistics, Statistics } from "../governance/statistics.js";
import { type ColumnType, isNumeric } from "../types/column-type.js";
import { columnTypeFor, TEXT } from "../types/engine-types.js";
import type { Cell, Engine } from "./engine.js";
import { fieldsOf } from "./materialise.js";

/** Only the start of a text is measured, so that a sample of long texts fits in memory. */
const LONGEST_TEXT = 256;

/** It grows with the table and shrinks with its width, so that measuring stays a small part of a publication. */
function sampleSize(rows: number, columns: number): number {
  return Math.min(5000, Math.max(100, Math.min(1000, 10_000 / columns), rows / 200));
}

/** What tells the rows apart. An integer key is quickest, because it is stored and need not be computed. */
function identityOf(flow: StoredFlow): string[] {
  const isInteger = (name: string): boolean => findNamed(flow.columns, name)?.type === "BIGINT";
  const key = flow.distinct.find((names) => names.length === 1 && names.every(isInteger));
  if (key) return key.map(identifier);
  return flow.hidden.includes(ORIGIN) ? [ORIGIN] : flow.order.map(({ column }) => column);
}

/** The same rows give the same sample, where the engine keeps a row's position. */
function sampleOf(flow: StoredFlow, share: number): string {
  return share >= 1 ? from(flow) : `${from(flow)} where ${flow.dialect.isSampled(identityOf(flow), share)}`;
}

function rounded(value: number, digits = 4): number {
  return Number(value.toPrecision(digits));
}

/** Built-in methods do the looping, because V8 would take longer to optimise a loop than to run it. */
function numberStatistics(cells: readonly Cell[]): Omit<ColumnStatistics, "nulls"> {
  const values = cells.map(Number);
  const others = values.filter((value) => value !== 0);
  const [zeros, negatives] = [values.length - others.length, others.filter((value) => value < 0).length];
  const logarithms = others
    .map(Math.abs)
    .map(Math.log)
    .reduce((sum, value) => sum + value, 0);
  return {
    zeros: rounded(zeros / values.length),
    negatives: rounded(negatives / values.length),
    magnitude: zeros < values.length ? rounded(Math.exp(logarithms / (values.length - zeros)), 3) : undefined,
  };
}

function statisticsOf(cells: readonly Cell[], type: ColumnType, masked: boolean): ColumnStatistics {
  const values = cells.filter((cell) => cell !== null);
  const nulls = rounded(1 - values.length / cells.length);
  if (!values.length) return { nulls };
  if (type.kind === "boolean") return masked ? { nulls } : { nulls, zeros: numberStatistics(values).zeros };
  const counts = { nulls, distinct: new Set(values).size };
  if (masked) return counts;
  if (type.kind === "string") return { ...counts, mean_length: rounded(values.join("").length / values.length) };
  return isNumeric(type) ? { ...counts, ...numberStatistics(values) } : counts;
}

/** `columns` are those to describe. */
export async function measure(
  engine: Engine,
  flow: StoredFlow,
  columns: readonly { name: string; masked: boolean }[],
): Promise<Statistics> {
  const { rows } = flow;
  const masks = new Map(columns.map(({ name, masked }) => [name, masked]));
  const mayRepeat = !flow.distinct.length;
  const fields = (await fieldsOf(engine, flow)).filter(({ name }) => mayRepeat || masks.has(name));
  if (!rows || !fields.length) return { rows, columns: {} };
  const values = fields.map(({ name, type }) =>
    type === TEXT ? `substr(${identifier(name)}, 1, ${LONGEST_TEXT})` : identifier(name),
  );
  const sample = await engine.selectSample(values, sampleOf(flow, sampleSize(rows, fields.length) / rows));
  if (!sample.length) return { rows, columns: {} };
  const described = fields.flatMap(({ name, type }, index) => {
    const masked = masks.get(name);
    const cells = sample.map((row) => row[index] ?? null);
    return masked === undefined ? [] : [[name, statisticsOf(cells, columnTypeFor(type), masked)]];
  });
  const statistics: Statistics = { rows, columns: Object.fromEntries(described) };
  if (sample.length < rows) statistics.sampled = sample.length;
  if (mayRepeat) {
    const repeats = sample.length - new Set(sample.map((row) => JSON.stringify(row))).size;
    // A sample shows a repeated row only if it has both copies.
    statistics.duplicates = rounded(Math.min(1, (repeats * rows) / sample.length ** 2));
  }
  return statistics;
}
