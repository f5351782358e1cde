// What a value rests on, in terms of the columns that a product reads.
import { byName, findNamed } from "../base/words.js";

export interface ColumnRef {
  product: string;
  column: string;
  /** Given for a column of one of the product's files, and not of its output. */
  input?: string;
}

export interface Trace {
  /** The value is computed from these. */
  values: ColumnRef[];
  /** These only decide which rows meet, stay or are grouped. */
  steering: ColumnRef[];
  /** There may be more, or fewer: the SQL does not tell. */
  unknown: boolean;
}

export interface TracedTable {
  columns: { name: string; trace: Trace }[];
  /** For each table behind it whose columns the specs do not list: the trace of any further name. */
  others: ((name: string) => Trace)[];
  /** What decides which rows it has. */
  rows: Trace;
}

export const NOTHING: Trace = { values: [], steering: [], unknown: false };
export const UNKNOWN: Trace = { ...NOTHING, unknown: true };

export function keyOf({ product, column, input }: ColumnRef): string {
  return `${product}\0${input ?? ""}\0${column.toLowerCase()}`;
}

function unique(refs: ColumnRef[]): ColumnRef[] {
  return refs.length < 2 ? refs : [...new Map(refs.map((ref) => [keyOf(ref), ref])).values()];
}

export function combined(traces: readonly Trace[]): Trace {
  return {
    values: unique(traces.flatMap(({ values }) => values)),
    steering: unique(traces.flatMap(({ steering }) => steering)),
    unknown: traces.some(({ unknown }) => unknown),
  };
}

/** Doubt about what steers a value is no doubt about where it comes from. */
export function steering(...traces: Trace[]): Trace {
  return { ...NOTHING, steering: unique(traces.flatMap((trace) => [...trace.values, ...trace.steering])) };
}

/** Where several files might hold a name that no spec lists, it may come from any of them. */
export function unlisted(others: TracedTable["others"], name: string): Trace | undefined {
  return others.length
    ? combined([...others.map((traceOf) => traceOf(name)), others.length > 1 ? UNKNOWN : NOTHING])
    : undefined;
}

export function traceIn(table: TracedTable, name: string): Trace | undefined {
  return findNamed(table.columns, name)?.trace ?? unlisted(table.others, name);
}

/** A table of which all that is known is what it was made from. */
export function opaque(tables: readonly TracedTable[], more: Trace = NOTHING): TracedTable {
  const trace = combined([UNKNOWN, more, ...tables.flatMap(({ columns }) => columns.map((column) => column.trace))]);
  return { columns: [], others: [() => trace], rows: combined(tables.map(({ rows }) => rows)) };
}

/** One table under another, matched by name. */
export function unitedByName(tables: readonly TracedTable[]): TracedTable {
  const names = [...byName(tables.flatMap(({ columns }) => columns)).values()];
  const inAll = (name: string): Trace => combined(tables.flatMap((table) => traceIn(table, name) ?? []));
  const isOpen = tables.some(({ others }) => others.length);
  return {
    columns: names.map(({ name }) => ({ name, trace: inAll(name) })),
    others: isOpen ? [inAll] : [],
    rows: combined(tables.map(({ rows }) => rows)),
  };
}

/** A table whose columns each rest on themselves. */
export function startingTable(
  names: readonly string[],
  isOpen: boolean,
  owner: Omit<ColumnRef, "column">,
): TracedTable {
  const traceOf = (column: string): Trace => ({ ...NOTHING, values: [{ ...owner, column }] });
  return {
    columns: names.map((name) => ({ name, trace: traceOf(name) })),
    others: isOpen ? [traceOf] : [],
    rows: NOTHING,
  };
}
