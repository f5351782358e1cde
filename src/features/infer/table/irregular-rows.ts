// Finds out why some rows do not fit the header: a setting reads them, or the error names the cause.
import { count, number } from "../../../base/words.js";
import { filledCells, isBlankRow, type Row } from "../../../ingest/layout/rows.js";
import { UnreadableFile } from "../../../ingest/layout/scan.js";
import type { FileInputSpec } from "../../../spec/schema/input.js";
import { guessCellKind, isTyped, isYear, Sample } from "./cell-kind.js";
import type { Table } from "./find-table.js";
import { severalTables } from "./titles.js";

export interface Irregularities {
  settings: Pick<FileInputSpec, "short_rows" | "repeated_header">;
  notes: string[];
  obstacle?: UnreadableFile;
}

/** A row that is not blank, with its neighbours that are not blank. */
interface Context {
  position: number;
  row: Row;
  before: Row;
  after: Row;
  followsBlank: boolean;
}

async function* inContext(batches: AsyncIterable<Row[]> | Row[][], above: number): AsyncGenerator<Context[]> {
  let position = 0;
  let held: Context | undefined;
  for await (const batch of batches) {
    const done: Context[] = [];
    for (const row of batch) {
      if (++position <= above || isBlankRow(row)) continue;
      if (held) done.push(Object.assign(held, { after: row }));
      held = {
        position,
        row,
        before: held?.row ?? [],
        after: [],
        followsBlank: !!held && held.position < position - 1,
      };
    }
    yield done;
  }
  if (held) yield [held];
}

/** Whether the row has only names, and the next row has values for them. */
function startsOtherTable({ row, before, after, followsBlank }: Context, { sample, width, isSheet }: Table): boolean {
  const hasOwnWidth = !isSheet && row.length !== width;
  const isApart = followsBlank || (before.length > 0 && filledCells(before) === 1 && width > 1);
  if (!(isApart || hasOwnWidth) || filledCells(row) < 2 || filledCells(after) < 2) return false;
  if ((!isSheet && after.length !== row.length) || row.some((cell) => isTyped(cell) && !isYear(cell))) return false;
  const { alike, unlike } = sample.compare(row);
  if (alike.length || unlike.some((index) => sample.has(row, index))) return false;
  const own = new Sample([after]).compare(row).unlike;
  if (own.length) return followsBlank || hasOwnWidth || own.length > 1;
  // Notes have no typed values either, but their cells are sentences.
  const isShort = (cell: string): boolean => cell.trim().split(/\s+/).length < 4 && !/^ |[.:]$/.test(cell);
  const isOtherShape =
    hasOwnWidth || unlike.length > 0 || !isBlankRow(row.slice(sample.kinds.findLastIndex(Boolean) + 1));
  return followsBlank && isOtherShape && !sample.compare(after).alike.length && [...row, ...after].every(isShort);
}

/** Whether the row and the next are one row with a line break in a value. */
function isBroken({ row, after }: Context, width: number): boolean {
  return after.length > 0 && row.length + after.length === width + 1;
}

function whyLong({ row }: Context, { width, delimiter }: Table, isEveryRow: boolean): [string, string] {
  if (isBlankRow(row.slice(width)) && row.length > width + 1)
    return ["", "Remove the delimiters at the end of that row."];
  const hasSplitNumber = delimiter === "," && /(^|,)[-\p{Sc}]*\d+,(\d\d?|\d{3}(\.\d+)?)(,|$)/u.test(row.join());
  if (isEveryRow && !hasSplitNumber)
    return [", as every row does", "Give the header a name for each column. R's write.table leaves out the first."];
  const value = hasSplitNumber && !/, \p{L}/u.test(row.join()) ? "a number such as 12,50 or 1,200" : "a value";
  const other = isEveryRow ? "give the header a name for each column" : "remove the extra cell";
  return ["", `If ${value} contains the delimiter, put quotes around it. Otherwise ${other}.`];
}

function otherDelimiter({ row }: Context, width: number): string | undefined {
  return [",", ";", "\t", "|"].find((mark) => row.length === 1 && row[0]?.split(mark).length === width);
}

function whyShort(context: Context, { width, sample }: Table): [string, string] {
  const other = otherDelimiter(context, width);
  if (other) return [`, and uses the delimiter ${JSON.stringify(other)}`, "Use one delimiter in the whole file."];
  if (isNote(context, sample))
    return [
      ", and looks like a heading or a note",
      "Remove it. Notes can only be above the header or below the last row.",
    ];
  if (!context.after.length)
    return [", and is the last row", "The file may be cut short: ask the producer for it again."];
  const ifBroken = isBroken(context, width)
    ? " If it continues in the next row, put quotes around the value with the line break."
    : "";
  return ["", `Add the missing cells, or the delimiters for empty ones.${ifBroken}`];
}

