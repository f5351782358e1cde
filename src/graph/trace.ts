// A trace says which of a product's input columns a value depends on.
import { byName, findNamed } from "../base/words.js";

export interface ColumnRef {
  product: string;
  column: string;
  /** Set for a column of one of the product's inputs. Absent for a column of its output. */
  input?: string;
}

export interface Trace {
  /** The value is computed from these. */
  values: ColumnRef[];
  /** Indirect lineage: these only decide which rows are joined, kept or grouped. */
  steering: ColumnRef[];
  /** The exact sources cannot be determined from the SQL, so there may be more or fewer. */
  unknown: boolean;
}

export interface TracedTable {
  columns: { name: string; trace: Trace }[];
  /** One function for each source table with unlisted columns. It gives the trace of an unlisted name. */
  others: ((name: string) => Trace)[];
  /** The columns that decide which rows the table has. */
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

/** Makes these sources indirect. `unknown` is dropped, because it describes only the direct sources of a value. */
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

/** A table whose columns are unknown. Any of them may come from any column of `tables`. */
export function opaque(tables: readonly TracedTable[], more: Trace = NOTHING): TracedTable {
  const trace = combined([UNKNOWN, more, ...tables.flatMap(({ columns }) => columns.map((column) => column.trace))]);
  return { columns: [], others: [() => trace], rows: combined(tables.map(({ rows }) => rows)) };
}

/** The union of the tables, with columns matched by name. */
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

/** A source table, in which each column is its own source. */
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
