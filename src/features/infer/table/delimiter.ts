// Chooses the delimiter of a text file that has no spec.
import { filledCells, isBlankRow, type Row } from "../../../ingest/layout/rows.js";
import { guessCellKind, isTyped } from "./cell-kind.js";

/** The first rows of a file, split by one delimiter. */
export interface Split {
  delimiter: string;
  rows: Row[];
}

/** The largest group of rows that have the same number of cells, and more than one. */
export function evenRows({ rows }: Split): Row[] {
  const byWidth = new Map<number, Row[]>();
  for (const row of rows) if (row.length > 1) byWidth.set(row.length, [...(byWidth.get(row.length) ?? []), row]);
  return [...byWidth.values()].sort((a, b) => b.length - a.length)[0] ?? [];
}

/** Each measure decides only if those before it are equal. Values contain a comma more often than another delimiter. */
function measures(split: Split): number[] {
  const even = evenRows(split);
  const isSplitText = even.every((row) => row.slice(1).every((cell) => /^ \p{L}/u.test(cell)));
  // Rows that leave off their last cells are uneven, but still split.
  const rows = split.rows.filter((row) => row.length > 1).length + even.length;
  const hasOther = even.length && even.every((row) => row.some((cell) => /[;\t|]/.test(cell)));
  const typed = even.flat().filter(isTyped).length / (even.flat().length || 1);
  return [isSplitText ? rows - 0.5 : rows, hasOther ? 0 : typed, split.delimiter === "," ? 0 : even.length];
}

/** Whether the commas are inside the values of a single column: `Smith, Ann` or `1,5` directly below one name. */
function hasOneColumn({ delimiter, rows }: Split): boolean {
  const [name = [], ...values] = rows.slice(rows.findIndex((row) => !isBlankRow(row)));
  const split = values.filter((row) => row.length > 1);
  if (delimiter !== "," || name.length > 1 || !split.length || isBlankRow(values[0] ?? [])) return false;
  const isNumber = (row: Row): boolean => /^[-+]?[\d. ]+,\d+$|^[-+]?\d{1,3}(,\d{3})+(\.\d+)?$/.test(row.join());
  const isText = (row: Row): boolean => row.slice(1).every((cell) => /^ \S/.test(cell)) && !row.some(isTyped);
  return split.every(isNumber) || (split.every(isText) && filledCells(name) === 1);
}

/** Spaces are in most text, so they are the delimiter only between numbers that are not groups of three digits. */
export function isSpaceSeparated({ rows }: Split): boolean {
  const [first = [], ...rest] = rows.filter((row) => !isBlankRow(row));
  const hasNumbers = (row: Row): boolean =>
    row.length === first.length && row.every((cell) => guessCellKind(cell) === "number" && !/^0\d|^\+/.test(cell));
  const mayBeGrouped = (row: Row): boolean => row.slice(1).every((cell) => /^\d{3}\b/.test(cell));
  return first.length > 1 && rest.every(hasNumbers) && !rest.every(mayBeGrouped);
}

/** The first of `splits` wins a tie. */
export function chooseSplit<T extends Split>(splits: readonly T[]): T | undefined {
  const scored = splits.map((split) => ({ split, score: evenRows(split).length ? measures(split) : [0, 0, 0] }));
  const [best] = scored.sort((a, b) => b.score.map((value, at) => value - (a.score[at] ?? 0)).find(Boolean) ?? 0);
  if (!best || !hasOneColumn(best.split)) return best?.split;
  return splits.find((split) => !evenRows(split).length) ?? best.split;
}
