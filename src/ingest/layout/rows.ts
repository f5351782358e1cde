/** The cells of one row of a text file or a worksheet. */
export type Row = string[];

export function isBlankCell(cell: string): boolean {
  return !/[^\t\p{Zs}\u200b\ufeff]/u.test(cell);
}

export function isBlankRow(row: Row): boolean {
  return row.every(isBlankCell);
}

/** Adds empty cells to a row that has fewer than `width`. */
export function padRow(row: Row, width: number): Row {
  return row.length < width ? [...row, ...Array<string>(width - row.length).fill("")] : row;
}

export function filledCells(row: Row): number {
  return row.filter((cell) => !isBlankCell(cell)).length;
}

export function filledInColumn(rows: readonly Row[], index: number): string[] {
  return rows.map((row) => row[index] ?? "").filter((cell) => !isBlankCell(cell));
}
