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
import { cellNames, type Scan } from "./layout/scan.js";
import type { Column, OpenFile } from "./unite.js";

/** The internal column that is true for a row without any value. */
export const BLANK = `${RESERVED_PREFIX}blank`;

export interface RawRows {
  flow: Flow;
  /** Each column's engine type in the file. */
  types: string[];
  /** See `Scan.settled`. */
  settled: boolean[];
  cells: boolean;
}

/** Undefined for a column that keeps the type that it has in the file. */
function targetOf({ expected, type }: Column): ColumnType | undefined {
  if (expected?.type && engineType(expected.type) === type) return expected.type;
  return type === TEXT ? { kind: "string" } : undefined;
}

/** Testing the first cell rules out most rows cheaply. */
function blankCase({ cells, fields, settled }: Scan): string | undefined {
  if (!cells || !fields.length || settled) return undefined;
  return `when ${isBlank("c0")} then ${isBlank(`concat(${cellNames(fields.length).join(", ")})`)}`;
}

/**
 * Selects the file's unconverted values under the input's column names. A column that the file lacks is null, unless
 * its path gives a value. BLANK is left out if it would always be false, unless the rows `areAppended` to those
 * of other files.
 */
export function rawRows(
  { scan, columns: named, fromPath }: OpenFile,
  columns: readonly Column[],
  areAppended = false,
): RawRows {
  const positions = new Map(named.map(({ name }, index) => [foldName(name), index]));
  const types: string[] = [];
  const settled: boolean[] = [];
  const selected: string[] = [];
  for (const column of columns) {
    const position = positions.get(foldName(column.name));
    const ifAbsent = targetOf(column) ? TEXT : column.type;
    types.push(position === undefined ? ifAbsent : assertPresent(scan.fields[position]).type);
    settled.push(Boolean(scan.settled?.[position ?? -1]));
    const value = column.expected && fromPath?.get(column.expected);
    const ifNoCell = `cast(${value ? literal(value) : "null"} as ${ifAbsent})`;
    selected.push(`${position === undefined ? ifNoCell : `c${position}`} as ${identifier(column.name)}`);
  }
  const guard = scan.fallback?.when && `when ${scan.fallback.when} then error('irregular')`;
  const cases = [guard, blankCase(scan)].filter(Boolean).join(" ");
  const hidden = cases || areAppended || !columns.length ? [BLANK] : [];
  if (hidden.length) selected.push(`${cases ? `case ${cases} else false end` : "false"} as ${BLANK}`);
  const masks = columns.map(({ name, expected }) => ({ name, masked: expected?.masked }));
  return {
    flow: flowOf(`select ${selected.join(", ")} from ${scan.table}`, masks, hidden),
    types,
    settled,
    cells: scan.cells,
  };
}

export function retypingsOf(
  { types, settled, cells }: RawRows,
  columns: readonly Column[],
  input: DataInput,
  zone: string,
): Map<string, ColumnConversion> {
  const retypings = new Map<string, ColumnConversion>();
  for (const [index, column] of columns.entries()) {
    const type = targetOf(column);
    const style = { ...styleOf(input, column.expected, cells, zone), isAlreadyTyped: settled[index] };
    if (type) retypings.set(column.name, { from: assertPresent(types[index]), type, style });
  }
  return retypings;
}
