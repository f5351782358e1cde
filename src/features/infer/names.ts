// Names for a file's product and columns.
import { basename } from "node:path";
import { withoutAccents } from "../../base/accents.js";
import { findColumns, snakeCase } from "../../ingest/layout/headers.js";
import type { WantedColumn } from "../../ingest/layout/scan.js";

export interface ColumnName {
  name: string;
  /** Set if the loader would not find the column by its name. */
  header?: string | number;
}

export function productId(path: string): string {
  return asId(basename(path).replace(/(?<=.)(\.\w+)?(\.gz|\.zip)?$/i, ""));
}

/** An id starts with a letter, so a name that does not gets the `prefix`. */
export function asId(name: string, prefix = "file"): string {
  const words = withoutAccents(snakeCase(name)).match(/[a-z\d]+/g);
  return [...(/^[a-z]/.test(words?.[0] ?? "") ? [] : [prefix]), ...(words ?? [])].join("_").slice(0, 100);
}

function distinctNames(headers: readonly string[]): string[] {
  const snakes = headers.map((header) => (/[\p{L}\p{N}]/u.test(header) ? snakeCase(header).normalize("NFC") : ""));
  const used = new Set(snakes);
  return snakes.map((snake, index) => {
    if (snake && snakes.indexOf(snake) === index) return snake;
    let name = `${snake || "column"}_${index + 1}`;
    while (used.has(name)) name = `${name}_${index + 1}`;
    used.add(name);
    return name;
  });
}

/** Chooses the simplest way for the loader to find exactly each column: by name, by header or by position. */
export function columnNames(headers: readonly string[]): ColumnName[] {
  const wanted = distinctNames(headers).map((name): WantedColumn => ({ name, required: true }));
  for (let isSettled = false; !isSettled; ) {
    const found = findColumns(headers, wanted);
    isSettled = true;
    for (const [index, column] of wanted.entries()) {
      if (found.get(column)?.join() === String(index)) continue;
      const header = headers[index]?.trim() ?? "";
      column.header = column.header === undefined && /^\P{C}+$/u.test(header) ? header : index + 1;
      isSettled = false;
    }
  }
  return wanted.map(({ name, header }) => ({ name, header }));
}
