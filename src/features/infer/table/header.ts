// Finds the header among the first rows of a file that has no spec. A row that may be data is never taken for a title.
import { TOTALS_LABEL } from "../../../compile/hints.js";
import { SAMPLE_ROWS } from "../../../ingest/layout/header-row.js";
import { snakeCase } from "../../../ingest/layout/headers.js";
import { joinHeader } from "../../../ingest/layout/joined-header.js";
import { filledCells, filledInColumn, isBlankCell, isBlankRow, type Row } from "../../../ingest/layout/rows.js";
import { UnreadableFile } from "../../../ingest/layout/scan.js";
import { guessCellKind, isTyped, isYear, Sample } from "./cell-kind.js";
import { findTableAbove, isComment, looksLikeTitle, severalTables } from "./titles.js";

export interface Header {
  /** The index of the header's first row. The rows before it are titles. */
  start: number;
  /** How many rows it has: 0 if the file has no header. */
  height: number;
}

const MAX_HEADER_ROWS = 3;
const UNIT =
  /^\s*([([].*[)\]]|[%°\p{Sc}].{0,3}|[kcmµ]?[gmlsWV]h?|\w{1,3}\/\w{1,3}|[Uu]nits?|EUR|USD|GBP|CHF|years|days)\s*$/u;

/** The rows that follow `index`, without notes and totals, up to where another table may start. */
export function sampleBelow(rows: readonly Row[], index: number): Sample {
  const cells = rows.some((row) => filledCells(row) > 1) ? 2 : 1;
  const body: Row[] = [];
  for (const row of rows.slice(index + 1)) {
    if (body.length === SAMPLE_ROWS || (body.length > 1 && isBlankRow(row))) break;
    const isTotal = TOTALS_LABEL.test(row.find((cell) => !isBlankCell(cell)) ?? "");
    if (filledCells(row) >= cells && !isTotal && !isComment(row) && row.join() !== rows[index]?.join()) body.push(row);
  }
  return new Sample(body);
}

/** `,0,1,2` and `year,1,2,3,4,5,6` number their columns, but `Ann,1,2,3` may be data. */
function numbersItsColumns(row: Row, below: Sample): boolean {
  const [first = "", ...rest] = row;
  const from = Number(rest[0]);
  const isCertain = isBlankCell(first) ? rest.length > 1 : rest.length > 5 && !isTyped(first) && !below.has(row, 0);
  return isCertain && from <= 1 && rest.every((cell, index) => cell === String(from + index));
}

/** In a table of text, a code such as `A-17` above `A-18`, or a value that recurs, shows that a row is data. */
function sharesText(row: Row, { rows }: Sample): boolean {
  const shape = (text: string): string => text.replace(/\d/g, "9");
  return row.some((cell, index) => {
    const below = filledInColumn(rows, index);
    const isCode = /\d/.test(cell) && below.every((other) => shape(other) === shape(cell));
    return below.length > 1 && (isCode || below.filter((other) => other === cell).length > 1);
  });
}

function isData(row: Row, below: Sample): boolean {
  if (numbersItsColumns(row, below)) return false;
  if (!below.rows.length) return row.some((cell) => isTyped(cell) && !isYear(cell));
  const { alike, unlike } = below.compare(row);
  if (!unlike.length) return alike.length > 0 || sharesText(row, below);
  return unlike[0] !== 0 && alike.length >= unlike.length * 4;
}

/** Whether the row has names above a typed column, and nothing that could be a value of one. */
function hasNames(row: Row, below: Sample): boolean {
  const { alike, unlike } = below.compare(row);
  return unlike.length > 0 && (!alike.length || numbersItsColumns(row, below));
}

/** Whether the row has a cell in each used column. A data frame's export has no name above its first. */
function spans(row: Row, below: Sample): boolean {
  const gaps = below.gaps(row);
  return filledCells(row) > 1 ? gaps.every((index) => !index) : below.used.length === 2 && gaps.join() === "0";
}

function isCertainHeader(rows: readonly Row[], index: number): boolean {
  const row = rows[index] ?? [];
  if (filledCells(row) < 2 || row.some((cell) => guessCellKind(cell) === "email")) return false;
  const below = sampleBelow(rows, index);
  return spans(row, below) && hasNames(row, below);
}

