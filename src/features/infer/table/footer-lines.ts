// Judges whether one of a file's last rows is data, a total or a note.
import { assertPresent } from "../../../base/errors.js";
import { TOTALS_LABEL } from "../../../compile/hints.js";
import { SAMPLE_ROWS } from "../../../ingest/layout/header-row.js";
import { filledCells, isBlankCell, type Row } from "../../../ingest/layout/rows.js";
import { guessCellKind, isTyped, Sample } from "./cell-kind.js";
import type { Table } from "./find-table.js";
import { isSplitSentence } from "./titles.js";

export interface Line {
  origin: string;
  /** The row number, as a spreadsheet shows it. */
  row: number;
  cells: Row;
  isRagged: boolean;
}

/** `note or data` is part of the footer only if a line above it starts one. */
export type Verdict = "footer" | "note or data" | "total or data" | "data";

const NOTE_FORMS = [
  // Source: census
  /^\W*(sources?|(foot)?notes?( \d+)?|quelle|hinweis|stand|remarque)\s*:/iu,
  // Generated on 2 May
  /^(generated|exported|printed|erstellt|end of|copyright)\s/iu,
  // * Provisional figures
  /^([*#©†]+|\(c\))\s*[\p{L}\d]+\s/iu,
  // (12 rows)
  /^\(?\d+ (rows?|records?)\b/iu,
];

const HEADING = /^(foot)?notes?$|^sources?$|^legend$|:$/i;
const RULED_LINE = /^[-=_*`]{3,}$/;

/** The first cell of a record that ends a file, such as `TRAILER,2`. */
const TRAILER = /^(T|TRL|trailer|EOF|end|rows|records|(row|record) ?count):?$/i;

/** A footnote's number or letter, as in `1 Provisional`, `[a] Revised` or `(2) Estimate`. */
const FOOTNOTE = /^([[(]\w{1,6}( \d+)?[\])]|\d\d?[.):]?|[a-z][.)]|[¹²³])\s+\p{L}/u;

export function labelOf({ cells }: Line): string {
  return cells.find((cell) => !isBlankCell(cell))?.trim() ?? "";
}

function isNote(text: string): boolean {
  return NOTE_FORMS.some((form) => form.test(text));
}

function wordsIn(text: string): number {
  return text.split(/\s+/).filter((word) => /\p{L}/u.test(word)).length;
}

/** Whether no cell is unlike the other values of its column. */
function fits({ cells }: Line, sample: Sample): boolean {
  return !sample.compare(cells).unlike.length;
}

/** Whether the line is the first below a gap, in a table whose own rows have none between them. */
function followsGap(line: Line, above: readonly Line[], body: readonly Line[]): boolean {
  const [first, last] = [body[0], body.at(-1)];
  const hasGaps = first && last && above.indexOf(last) - above.indexOf(first) < last.row - first.row;
  const previous = above.at(-1);
  return !hasGaps && previous !== undefined && line.row > previous.row + 1;
}

/** Notes in a sheet may be typed into any cells: several rows of a few words, some of them below numbers or dates. */
function startsScatteredWords(lines: readonly Line[], sample: Sample): boolean {
  const isIndented = ({ cells }: Line): boolean => isBlankCell(cells[0] ?? "");
  const isStray = (line: Line): boolean => isIndented(line) && !fits(line, sample);
  return lines.length > 2 && lines.slice(0, 3).some(isIndented) && lines.some(isStray);
}

/** Whether the line is a note, or its label has more words than any row's first cell. */
function isWordy(line: Line, sample: Sample): boolean {
  const label = labelOf(line);
  return isNote(label) || sample.rows.every(([first = ""]) => wordsIn(first) < wordsIn(label));
}

function isFootnote(text: string, sample: Sample): boolean {
  return FOOTNOTE.test(text) && !sample.rows.some(([first = ""]) => FOOTNOTE.test(first));
}

function classifyTotal(line: Line, above: readonly Line[], sample: Sample): Verdict {
  const position = line.cells.findIndex((cell) => !isBlankCell(cell));
  if (line.isRagged || /^grand total$/i.test(labelOf(line))) return "footer";
  // If the label appears in earlier rows too, it is a subtotal or a category and may not be a footer.
  if (above.some(({ cells }) => cells[position] === line.cells[position])) return "total or data";
  return sample.compare(line.cells).unlike.includes(position) ? "footer" : "total or data";
}

/** Looks for evidence in a line that has no value of a typed column. It is the first of `rest`. */
function startsNotes(rest: readonly Line[], above: readonly Line[], full: readonly Line[], sample: Sample): boolean {
  const line = assertPresent(rest[0]);
  const { cells, isRagged } = line;
  const text = cells.join(" ").trim();
  const isOutOfPlace = !fits(line, sample);
  const body = full.filter((other) => fits(other, sample));
  const hasSparseRows = above.some((other) => other.row < (body.at(-1)?.row ?? 0) && !full.includes(other));
  if (hasSparseRows && !isOutOfPlace && wordsIn(text) < 4) return false;

  const isLong = wordsIn(text) > Math.max(3, ...sample.rows.map((row) => wordsIn(row.join(" ")) + 2));
  const isAlone = filledCells(cells) === 1 || (isRagged && isSplitSentence(cells, sample.rows.flat()));
  const isBelowGap = followsGap(line, above, body);
  const hasShapeOfRow = !isRagged && !isAlone && !sample.gaps(cells).length;
  if (hasShapeOfRow) return isLong && isBelowGap;

  if (isBelowGap && (isRagged || (isOutOfPlace && rest.length > 1))) return true;
  if (isBelowGap && rest.some((other) => isWordy(other, sample))) return true;
  if (!hasSparseRows && startsScatteredWords(rest, sample)) return true;
  const isStrayPhrase = isOutOfPlace && wordsIn(labelOf(line)) > 1;
  return isAlone && (HEADING.test(text) || isFootnote(text, sample) || isLong || isStrayPhrase);
}

export function classifyLine(lines: readonly Line[], index: number, { headers }: Table): Verdict {
  const [line, above] = [lines[index], lines.slice(0, index)];
  const isFull = ({ cells, isRagged }: Line): boolean => !isRagged && filledCells(cells) >= Math.min(2, headers.length);
  const full = above.filter((other) => isFull(other) && !TOTALS_LABEL.test(labelOf(other)));
  const sample = new Sample(full.slice(0, SAMPLE_ROWS).map(({ cells }) => cells));
  if (!line || !full.length) return "data";

  const { cells, isRagged } = line;
  const [label, text] = [labelOf(line), cells.join(" ").trim()];
  if (TOTALS_LABEL.test(label)) return classifyTotal(line, above, sample);
  const { alike, unlike } = sample.compare(cells);
  const isOutOfPlace = unlike.some((column) => guessCellKind(cells[column]) === "text");
  if (headers.length === 1) return isOutOfPlace ? (isNote(text) ? "footer" : "note or data") : "data";

  const isShort = isRagged && cells.length < headers.length && !sample.has(cells, 0);
  if (isShort && (isNote(text) || TRAILER.test(label) || RULED_LINE.test(text))) return "footer";

  // A footnote's number may be in a cell of its own.
  const isNumbered = /^\d\d?$/.test(label) && filledCells(cells) === 2 && wordsIn(text) > 1 && unlike.includes(1);
  if (alike.length > Number(isNumbered) || cells.filter(isTyped).length > 1) return "data";
  const isSparse = isRagged || filledCells(cells) === 1 || sample.gaps(cells).length * 2 > sample.used.length;
  if (!isSparse && !isOutOfPlace) return "data";
  return isNote(text) || startsNotes(lines.slice(index), above, full, sample) ? "footer" : "note or data";
}