function isNote({ row }: Context, sample: Sample): boolean {
  const isOutOfPlace = sample.compare(row).unlike.length > 0;
  return row.length === 1 && guessCellKind(row[0]) === "text" && (isOutOfPlace || /\s.*\s|:|^#/.test(row[0] ?? ""));
}

/** Whether the cells fit their columns better once a missing cell is put back before the first that does not fit. */
function isShifted(row: Row, sample: Sample): boolean {
  const { alike, unlike } = sample.compare(row);
  return unlike.length > 0 && sample.compare(row.toSpliced(unlike[0] ?? 0, 0, "")).alike.length > alike.length;
}

/** Counts the rows that do not fit the header, and keeps the first of each sort. */
class Misfits {
  rows = 0;
  repeats = 0;
  /** Short rows that the next short row would complete. */
  splitRows = 0;
  readonly counts = { short: 0, long: 0 };
  short?: Context;
  long?: Context;
  /** A short row that lacks more than its last cells. */
  damaged?: Context;
  /** A producer that writes an empty last cell does not leave such cells off. */
  writesEmptyCells = false;

  constructor(private readonly table: Table) {}

  add(context: Context): void {
    const { row } = context;
    const { width, sample, headers } = this.table;
    this.rows++;
    if (row.length > width || !isBlankRow(row.slice(headers.length))) {
      this.long ??= context;
      this.counts.long++;
    } else if (row.length === width) this.writesEmptyCells ||= width === headers.length && row.at(-1) === "";
    else {
      this.short ??= context;
      this.counts.short++;
      const isSplit = isBroken(context, width) && context.after.length < width;
      this.splitRows += Number(isSplit);
      if (otherDelimiter(context, width) || isNote(context, sample) || isShifted(row, sample)) this.damaged ??= context;
    }
  }

  /** One short row, or one row that is split in two, is more likely damage than the producer's habit. */
  get canPad(): boolean {
    return this.counts.short - this.splitRows > 1 && !this.damaged && !this.writesEmptyCells;
  }

  get obstacle(): UnreadableFile | undefined {
    const { long, table, counts } = this;
    const first = long ?? (this.canPad ? undefined : (this.damaged ?? this.short));
    if (!first) return undefined;
    const [sign, remedy] = long ? whyLong(long, table, counts.long === this.rows) : whyShort(first, table);
    const cells = `${count(first.row.length, "cell")} where ${number(table.headers.length)} are expected`;
    return new UnreadableFile(`cannot be read whole: row ${first.position} has ${cells}${sign}`, remedy);
  }
}

function copiesMayBeData(row: number): UnreadableFile {
  return new UnreadableFile(
    `has the same cells in row ${row} as in its header, and in the row above`,
    "If these rows are data, add --no-header. Otherwise remove the copies.",
  );
}

/** `batches` start at the file's first row. `footer` is the row at which totals or notes start. */
export async function findIrregularities(
  batches: AsyncIterable<Row[]> | Row[][],
  table: Table,
  footer = Infinity,
): Promise<Irregularities> {
  const { start, above, headers, isSheet } = table;
  const misfits = new Misfits(table);
  const isAllText = table.sample.kinds.every((kind) => !kind || kind === "text");
  const canRepeat = above - start === 1 && headers.length > 1;
  for await (const batch of inContext(batches, above)) {
    for (const context of batch) {
      const { row, before, position } = context;
      const isRepeat = canRepeat && headers.every((header, index) => header === (row[index] ?? ""));
      // A title above a repeated header says how its rows differ from the others.
      if (isRepeat ? filledCells(before) === 1 : startsOtherTable(context, table))
        return { settings: {}, notes: [], obstacle: severalTables(start + 1, position) };
      if (isRepeat && isAllText && (!before.length || before.join() === row.join()))
        return { settings: {}, notes: [], obstacle: copiesMayBeData(position) };
      if (position >= footer) continue;
      if (isRepeat) misfits.repeats++;
      else if (!isSheet) misfits.add(context);
    }
  }
  const { repeats, canPad, counts, short, obstacle } = misfits;
  const found: Irregularities = { settings: {}, notes: [], obstacle };
  if (repeats) {
    found.settings.repeated_header = "skip";
    found.notes.push(`repeated_header leaves out ${count(repeats, "copy", "copies")} of the header among the rows.`);
  }
  if (canPad) {
    found.settings.short_rows = "pad";
    const which = `${number(counts.short)} rows have fewer cells than the header, starting with row ${short?.position}`;
    found.notes.push(`${which}. short_rows reads their last columns as null. Check that no other cell is missing.`);
  }
  return found;
}
