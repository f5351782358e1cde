// Matches the columns of an input's files by name.
import { assertPresent } from "../base/errors.js";
import { byName, foldName, list } from "../base/words.js";
import { engineType, TEXT } from "../types/engine-types.js";
import type { ExpectedColumn } from "./layout/expectation.js";
import type { NamedColumn } from "./layout/headers.js";
import type { ColumnTarget, Scan } from "./layout/scan.js";
import type { FilePart } from "./path-columns.js";

export interface OpenFile {
  file: FilePart;
  scan: Scan;
  columns: NamedColumn[];
  /** The columns that are not in the file, and have one value for all its rows. */
  fromPath?: ReadonlyMap<ExpectedColumn, string | null>;
  hasLineEnd?: boolean;
  /** The target type of each column. Undefined for a column that is not read. */
  targets?: (ColumnTarget | undefined)[];
}

/** A column of the combined table of all the files. */
export interface Column {
  name: string;
  expected?: ExpectedColumn;
  /** Its engine type once it is read. */
  type: string;
  hasHeader: boolean;
}

/** Returns the columns of the combined table, and adds each conflict between the files to `mismatches`. */
export function unionColumns(
  files: OpenFile[],
  expected: readonly ExpectedColumn[],
  ignoresExtra: boolean,
  mismatches: string[],
): Column[] {
  const known = byName(expected);
  const columns = new Map<string, Column>();
  const add = (file: { name: string }, column: Column): void => {
    const first = columns.get(foldName(column.name));
    if (!first) columns.set(foldName(column.name), column);
    else if (first.type !== column.type)
      mismatches.push(`${column.name} has another type in ${file.name}; give it one under the input's columns`);
  };
  for (const { file, scan, columns: named } of files) {
    for (const [index, { name, isWanted, hasHeader }] of named.entries()) {
      if (ignoresExtra && !isWanted) continue;
      const wanted = isWanted ? known.get(foldName(name)) : undefined;
      const written = assertPresent(scan.fields[index]).type;
      const type = wanted?.type && (written === TEXT || !wanted.recomputed) ? engineType(wanted.type) : written;
      add(file, { name, expected: wanted, type, hasHeader });
    }
  }
  const hasWantedColumns = [...columns.values()].some((column) => column.expected);
  for (const { file, fromPath } of files) {
    for (const wanted of fromPath?.keys() ?? [])
      add(file, {
        name: wanted.name,
        expected: wanted,
        type: wanted.type ? engineType(wanted.type) : TEXT,
        hasHeader: true,
      });
  }
  for (const { file, scan, columns: named, fromPath } of files) {
    const own = byName<{ name: string }>([...named, ...(fromPath?.keys() ?? [])]);
    const absent = [...columns.values()].filter(
      ({ name, expected: wanted }) => wanted?.inEveryFile && !own.has(foldName(name)),
    );
    if (absent.length && scan.fields.length)
      mismatches.push(`${file.name} lacks ${list(absent.map(({ name }) => name))}`);
    // If all columns are nullable, a file without a header would otherwise pass, with its first row used as names.
    else if (scan.cells && named.length && !named.some(({ isWanted }) => isWanted) && hasWantedColumns)
      mismatches.push(`${file.name} has none of the expected columns, so it may lack its header`);
  }
  return [...columns.values()];
}