/** Whether these names alone do not tell the used columns apart. */
function isIncomplete(names: Row, below: Sample): boolean {
  const words = names.map(snakeCase).filter(Boolean);
  return new Set(words).size < words.length || below.gaps(names).length > 0;
}

/** Whether the row has only units, such as `(kg)` or `$`, and none of them is a value of its column. */
function holdsUnits(row: Row, below: Sample): boolean {
  const filled = [...row.keys()].filter((index) => !isBlankCell(row[index] ?? "") && row[index] !== "-");
  const isUnit = (index: number): boolean => UNIT.test(row[index] ?? "") && !below.has(row, index);
  return filled.every(isUnit) && filled.some((index) => (below.kinds[index] ?? "text") !== "text");
}

function areSuccessiveYears(cells: readonly (string | undefined)[]): boolean {
  return cells.every(
    (cell, index) => isYear(cell) && (!index || Math.abs(Number(cell) - Number(cells[index - 1])) === 1),
  );
}

function previous(rows: readonly Row[], index: number): number {
  return rows.slice(0, index).findLastIndex((row) => !isBlankRow(row));
}

/** Extends a header upwards from its last row, over the rows that label its columns. */
function endingAt(rows: readonly Row[], last: number): Header {
  const below = sampleBelow(rows, last);
  let start = last;
  for (; last - start + 1 < MAX_HEADER_ROWS; start--) {
    const [upper = [], names] = [rows[start - 1], joinHeader(rows.slice(start, last + 1))];
    if (upper.length !== names.length || isBlankRow(upper.slice(1)) || looksLikeTitle(upper, names)) break;
    const isGroups = isBlankCell(upper[0] ?? "") && filledCells(upper) > 1;
    const isNeeded = isIncomplete(names, below) || (start === last && holdsUnits(names, below));
    if (!isGroups && !isNeeded) break;
  }
  return { start, height: last - start + 1 };
}

/** The header may have too few names to span the table, and so may the first rows of data. */
function aboveData(rows: readonly Row[], firstData: number): Header {
  const index = previous(rows, firstData);
  const [row = [], below] = [rows[index], sampleBelow(rows, index)];
  const isAsWide = row.length === rows[firstData]?.length;
  if (index >= 0 && isAsWide && !looksLikeTitle(row) && isData(row, below)) return aboveData(rows, index);
  const namesHalf = index >= 0 && below.gaps(row).length * 2 <= below.used.length;
  const hasEnoughNames = filledCells(row) > 1 ? isAsWide || namesHalf : isAsWide && namesHalf && hasNames(row, below);
  return hasEnoughNames && !isData(row, below) ? endingAt(rows, index) : { start: firstData, height: 0 };
}

/** Whether the row after `index` is a header too. If it is, the row at `index` is a title or the header's first row. */
function isFollowedByHeader(rows: readonly Row[], index: number, next: number, isGiven: boolean): boolean {
  const [upper = [], lower = [], below] = [rows[index], rows[next], sampleBelow(rows, next)];
  const hasWidth = (row: Row): boolean => row.length === lower.length;
  const isTitle = !isGiven && looksLikeTitle(upper, lower);
  const isWider = !hasWidth(upper) && below.rows.every(hasWidth) && !isBlankRow(upper.slice(lower.length));
  if (filledCells(lower) > 1 && isTitle && isWider && !isData(lower, below)) return true;
  const { unlike } = below.compare(lower);
  const names = unlike.map((column) => lower[column]);
  const isNamed = hasNames(lower, below) && !unlike.some((column) => below.has(lower, column));
  const areWords = names.every((name) => guessCellKind(name) === "text");
  const completes = areWords ? isIncomplete(upper, below) || below.gaps(lower).includes(0) : areSuccessiveYears(names);
  const areUnits = names.every((name = "") => UNIT.test(name));
  const isLowerRow = holdsUnits(lower, below) || (isNamed && unlike.length > 1 && (completes || areUnits));
  if (isLowerRow && endingAt(rows, next).start <= index) return true;
  if (!isNamed || isGiven || names.some((name) => guessCellKind(name) === "email")) return false;
  if (isTitle || isWider || (next > index + 1 && !isBlankRow(rows[next + 1] ?? []))) return true;
  if (unlike.length < 2 || !(areWords || completes)) return false;
  // The same word in every column, such as `unknown`, is a value.
  if (new Set(names).size === 1 || !spans(lower, below)) return false;
  throw new UnreadableFile(
    `has two rows that could be its header, ${index + 1} and ${next + 1}`,
    `If row ${next + 1} is the header, add --skip ${next}. If it is data, add --skip ${index}.`,
  );
}

