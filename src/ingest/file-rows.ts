// Builds the queries that map one file's cells to the input's columns, and convert those to their types.
import { assertPresent } from "../base/errors.js";
import { identifier, literal } from "../base/quote.js";
import { foldName } from "../base/words.js";
import { isBlank } from "../compile/convert.js";
import { type Flow, flowOf } from "../compile/flow.js";
import type { ColumnConversion } from "../compile/typing.js";
import type { DataInput } from "../spec/definitions.js";
import { RESERVED_PREFIX } from "../spec/names.js";
import type { ColumnType } from "../types/column-type.js";
import { engineType, TEXT } from "../types/engine-types.js";
import { styleOf } from "./layout/expectation.js";
import { cellNames, FILE_INDEX, type Scan } from "./layout/scan.js";
import type { Column, OpenFile } from "./unite.js";

/** The internal column that is true for a row without any value. */
export const BLANK = `${RESERVED_PREFIX}blank`;

/** The internal column with the number of a row's file, among the files that share a table. */
export const FILE = `${RESERVED_PREFIX}file_number`;

export interface RawRows {
  flow: Flow;
  /** Each column's engine type in the file. */
  types: string[];
  /** See `Scan.alreadyTyped`. */
  alreadyTyped: NonNullable<Scan["alreadyTyped"]>;
  hasOddValues?: boolean;
  cells: boolean;
}

/** Undefined for a column that keeps the type that it has in the file. */
function targetOf({ expected, type }: Column): ColumnType | undefined {
  if (expected?.type && engineType(expected.type) === type) return expected.type;
  return type === TEXT ? { kind: "string" } : undefined;
}

/** Testing the first cell rules out most rows cheaply. */
function blankCase({ cells, fields, alreadyTyped }: Scan): string | undefined {
  if (!cells || !fields.length || alreadyTyped) return undefined;
  return `when ${isBlank("c0")} then ${isBlank(`concat(${cellNames(fields.length).join(", ")})`)}`;
}

/** Files with the same kind can be read in one scan. Undefined for a file that must be read alone. */
export function kindOf({ scan, columns, fromPath }: OpenFile): string | undefined {
  const { reader, fields, cells, alreadyTyped, fallback } = scan;
  const inPath = [...(fromPath?.keys() ?? [])].map(({ name }) => name);
  return reader && JSON.stringify([reader.tableOf([]), fields, cells, alreadyTyped, fallback?.when, columns, inPath]);
}

/** SQL for the value that each row has from its file's path. */
function pathValue(files: readonly OpenFile[], { expected }: Column): string {
  const values = files.map(({ fromPath }) => expected && fromPath?.get(expected));
  const texts = values.map((value) => (value ? literal(value) : "null"));
  return new Set(texts).size > 1 ? `[${texts.join(", ")}][cast(${FILE_INDEX} as bigint) + 1]` : assertPresent(texts[0]);
}

/**
 * Selects the unconverted values of files of one kind, under the input's column names. A column that they lack is null,
 * unless their paths give a value. BLANK is left out if it would always be false, unless the rows `areAppended` to
 * those of other files. FILE is selected if `firstFile` is given, and counts from there.
 */
export function rawRows(
  files: readonly OpenFile[],
  columns: readonly Column[],
  { areAppended = false, firstFile }: { areAppended?: boolean; firstFile?: number } = {},
): RawRows {
  const { scan, columns: named } = assertPresent(files[0]);
  const paths = files.map((open) => open.scan.reader?.path ?? "");
  const table = files.length > 1 ? assertPresent(scan.reader).tableOf(paths) : scan.table;
  const positions = new Map(named.map(({ name }, index) => [foldName(name), index]));
  const types: string[] = [];
  const alreadyTyped: RawRows["alreadyTyped"] = [];
  const selected: string[] = [];
  for (const column of columns) {
    const position = positions.get(foldName(column.name));
    const ifAbsent = targetOf(column) ? TEXT : column.type;
    types.push(position === undefined ? ifAbsent : assertPresent(scan.fields[position]).type);
    alreadyTyped.push(scan.alreadyTyped?.[position ?? -1] ?? false);
    const value = position === undefined ? `cast(${pathValue(files, column)} as ${ifAbsent})` : `c${position}`;
    selected.push(`${value} as ${identifier(column.name)}`);
  }
  const guard = scan.fallback?.when && `when ${scan.fallback.when} then error('irregular')`;
  const cases = [guard, blankCase(scan)].filter(Boolean).join(" ");
  const hidden = cases || areAppended || !columns.length ? [BLANK] : [];
  if (hidden.length) selected.push(`${cases ? `case ${cases} else false end` : "false"} as ${BLANK}`);
  if (firstFile !== undefined) {
    hidden.push(FILE);
    selected.push(`cast(${files.length > 1 ? FILE_INDEX : 0} as integer) + ${firstFile} as ${FILE}`);
  }
  const masks = columns.map(({ name, expected }) => ({ name, masked: expected?.masked }));
  return {
    flow: flowOf(`select ${selected.join(", ")} from ${table}`, masks, hidden),
    types,
    alreadyTyped,
    hasOddValues: scan.hasOddValues,
    cells: scan.cells,
  };
}

export function retypingsOf(
  { types, alreadyTyped, cells }: RawRows,
  columns: readonly Column[],
  input: DataInput,
  zone: string,
): Map<string, ColumnConversion> {
  const retypings = new Map<string, ColumnConversion>();
  for (const [index, column] of columns.entries()) {
    const type = targetOf(column);
    const style = { ...styleOf(input, column.expected, cells, zone), alreadyTyped: alreadyTyped[index] };
    if (type) retypings.set(column.name, { from: assertPresent(types[index]), type, style });
  }
  return retypings;
}
