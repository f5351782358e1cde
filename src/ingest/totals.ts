// Detects a totals row, for the reader and for init. If it were read as data, every sum would double.
import { literal } from "../base/quote.js";
import { convert, isBlank } from "../compile/convert.js";
import { TOTALS_LABEL } from "../compile/hints.js";
import { Layers } from "../compile/layers.js";
import { withoutSignAndUnit } from "../compile/spelled-number.js";
import type { TextStyle } from "../compile/text-style.js";
import type { Engine } from "../engines/engine.js";
import { TEXT } from "../types/engine-types.js";
import { filledInColumn, isBlankCell, type Row } from "./layout/rows.js";

/** The maximum number of pairs of a number and a column that are compared. */
const MAX_COMPARISONS = 30;

/** A string column may write its numbers in a notation that the input does not declare. */
const OTHER_NOTATIONS: Partial<TextStyle>[] = [
  { thousands: "," },
  { decimal: ",", thousands: "." },
  ...[" ", "'"].flatMap((thousands) => [{ thousands }, { decimal: ",", thousands }]),
];

/** The data rows above a possible totals row. */
export interface Body {
  engine: Engine;
  /** A table of texts, in the columns c0, c1, ... */
  table: string;
  width: number;
  /** Some of the table's rows. */
  sample: readonly Row[];
  style: TextStyle;
  /** For each column, the currency or percent sign that its numbers may have. */
  units?: readonly (Pick<TextStyle, "currency" | "percent"> | undefined)[];
}

/** One number of the totals row, compared with the sum of a column. */
export interface Comparison {
  column: number;
  total: number;
  sum: number;
  isSum: boolean;
  /** How many of the column's values are not zero. */
  terms: number;
}

export interface Totals {
  addsUp: boolean;
  /** Empty where the row has no number over a column of numbers. */
  comparisons: Comparison[];
}

