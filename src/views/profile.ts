import { count, number } from "../base/words.js";
import type { Profile } from "../operations/profile.js";
import type { ColumnProfile } from "../operations/profiling/columns.js";
import { notesView } from "./notes.js";
import { bold, dim, red, widthOf } from "./style.js";
import { aligned, cellOf, table } from "./table.js";

const WIDTH = 100;
const ORIGINS = { file: "", release: "", product: ", as built now", delivery: ", as delivered" };

function isWords({ type }: ColumnProfile): boolean {
  return type === "string" || type === "boolean";
}

/** Only text is ever cut short: a number or a time keeps every digit. */
function shown({ type }: ColumnProfile, value: string): string {
  return type === "string" ? cellOf(value, 20) : value;
}

function rangeOf(column: ColumnProfile, room: number): string[] {
  const { masked, min, max } = column;
  if (masked) return [dim("masked")];
  if (min === null || max === null) return [""];
  if (min === max) return [shown(column, min)];
  const ends = [shown(column, min), `${dim("to")} ${shown(column, max)}`];
  return widthOf(ends.join(" ")) > room ? ends : [ends.join(" ")];
}

/** As many of the values that repeat as there is room for. */
function frequentOf(column: ColumnProfile, room: number): string {
  const items = column.frequent
    .filter((entry) => entry.count > 1 || (isWords(column) && column.distinct === column.frequent.length))
    .map((entry) => `${shown(column, entry.value)} ${dim(`(${number(entry.count)})`)}`);
  const line = (): string => [...items, ...(items.length < column.distinct ? [dim("…")] : [])].join(", ");
  while (items.length > 1 && widthOf(line()) > room) items.pop();
  return items.length ? line() : "";
}

/** A short list of values says more than its range does, and a number's range more than its frequent values. */
function valuesOf(column: ColumnProfile, room: number): string[] {
  const frequent = frequentOf(column, room);
  const isListed = isWords(column) || column.distinct === 1;
  if (!frequent) return rangeOf(column, room);
  return isListed ? [frequent] : [...rangeOf(column, room), frequent];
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
  const room = WIDTH - widthOf(aligned([headers, ...counts], right)[0] ?? "") - 2;
  const lines = columns.flatMap((column, index) =>
    valuesOf(column, room).map((text, line) => [...(line ? headers.map(() => "") : (counts[index] ?? [])), text]),
  );
  const masking = columns.some(({ masked }) => masked) ? [dim("--reveal shows the values of classified columns.")] : [];
  const after = [...notesView(notes), ...masking];
  return [
    `${bold(subject)}${ORIGINS[of]}: ${count(rows, "row")}, ${count(columns.length, "column")}`,
    "",
    ...table([...headers, "range, most frequent (rows)"], lines, right),
    ...(after.length ? ["", ...after] : []),
  ];
}
