import { count, number } from "../base/words.js";
import type { ColumnProfile } from "../features/profile/columns.js";
import type { Profile } from "../operations/profile.js";
import { notesView } from "./notes.js";
import { bold, dim, red, widthOf } from "./style.js";
import { aligned, cellOf, table } from "./table.js";

const WIDTH = 100;
const ORIGINS = { file: "", release: "", product: ", as built now", delivery: ", as delivered" };

function isCategorical({ type }: ColumnProfile): boolean {
  return type === "string" || type === "boolean";
}

/** Only text is truncated. Numbers and times keep every digit. */
function valueText({ type }: ColumnProfile, value: string): string {
  return type === "string" ? cellOf(value, 20) : value;
}

function rangeOf(column: ColumnProfile, width: number): string[] {
  const { masked, min, max } = column;
  if (masked) return [dim("masked")];
  if (min === null || max === null) return [""];
  if (min === max) return [valueText(column, min)];
  const ends = [valueText(column, min), `${dim("to")} ${valueText(column, max)}`];
  return widthOf(ends.join(" ")) > width ? ends : [ends.join(" ")];
}

/** The most frequent values, as many as fit in `width`. */
function frequentOf(column: ColumnProfile, width: number): string {
  const items = column.frequent
    .filter((entry) => entry.count > 1 || (isCategorical(column) && column.distinct === column.frequent.length))
    .map((entry) => `${valueText(column, entry.value)} ${dim(`(${number(entry.count)})`)}`);
  const line = (): string => [...items, ...(items.length < column.distinct ? [dim("…")] : [])].join(", ");
  while (items.length > 1 && widthOf(line()) > width) items.pop();
  return items.length ? line() : "";
}

/** Categorical columns show their frequent values. Other columns show their range first, because it is more useful. */
function valuesOf(column: ColumnProfile, width: number): string[] {
  const frequent = frequentOf(column, width);
  const isListed = isCategorical(column) || column.distinct === 1;
  if (!frequent) return rangeOf(column, width);
  return isListed ? [frequent] : [...rangeOf(column, width), frequent];
}

export function profileView({ subject, of, rows, columns, notes }: Profile): string[] {
  const hasInvalid = columns.some(({ invalid }) => invalid);
  const headers = ["column", "type", "nulls", ...(hasInvalid ? ["invalid"] : []), "distinct"];
  const counts = columns.map(({ name, type, nulls, invalid, distinct }) => [
    cellOf(name, 26),
    type,
    nulls ? number(nulls) : dim("0"),
    ...(hasInvalid ? [invalid ? red(number(invalid)) : dim("0")] : []),
    number(distinct),
  ]);
  const right = headers.map((_, index) => index).slice(2);
  const width = WIDTH - widthOf(aligned([headers, ...counts], right)[0] ?? "") - 2;
  const lines = columns.flatMap((column, index) =>
    valuesOf(column, width).map((text, line) => [...(line ? headers.map(() => "") : (counts[index] ?? [])), text]),
  );
  const masking = columns.some(({ masked }) => masked)
    ? [dim("Use --reveal to show the values of classified columns.")]
    : [];
  const after = [...notesView(notes), ...masking];
  return [
    `${bold(subject)}${ORIGINS[of]}: ${count(rows, "row")}, ${count(columns.length, "column")}`,
    "",
    ...table([...headers, "range, most frequent (rows)"], lines, right),
    ...(after.length ? ["", ...after] : []),
  ];
}