/** `index` is the first row that spans the table. With `isGiven`, the user says that it is not a title. */
function headerAround(rows: readonly Row[], index: number, isGiven = false): Header {
  const [row = [], below] = [rows[index], sampleBelow(rows, index)];
  const next = rows.findIndex((other, at) => at > index && !isBlankRow(other));
  if (next !== -1 && isFollowedByHeader(rows, index, next, isGiven))
    return endingAt(rows, next).start <= index || isGiven ? endingAt(rows, next) : headerAround(rows, next);
  if (isData(row, below)) return aboveData(rows, index);
  // Without typed columns, the row may be data below a header that lacks a name.
  const upper = rows[index - 1] ?? [];
  const namesLast = !below.gaps(upper).includes(below.used.at(-1) ?? 0) && below.gaps(upper).length * 2 < row.length;
  const isHeaderAbove = filledCells(upper) > 1 && namesLast && !looksLikeTitle(upper, row) && !hasNames(row, below);
  return endingAt(rows, isHeaderAbove && (upper.length === row.length || !below.rows.length) ? index - 1 : index);
}

/** In one column, only a blank row tells a title from the header. */
function inOneColumn(rows: readonly Row[], first: number): Header {
  const firstValue = rows.findIndex((row) => row.some(isTyped));
  const hasTitle =
    firstValue > first + 2 && isBlankRow(rows[firstValue - 2] ?? []) && !isBlankRow(rows[firstValue - 1] ?? []);
  const start =
    hasTitle && hasNames(rows[firstValue - 1] ?? [], sampleBelow(rows, firstValue - 1)) ? firstValue - 1 : first;
  return { start, height: isData(rows[start] ?? [], sampleBelow(rows, start)) ? 0 : 1 };
}

/** In one column of text with a few remarks beside it, the first row with a remark is not the header. */
function isListWithRemarks(rows: readonly Row[], spanning: number): boolean {
  const [row = [], above] = [rows[spanning], rows.slice(Math.max(0, spanning - 2), spanning)];
  const isItem = (other: Row): boolean => filledCells(other) === 1 && other.length === row.length;
  const below = sampleBelow(rows, spanning);
  if (above.length < 2 || !above.every(isItem) || hasNames(row, below) || isData(row, below)) return false;
  return rows.filter(isItem).length > rows.filter((other) => filledCells(other) > 1).length;
}

/** With `isGiven`, the table starts at the first row that is not blank. */
export function findHeader(rows: readonly Row[], isGiven = false): Header {
  const first = rows.findIndex((row) => !isBlankRow(row));
  if (first === -1)
    throw new UnreadableFile(
      "is empty: it has no header",
      isGiven ? "Lower --skip." : "Choose a file with at least one row.",
    );
  if (isGiven) return headerAround(rows, first, true);
  const spanning = rows.findIndex((row, index) => !isBlankRow(row) && spans(row, sampleBelow(rows, index)));
  if (spanning === -1 || isListWithRemarks(rows, spanning)) return inOneColumn(rows, first);
  // Titles such as `Author,Ann` can be so many that they look like a table.
  const isApart = (at: number): boolean =>
    filledCells(rows[at] ?? []) > (rows[spanning]?.findLastIndex((cell) => !isBlankCell(cell)) ?? 0) + 1 ||
    (isBlankRow(rows[at - 1] ?? []) && !isBlankRow(rows[at + 1] ?? [])) ||
    rows.slice(spanning, at).every((row) => filledCells(row) < 2 || looksLikeTitle(row, rows[at]));
  const later = rows.findIndex((_, at) => at > spanning && isApart(at) && isCertainHeader(rows, at));
  const header = headerAround(rows, later !== -1 && findTableAbove(rows, later) === -1 ? later : spanning);
  const other = findTableAbove(rows, header.start);
  if (other !== -1) throw severalTables(other + 1, header.start + 1);
  return header;
}
