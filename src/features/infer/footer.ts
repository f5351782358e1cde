// Finds totals and notes below the data. Dropping a data row is the worse mistake, so a footer needs evidence.

import { escapeRegExp } from "../../base/quote.js";
import { count } from "../../base/words.js";
import { namesOf, ORIGIN, type StoredFlow } from "../../compile/flow.js";
import { NULL_MARKERS, TOTALS_LABEL } from "../../compile/hints.js";
import type { Engine } from "../../engines/engine.js";
import type { Origins } from "../../engines/origins.js";
import { matchFooter } from "../../ingest/layout/footer.js";
import { SAMPLE_ROWS } from "../../ingest/layout/header-row.js";
import { findTotals, type Totals } from "../../ingest/totals.js";
import type { FileInputSpec } from "../../spec/schema/input.js";
import { TEXT } from "../../types/engine-types.js";
import { type Cells, guessCellKind, guessColumnKind } from "./cell-kind.js";
import type { HeaderGuess } from "./header.js";

/** A file whose columns have been read as text. */
interface Source {
  engine: Engine;
  flow: StoredFlow;
  head: HeaderGuess;
}

export interface Footer {
  settings: Pick<FileInputSpec, "footer" | "skip_footer" | "check_totals">;
  /** The origin of the footer's first row. */
  origin?: string;
  notes: string[];
}

interface Line {
  origin: string;
  /** The row number, as a spreadsheet shows it. */
  row: number;
  /** A row that does not fit the header has its whole text in the first cell. */
  cells: Cells;
  isRagged: boolean;
}

