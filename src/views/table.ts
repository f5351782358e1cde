import { dim, widthOf } from "./style.js";

/** Columns side by side. Those in `right` are aligned to the right. */
export function aligned(rows: readonly (readonly string[])[], right: readonly number[] = []): string[] {
  const widths = rows.reduce<number[]>(
    (most, row) => [...row.map((cell, index) => Math.max(widthOf(cell), most[index] ?? 0)), ...most.slice(row.length)],
    [],
  );
  return rows.map((row) =>
    row
      .map((cell, index) => {
        const gap = " ".repeat((widths[index] ?? 0) - widthOf(cell));
        return right.includes(index) ? gap + cell : cell + gap;
      })
      .join("  ")
      .trimEnd(),
  );
}

export function table(
  headers: readonly string[],
  rows: readonly (readonly string[])[],
  right: readonly number[] = [],
): string[] {
  return aligned([headers.map(dim), ...rows], right);
}

/** A value from the data, on one line and of a length that leaves room for the others. */
export function cellOf(value: string | null, most = 40): string {
  if (value === null) return dim("null");
  const line = [...value.slice(0, most * 2 + 2).replaceAll("\n", "\\n")];
  return line.length > most ? `${line.slice(0, most - 1).join("")}…` : line.join("");
}

export function indented(lines: readonly string[], spaces: number): string[] {
  return lines.map((line) => line && " ".repeat(spaces) + line);
}
