// Gives rules the table `footer`: the rows that were left out at the end of an input's files.
import { literal } from "../../base/quote.js";
import { flowOf, markAllFailed, quoted } from "../../compile/flow.js";
import { FOOTER, footerMentions } from "../../graph/dependencies.js";
import type { FooterRow } from "../../ingest/load.js";
import { footerShape } from "../../project/footer-shape.js";
import type { DataInput } from "../../spec/definitions.js";
import { TEXT } from "../../types/engine-types.js";
import type { Build } from "./context.js";

/** A footer's cells need not line up with the columns. So if any column is `masked`, all of the footer is. */
export function addFooterTable(
  { product, engine, tables }: Build,
  input: DataInput,
  rows: readonly FooterRow[],
  masked: boolean,
): void {
  if (!footerMentions(product).some((found) => found.input === input)) return;
  const names = footerShape(product).columns.map(({ name }) => name);
  const tupleOf = (values: readonly string[]): string =>
    `(${names.map((_, index) => `cast(${values[index] ? literal(values[index]) : "null"} as varchar)`).join(", ")})`;
  const tuples = rows.map(({ line, fileName, cells }) =>
    tupleOf([line, fileName, ...cells.map((cell) => cell.trim())]),
  );
  const values = tuples.join(", ") || tupleOf([]);
  const sql = `select * from (values ${values}) as footer(${quoted(names)}) where ${rows.length > 0}`;
  const flow = flowOf(
    sql,
    names.map((name) => ({ name, masked })),
    [],
    engine.dialect,
  );
  const table = { ...flow, columns: flow.columns.map((column) => ({ ...column, type: TEXT })), rows: rows.length };
  // Rows that are written in a test have no footer, so the rules that read it are skipped.
  const { footer, skip_footer } = input.settings;
  tables.set(FOOTER, footer || skip_footer ? table : markAllFailed(table));
}
