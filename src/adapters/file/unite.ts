// Matches the columns of an input's files by name.
import { present } from "../../base/errors.js";
import { byName, fold, list } from "../../base/words.js";
import { engineType, TEXT } from "../../compile/engine-types.js";
import type { Expected } from "./expectation.js";
import type { NamedColumn } from "./headers.js";
import type { LocatedFile } from "./locate.js";
import type { Scan } from "./scan.js";

export interface OpenFile {
  file: LocatedFile;
  scan: Scan;
  columns: NamedColumn[];
}

/** A column of the table that the files make together. */
export interface Column {
  name: string;
  expected?: Expected;
  /** Its engine type once it is read. */
  type: string;
  hasHeader: boolean;
}

/** Adds to `mismatches` what keeps the files from making one table. */
export function unite(
  files: OpenFile[],
  expected: readonly Expected[],
  ignoresExtra: boolean,
  mismatches: string[],
): Column[] {
  const known = byName(expected);
  const columns = new Map<string, Column>();
  for (const { file, scan, columns: named } of files) {
    for (const [index, { name, isWanted, hasHeader }] of named.entries()) {
      if (ignoresExtra && !isWanted) continue;
      const wanted = isWanted ? known.get(fold(name)) : undefined;
      const written = present(scan.fields[index]).type;
      const type = wanted?.type && (written === TEXT || !wanted.recomputed) ? engineType(wanted.type) : written;
      const first = columns.get(fold(name));
      if (!first) columns.set(fold(name), { name, expected: wanted, type, hasHeader });
      else if (first.type !== type)
        mismatches.push(`${name} has another type in ${file.name}; give it one under the input's columns`);
    }
  }
  for (const { file, scan, columns: named } of files) {
    const own = byName(named);
    const absent = [...columns.values()].filter(
      ({ name, expected: wanted }) => wanted?.inEveryFile && !own.has(fold(name)),
    );
    if (absent.length && scan.fields.length)
      mismatches.push(`${file.name} lacks ${list(absent.map(({ name }) => name))}`);
  }
  return [...columns.values()];
}