const SAMPLED_LINES = 40;
const NOTE =
  /^(\W*(sources?|notes?|quelle|hinweis|stand|remarque)\s*:|(generated|exported|printed|erstellt|end of)\s|[*#©]+\s*\p{L}+\s|\(?\d+ (rows?|records?)\b)/iu;

async function lastLines(engine: Engine, origins: Origins, flow: StoredFlow, ragged?: string): Promise<Line[]> {
  const names = namesOf(flow);
  const last = (query: string): string => `(from (${query}) order by ${ORIGIN} desc limit ${SAMPLED_LINES})`;
  const lines = `select ${ORIGIN}, line as c0, true as ragged from ${last(ragged ?? `select 0 as ${ORIGIN}, '' as line limit 0`)}`;
  const ending = `from ${last(flow.sql)} union all by name ${lines}`;
  const { row, from } = await origins.locate(engine, ending, ending);
  const cells = names.map((name) => `cast(data.${name} as ${TEXT})`);
  const found = await engine.select<[string, string, boolean | null, ...Cells]>(
    `select data.${ORIGIN}, ${row}, ragged, ${cells.join(", ")} from ${from} order by 1`,
  );
  return found.map(([origin, at, isRagged, ...cells]) => ({ origin, row: Number(at), cells, isRagged: !!isRagged }));
}

function textsOf({ cells, isRagged }: Line): string[] {
  return isRagged ? [cells[0] ?? ""] : cells.map((cell) => cell ?? "");
}

/** Checks the line as a totals row, in the same way as the loader will. */
function totalsOf({ engine, flow, head }: Source, line: Line, above: Line[]): Promise<Totals> {
  const table = `(from (${flow.sql}) where ${ORIGIN} < ${line.origin})`;
  const sample = head.rows.slice(0, Math.min(SAMPLE_ROWS, above.length)).map((row) => row.map((cell) => cell ?? ""));
  const style = { cells: true, zone: "UTC", nulls: NULL_MARKERS };
  const cells = line.isRagged ? (line.cells[0] ?? "").split(head.delimiter) : textsOf(line);
  return findTotals({ engine, table, sample, style, width: line.cells.length }, cells);
}

/** `uncertain` means that the line is labelled as a total, but there is no other evidence. */
function classifyLine(line: Line, before: Line[], addsUp: boolean): "footer" | "uncertain" | "data" {
  if (addsUp) return "footer";
  const { cells, isRagged } = line;
  const position = cells.findIndex(Boolean);
  const label = cells[position]?.replace(/^"/, "") ?? "";
  const isFull = (other: Line): boolean => !other.isRagged && other.cells.filter(Boolean).length > 1;
  const data = before.filter((other) => cells.length === 1 || isFull(other)).map((other) => other.cells);
  const body = data.filter((row) => !TOTALS_LABEL.test(row.find(Boolean) ?? ""));
  if (!body.length) return "data";
  const isOutOfPlace = guessCellKind(label) === "text" && /number|date/.test(guessColumnKind(body, position) ?? "");
  if (TOTALS_LABEL.test(label)) {
    if (isRagged) return "footer";
    // If the label appears in earlier rows too, it is a subtotal or a category and may not be a footer.
    if (data.some((row) => row[position] === cells[position])) return "uncertain";
    return isOutOfPlace ? "footer" : "uncertain";
  }
  if (cells.length === 1) return NOTE.test(label) && isOutOfPlace ? "footer" : "data";
  if (position > 0 || isFull(line)) return "data";
  // A ragged row may be a truncated data row, so it counts as a note only if it starts like a sentence.
  const isProse = /^[^,;\t|]*\p{L}[^,;\t|]* [^,;\t|]/u.test(label);
  const followsGap = line.row > (before.findLast(isFull)?.row ?? 0) + before.length - before.findLastIndex(isFull);
  const isAlone = !isRagged || !/[;\t|]|,\S/.test(label);
  return NOTE.test(label) || (isProse && isAlone && (isOutOfPlace || followsGap)) ? "footer" : "data";
}

/** Builds a pattern from the line's first word, if it matches no other line. Its digits may vary between files. */
function patternFor(first: Line, lines: Line[], delimiter: string): string | undefined {
  const position = first.cells.findIndex(Boolean);
  const label = first.cells[position] ?? "";
  const word = (TOTALS_LABEL.exec(label) ?? /^\P{L}*\p{L}+/u.exec(label))?.[0];
  if (!word) return undefined;
  const start = escapeRegExp(word).replace(/\d+/g, "\\d+");
  const pattern = `^${position ? "\\W*" : ""}${start}${/\w$/.test(word) ? "\\b" : ""}`;
  const [rows, index] = [lines.map(textsOf), lines.indexOf(first)];
  const matchesData = matchFooter(rows.slice(0, index), pattern, delimiter) !== -1;
  return !matchesData && matchFooter(rows, pattern, delimiter) === index ? pattern : undefined;
}

function quote({ cells }: Line): string {
  const text = cells.filter(Boolean).join(" ").replace(/\s+/g, " ");
  return `"${text.length > 40 ? `${text.slice(0, 39)}…` : text}"`;
}

/** `ragged` is a query for the origin and the `line` of each row that does not fit the header. */
export async function findFooter(source: Source, origins: Origins, ragged?: string): Promise<Footer> {
  const lines = await lastLines(source.engine, origins, source.flow, ragged);
  const lastRow = lines.at(-1)?.row ?? 0;
  const notes: string[] = [];
  const totals: Totals[] = [];
  let first: Line | undefined;
  for (const [index, line] of [...lines.entries()].reverse()) {
    const above = lines.slice(0, index);
    const found = await totalsOf(source, line, above);
    const verdict = classifyLine(line, above, found.addsUp);
    if (verdict === "uncertain")
      notes.push(
        `Row ${line.row}, ${quote(line)}, is kept. If it is a total, set skip_footer: ${lastRow - line.row + 1}.`,
      );
    if (verdict !== "footer") break;
    first = line;
    totals.push(found);
  }
  if (!first) return { settings: {}, notes };
  const rows = lastRow - first.row + 1;
  const footer = patternFor(first, lines, source.head.delimiter);
  const settings: Footer["settings"] = footer ? { footer } : { skip_footer: rows };
  const what = `leaves out ${count(rows, "row")} of totals or notes, from row ${first.row}: ${quote(first)}.`;
  notes.unshift(
    footer
      ? `footer ${what} Later files must have such a row.`
      : `skip_footer ${what} Later files must end with the same number of such rows.`,
  );
  const isWrong = totals.some(({ comparisons }) => comparisons.length) && !totals.some(({ addsUp }) => addsUp);
  if (isWrong)
    notes.push("The total is not the sum of any column, so check_totals is off. Check that no rows are missing.");
  return {
    settings: isWrong ? { ...settings, check_totals: false } : settings,
    origin: first.origin,
    notes,
  };
}
