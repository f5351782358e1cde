// Checks the end of a file: no totals among its data, and no data in the footer that was left out.
import { literal } from "../base/quote.js";
import { convert } from "../compile/convert.js";
import { Layers } from "../compile/layers.js";
import type { TextStyle } from "../compile/text-style.js";
import type { Engine } from "../engines/engine.js";
import type { ReadingSpec } from "../spec/definitions.js";
import { TEXT } from "../types/engine-types.js";
import { filledCells, isBlankCell, padRow, type Row } from "./layout/rows.js";
import { UnreadableFile } from "./layout/scan.js";
import type { Ending, Tally } from "./layout/tally.js";
import { type Body, type Comparison, findTotals, hasTotalsLabel, mayHoldTotals } from "./totals.js";
import type { OpenFile } from "./unite.js";

/** Only the first rows of a long footer are checked. */
const FOOTER_ROWS_CHECKED = 20;

export interface EndingCheck {
  engine: Engine;
  settings: ReadingSpec;
  style: TextStyle;
  /** The input has classified columns, so no number of the file may be shown. */
  masked: boolean;
}

function bodyOf({ engine, style }: EndingCheck, { scan, targets }: OpenFile, table: string, sample: Row[]): Body {
  return { engine, style, table, sample, width: scan.fields.length, units: targets?.map((target) => target?.style) };
}

/** Whether the last row that was read as data holds the totals of the others. */
export async function endsInTotals(check: EndingCheck, open: OpenFile, { rows, ending }: Tally): Promise<boolean> {
  const { skip_footer, check_totals } = check.settings;
  if (!ending?.last || skip_footer === 0 || check_totals === false) return false;
  const { table, sample, last } = ending;
  if (!mayHoldTotals(last.cells, open.scan.fields.length)) return false;
  const body = bodyOf(check, open, `(from ${table} limit ${last.index})`, (await sample()).slice(0, rows - 1));
  if ((await findTotals(body, last.cells)).addsUp) return true;
  // Totals without a label are recognised only in a row of full width.
  return last.cells.length < body.width && (await findTotals(body, padRow(last.cells, body.width))).addsUp;
}

/**
 * A row could be data if it has the header's width, valid types, and no blank where the rows above always have a value.
 */
async function couldBeData(
  { engine, settings }: EndingCheck,
  open: OpenFile,
  row: Row,
  ending: Ending,
): Promise<boolean> {
  const width = open.scan.fields.length;
  const cells = settings.short_rows === "pad" ? padRow(row, width) : row;
  if (cells.length < width || filledCells(cells.slice(width)) || filledCells(cells) < Math.min(width, 2)) return false;
  const [layers, sample] = [new Layers(), await ending.sample()];
  const rejections = ["null"];
  for (const [index, target] of (open.targets ?? []).entries()) {
    const cell = cells[index] ?? "";
    if (!target) continue;
    if (!isBlankCell(cell))
      rejections.push(convert(literal(cell), TEXT, target.type, target.style, layers.chain()).rejected ?? "null");
    else if (!target.isNullable && !sample.some((above) => isBlankCell(above[index] ?? ""))) return false;
  }
  const [[fits] = []] = await engine.select(
    `select coalesce(${rejections.join(", ")}, null) is null from ${layers.over("(select 1)")}`,
  );
  return Boolean(fits);
}

function wrongTotal({ column, total, sum }: Comparison, row: number, masked: boolean): UnreadableFile {
  // Fifteen digits hide the noise of adding doubles.
  const numbers = masked ? "" : `: it says ${total}, and column ${column + 1} adds up to ${+sum.toPrecision(15)}`;
  return new UnreadableFile(
    `has a total that is not the sum of any column${numbers}`,
    "Rows may be missing: ask the producer for the file again. If that row is not meant to be their sum, add check_totals: false to the input.",
    row,
  );
}

/** Whether `footer` has matched the start of a row of data, as ^END does in ENDESA, with more data below it. */
async function matchesData(check: EndingCheck, open: OpenFile, ending: Ending, pattern: string): Promise<boolean> {
  const [first, second] = ending.footer.map(({ cells }) => cells);
  const isPartlyMatched = (cell: string): boolean =>
    (new RegExp(pattern).exec(cell.trim())?.[0] ?? cell.trim()) !== cell.trim();
  // In a single column of text, every note could be data.
  if (!first || !second || open.scan.fields.length < 2 || !first.some(isPartlyMatched)) return false;
  return (await couldBeData(check, open, first, ending)) && couldBeData(check, open, second, ending);
}

/** Throws if the footer's total is wrong, or if `skip_footer` has left out a row that could be data. */
export async function checkFooter(check: EndingCheck, open: OpenFile, { rows, ragged, ending }: Tally): Promise<void> {
  if (!ending?.footer.length) return;
  const { footer: pattern, check_totals } = check.settings;
  const body = bodyOf(check, open, ending.table, (await ending.sample()).slice(0, rows));
  // The values of ragged rows are in no sum.
  const comparesTotals = check_totals !== false && !ragged;
  let [failure, isBelowTotals]: [UnreadableFile | undefined, boolean] = [undefined, false];
  for (const [index, { row, cells }] of ending.footer.slice(0, FOOTER_ROWS_CHECKED).entries()) {
    const { addsUp, comparisons } = await findTotals(body, cells);
    if (addsUp) return;
    // Without a number in the row, the label may be a name that starts with Total.
    const isLabelled = hasTotalsLabel(cells) && cells.some((cell) => /\d/.test(cell));
    isBelowTotals ||= isLabelled;
    const last = comparisons.at(-1);
    const isRight =
      comparisons.every(({ total }) => total === rows) || (!isLabelled && comparisons.some(({ isSum }) => isSum));
    if (comparesTotals && last && !isRight && (isLabelled || index === 0))
      failure ??= wrongTotal(last, row, check.masked);
    if (!pattern && !isBelowTotals && (await couldBeData(check, open, cells, ending))) {
      throw new UnreadableFile(
        "has a row that could be data where skip_footer expects a footer",
        'If the file has no footer, it may be cut short. If that row is the footer, replace skip_footer by a pattern that matches it, such as footer: "^END".',
        row,
      );
    }
  }
  if (pattern && (await matchesData(check, open, ending, pattern))) {
    throw new UnreadableFile(
      "has rows that could be data where footer matches",
      "If the file has no footer, it may be cut short. If those rows are the footer, make the pattern match the whole of its first cell.",
      ending.footer[0]?.row,
    );
  }
  if (failure) throw failure;
}
