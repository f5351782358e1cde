// A header of several rows, such as `Plan` above `Units`, read as one row of names.
import { findHeader } from "./header-row.js";
import { isBlankCell, isBlankRow, type Row } from "./rows.js";
import type { WantedColumn } from "./scan.js";

/** A merged cell stores its text only in its first column, so a label also applies to the empty cells on its right. */
function withLabels(upper: Row, lower: Row): Row {
  let label = "";
  return lower.map((name, index) => {
    const own = upper[index] ?? "";
    const isNamed = !isBlankCell(name);
    if (!isBlankCell(own) || !isNamed) label = own;
    const joined = `${label.trim()} ${name.trim()}`.trim();
    if (!isNamed) label = "";
    return joined;
  });
}

export function joinHeader(rows: readonly Row[]): Row {
  return rows.reduceRight((lower, upper) => withLabels(upper, lower));
}

/** Replaces the header's last row with the joined names, and its other rows with titles. */
export function withJoinedHeader(rows: Row[], height: number, wanted: readonly WantedColumn[]): Row[] {
  if (height < 2) return rows;
  const joined = rows.map((_, last) => (last + 1 < height ? [] : joinHeader(rows.slice(last + 1 - height, last + 1))));
  const found = findHeader(joined, wanted);
  const last = found.matches ? found.index : rows.findIndex((row) => !isBlankRow(row)) + height - 1;
  const asTitle = (row: Row): Row => (isBlankRow(row) ? row : ["title"]);
  return rows.map((row, at) =>
    at === last ? (joined[at] ?? row) : at < last && at > last - height ? asTitle(row) : row,
  );
}