function isNumber({ units = [] }: Body, cell: string): boolean {
  const bare = units.reduce<string>((text, unit) => withoutSignAndUnit(text, unit), withoutSignAndUnit(cell));
  return /^[\s+-]*[.,]?\d[\s\d.,'’_eE+-]*$/.test(bare) && !/\d-\d/.test(cell);
}

export function hasTotalsLabel(cells: Row): boolean {
  return labelOf(cells) !== -1;
}

/** Totals without a label are recognised by their blank cells. */
export function mayHoldTotals(cells: Row, width: number): boolean {
  return hasTotalsLabel(cells) || cells.length < width || cells.some(isBlankCell);
}

function labelOf(cells: Row): number {
  return cells.findIndex((cell) => TOTALS_LABEL.test(cell.trim()));
}

/** A spreadsheet adds doubles, and shows the sum rounded to the decimals that it writes. */
function equalsSum(cell: string, total: number, sum: number): boolean {
  const decimals = /[.,](\d+)\D*$/.exec(cell)?.[1]?.length;
  const rounding = decimals ? 0.5 / 10 ** (decimals + (cell.includes("%") ? 2 : 0)) : 0;
  return Math.abs(total - sum) <= Math.abs(total) * 1e-11 + rounding;
}

async function compare(body: Body, cells: Row, numbers: number[], style: TextStyle): Promise<Comparison[]> {
  const { engine, table, width } = body;
  // In a ragged row, a number can belong to any column.
  const columnsOf = (index: number): number[] => (cells.length === width ? [index] : [...Array(width).keys()]);
  const pairs = numbers
    .flatMap((index) => columnsOf(index).map((column) => ({ cell: cells[index] ?? "", column })))
    .slice(-MAX_COMPARISONS);
  if (!pairs.length) return [];
  const [layers, ownLayers] = [new Layers(), new Layers()];
  const numberOf = (text: string, column: number, within: Layers): ReturnType<typeof convert> => {
    const { currency, percent } = body.units?.[column] ?? style;
    return convert(text, TEXT, { kind: "number" }, { ...style, currency, percent }, within.chain());
  };
  // Rows with a similar label may be subtotals, or data such as a company's name. So sums with and without them are
  // tried.
  const label = labelOf(cells);
  const isSubtotal =
    label === -1 || label >= width
      ? cells.flatMap((cell, index) => (isBlankCell(cell) && index < width ? isBlank(`coalesce(c${index}, '')`) : []))
      : [`regexp_matches(trim(coalesce(c${label}, '')), ${literal(TOTALS_LABEL.source)}, 'i')`];
  const measures = pairs.map(({ column }) => {
    const { value, rejected } = numberOf(`c${column}`, column, layers);
    const sums = `fsum(${value}), fsum(${value}) filter (not (${isSubtotal.join(" and ") || "false"}))`;
    return `cast([${sums}, count(*) filter (${value} <> 0), count(${value}), count(${rejected})] as double[])`;
  });
  const written = pairs.map(({ cell, column }) => numberOf(literal(cell), column, ownLayers).value);
  const [totals = []] = await engine.select<(number | null)[]>(
    `select ${written.join(", ")} from ${ownLayers.over("(select 1)")}`,
  );
  if (totals.every((total) => total === null)) return [];
  const [columns = []] = await engine.select<[number | null, number | null, number, number, number][]>(
    `select ${measures.join(", ")} from ${layers.over(table)}`,
  );
  return pairs.flatMap(({ cell, column }, index) => {
    const [total = null, [all = null, withoutSubtotals = null, terms = 0, values = 0, texts = 0] = []] = [
      totals[index],
      columns[index],
    ];
    if (total === null) return [];
    const isSum = [all, withoutSubtotals].some((sum) => sum !== null && equalsSum(cell, total, sum));
    // A column with text in it has no known sum, and a ragged row's number cannot belong to an empty column.
    if (!isSum && (texts || (!values && cells.length !== width))) return [];
    return { column, total, sum: all ?? 0, isSum, terms };
  });
}

/** Finds signs that a row without a label holds totals. Undefined if it looks like any other row. */
function unlabelledTotalsSigns(body: Body, cells: Row): { numbers: number[]; startsBlank: boolean } | undefined {
  const { sample, width } = body;
  if (cells.length !== width || sample.length < 2) return undefined;
  const columnOf = (index: number): string[] => sample.map((row) => row[index] ?? "");
  // Values that every row has, such as a currency or the report's date, are ignored.
  const distinctive = [...cells.keys()].filter((index) =>
    columnOf(index).some((cell) => cell.trim() !== cells[index]?.trim()),
  );
  const numbers = distinctive.filter((index) => !isBlankCell(cells[index] ?? ""));
  if (!numbers.length || !numbers.every((index) => isNumber(body, cells[index] ?? ""))) return undefined;
  const blanks = distinctive.filter((index) => !numbers.includes(index));
  const filled = (index: number): string[] => filledInColumn(sample, index);
  const startsBlank = blanks.some((index) => index < (numbers[0] ?? 0) && filled(index).length * 2 > sample.length);
  const lacksText = blanks.some(
    (index) => filled(index).filter((cell) => !isNumber(body, cell)).length === sample.length,
  );
  return startsBlank || lacksText ? { numbers, startsBlank } : undefined;
}

/** Small numbers add up by chance, as the ids 1, 2 and 3 do. So without a label, more evidence is needed. */
function addsUpWithoutLabel(comparisons: Comparison[], startsBlank: boolean): boolean {
  const terms = Math.max(0, ...comparisons.map((each) => (each.isSum && each.total ? each.terms : 0)));
  const allAddUp = comparisons.every(({ isSum }) => isSum);
  return startsBlank ? terms >= (allAddUp ? 2 : 3) : allAddUp && terms >= 3;
}

function addsUpWithLabel(comparisons: Comparison[]): boolean {
  // A column of zeros proves nothing, unless there is no other.
  const significant = comparisons.some(({ total }) => total) ? comparisons.filter(({ total }) => total) : comparisons;
  return significant.some(({ isSum }) => isSum);
}

/** Whether the row holds the totals of `body`. The body is only read if the row looks like a totals row. */
export async function findTotals(body: Body, cells: Row): Promise<Totals> {
  const signs = hasTotalsLabel(cells) ? undefined : unlabelledTotalsSigns(body, cells);
  const numbers = hasTotalsLabel(cells)
    ? [...cells.keys()].filter((index) => isNumber(body, cells[index] ?? ""))
    : (signs?.numbers ?? []);
  const texts = [cells, ...body.sample].flatMap((row) => numbers.map((index) => row[index]?.trim() ?? ""));
  const hasMarks = texts.some((text) => /[,\s'’]|\.\d{3}\b/.test(text));
  const others = hasMarks ? OTHER_NOTATIONS.map((marks) => ({ ...body.style, decimal: undefined, ...marks })) : [];
  let first: Comparison[] = [];
  for (const style of [body.style, ...others]) {
    const comparisons = await compare(body, cells, numbers, style);
    if (signs ? addsUpWithoutLabel(comparisons, signs.startsBlank) : addsUpWithLabel(comparisons))
      return { addsUp: true, comparisons };
    if (!first.length) first = comparisons;
  }
  return { addsUp: false, comparisons: first };
}
