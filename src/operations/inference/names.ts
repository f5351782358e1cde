// Names for a file's product and columns.
import { basename } from "node:path";
import { findColumns, snakeCase } from "../../adapters/file/headers.js";
import type { Wanted } from "../../adapters/file/scan.js";

export interface Naming {
  name: string;
  /** Given where the reader would not find the column by its name. */
  header?: string | number;
}

export function productId(path: string): string {
  const stem = basename(path).replace(/(?<=.)(\.\w+)?(\.gz)?$/i, "");
  const words = snakeCase(stem)
    .replaceAll("ß", "ss")
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .match(/[a-z\d]+/g);
  return [...(/^[a-z]/.test(words?.[0] ?? "") ? [] : ["file"]), ...(words ?? [])].join("_").slice(0, 100);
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

/** The plainest way in which the reader finds each column and no other: by its name, its header, or its position. */
export function columnNames(headers: readonly string[]): Naming[] {
  const wanted = distinctNames(headers).map((name): Wanted => ({ name, required: true }));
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
