// The arguments and the result of every format's writer.
import { identifier } from "../base/quote.js";
import type { Field, LocalEngine } from "../engines/engine.js";
import type { FileTargetSpec } from "../spec/schema/product.js";

export interface WriteRequest {
  engine: LocalEngine;
  /** Selects the rows. It may have extra columns for `order`. */
  query: string;
  fields: readonly Field[];
  /** An `order by` clause, or empty. */
  order: string;
  settings: Omit<FileTargetSpec, "file">;
  scratchFile(extension: string): string;
  signal?: AbortSignal;
}

export interface Written {
  /** In the scratch folder. */
  path: string;
  rows: number;
  /** Cells that got a leading apostrophe, so that a spreadsheet does not run them. */
  escaped: number;
}

/** Options that write a query's one column as it is, a line for each row. */
export const RAW_LINES = "format csv, header false, quote '', escape '', delimiter e'\\x01'";

/** The request's rows, with `render` applied to each column. */
export function rendered(
  { query, fields, order }: WriteRequest,
  render: (value: string, type: string, name: string) => string,
): string {
  const values = fields.map(
    ({ name, type }) => `${render(`data.${identifier(name)}`, type, name)} as ${identifier(name)}`,
  );
  return `select ${values.join(", ")} from (${query}) as data${order}`;
}

/** Counts the rows that meet the condition, by field. Fields without such rows are left out. */
export async function countsOf(
  { engine, query }: WriteRequest,
  fields: readonly Field[],
  condition: (value: string, type: string) => string,
): Promise<Map<string, number>> {
  const counts = fields.map(({ name, type }) => `count_if(${condition(identifier(name), type)})`);
  const [found = []] = counts.length ? await engine.select(`select ${counts.join(", ")} from (${query})`) : [];
  return new Map(fields.flatMap(({ name }, index) => (Number(found[index]) ? [[name, Number(found[index])]] : [])));
}
