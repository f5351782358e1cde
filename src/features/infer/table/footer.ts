// Finds totals and notes below the data. Dropping a data row is the worse mistake, so a footer needs evidence.

import { LIMITS } from "../../../base/limits.js";
import { escapeRegExp } from "../../../base/quote.js";
import { count } from "../../../base/words.js";
import { namesOf, ORIGIN, type StoredFlow } from "../../../compile/flow.js";
import { NULL_MARKERS, TOTALS_LABEL } from "../../../compile/hints.js";
import type { Engine } from "../../../engines/engine.js";
import type { Origins } from "../../../engines/origins.js";
import { matchFooter } from "../../../ingest/layout/footer.js";
import { SAMPLE_ROWS } from "../../../ingest/layout/header-row.js";
import type { Row } from "../../../ingest/layout/rows.js";
import { findTotals, type Totals } from "../../../ingest/totals.js";
import type { FileInputSpec } from "../../../spec/schema/input.js";
import { TEXT } from "../../../types/engine-types.js";
import type { Table } from "./find-table.js";
import { classifyLine, type Line, labelOf } from "./footer-lines.js";

/** A file whose columns have been read as text. */
export interface TextRows {
  engine: Engine;
  flow: StoredFlow;
  origins: Origins;
  /** A query for the origin and the `line` of each row that does not fit the header. */
  ragged?: string;
}

export interface Footer {
  settings: Pick<FileInputSpec, "footer" | "skip_footer" | "check_totals">;
  /** Its rows that are not blank. */
  lines: Line[];
  notes: string[];
}

async function lastLines({ engine, origins, flow, ragged }: TextRows, delimiter: string): Promise<Line[]> {
  const last = (query: string): string => `(from (${query}) order by ${ORIGIN} desc limit ${LIMITS.footerRows})`;
  const lines = `select ${ORIGIN}, line from ${last(ragged ?? `select 0 as ${ORIGIN}, '' as line limit 0`)}`;
  const ending = `from ${last(`from ${last(flow.sql)} union all by name ${lines}`)}`;
  const { row, from } = await origins.locate(engine, ending, ending);
  const texts = namesOf(flow).map((name) => `coalesce(cast(data.${name} as ${TEXT}), '')`);
  const found = await engine.select<[string, string, string | null, ...Row]>(
    `select data.${ORIGIN}, ${row}, data.line, ${texts.join(", ")} from ${from} order by 1`,
  );
  return found.map(([origin, at, line, ...cells]) => ({
    origin,
    row: Number(at),
    cells: line?.split(delimiter) ?? cells,
    isRagged: line !== null,
  }));
}

/** Checks the line as a totals row, in the same way as the loader will. */
function totalsOf({ engine, flow }: TextRows, { headers }: Table, line: Line, above: Line[]): Promise<Totals> {
  const table = `(from (${flow.sql}) where ${ORIGIN} < ${line.origin})`;
  const sample = above.flatMap(({ cells, isRagged }) => (isRagged ? [] : [cells])).slice(0, SAMPLE_ROWS);
  const style = { cells: true, zone: "UTC", nulls: NULL_MARKERS };
  return findTotals({ engine, table, sample, style, width: headers.length }, line.cells);
}

/** Builds a pattern from the line's first words, if it matches no other line. Its digits may vary between files. */
function patternFor(first: Line, lines: Line[], delimiter: string): string | undefined {
  const label = labelOf(first);
  const word = (TOTALS_LABEL.exec(label) ?? /^\P{L}*\p{L}+/u.exec(label))?.[0];
  if (!word) return undefined;
  const start = `^${first.cells[0]?.trim() ? "" : "\\W*"}${escapeRegExp(word).replace(/\d+/g, "\\d+")}`;
  const endings = [/\w$/.test(word) ? "\\b" : "", `(${escapeRegExp(delimiter).replace("\t", "\\t")}|$)`, ":"];
  const [rows, index] = [lines.map(({ cells }) => cells), lines.indexOf(first)];
  const isExact = (pattern: string): boolean =>
    matchFooter(rows.slice(0, index), pattern, delimiter) === -1 && matchFooter(rows, pattern, delimiter) === index;
  return endings.map((ending) => start + ending).find(isExact);
}

/** The footer starts at the highest line that has evidence, with no data below it. */
async function readEnding(
  source: TextRows,
  table: Table,
  lines: Line[],
  knownStart: number,
): Promise<{ start: number; totals: Totals[]; kept?: Line }> {
  const totals: Totals[] = [];
  let [start, kept]: [number, Line | undefined] = [lines.length, undefined];
  for (const [index, line] of [...lines.entries()].reverse()) {
    const above = lines.slice(0, index);
    const found = await totalsOf(source, table, line, above);
    const verdict = found.addsUp || line.row >= knownStart ? "footer" : classifyLine(lines, index, table);
    if (verdict === "data") break;
    if (verdict === "footer") [start, kept] = [index, undefined];
    else kept = line;
    totals[index] = found;
    if (verdict === "total or data") break;
  }
  return { start, totals: totals.slice(start), kept };
}

/** `knownStart` is a row that an earlier reading showed to be the footer's. No note quotes a row: it may be personal. */
export async function findFooter(source: TextRows, table: Table, knownStart = Infinity): Promise<Footer> {
  const all = await lastLines(source, table.delimiter);
  const { start, totals, kept } = await readEnding(source, table, all, knownStart);
  const [lines, lastRow] = [all.slice(start), all.at(-1)?.row ?? 0];
  const advice = "If it is a total or a note, set footer to a pattern that matches it.";
  const notes =
    kept && !kept.isRagged ? [`Row ${kept.row} is kept, but differs from the rows above it. ${advice}`] : [];
  const [first] = lines;
  if (!first) return { settings: {}, lines, notes };
  const rows = lastRow - first.row + 1;
  const footer = patternFor(first, all, table.delimiter);
  const settings: Footer["settings"] = footer ? { footer } : { skip_footer: rows };
  const what = `leaves out ${count(rows, "row")} of totals or notes, from row ${first.row}.`;
  notes.unshift(
    footer
      ? `footer ${what} Later files must have such a row.`
      : `skip_footer ${what} Later files must end with the same number of such rows.`,
  );
  const isWrong = totals.some(({ comparisons }) => comparisons.length) && !totals.some(({ addsUp }) => addsUp);
  if (isWrong)
    notes.push("The total is not the sum of any column, so check_totals is off. Check that no rows are missing.");
  return { settings: isWrong ? { ...settings, check_totals: false } : settings, lines, notes };
}
