import type { Row } from "./records.js";

export function isBlankCell(cell: string): boolean {
  return !/[^\t\p{Zs}\u200b\ufeff]/u.test(cell);
}

export function isBlankRow(row: Row): boolean {
  return row.every(isBlankCell);
}
