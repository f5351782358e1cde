// The interface between the loader and every file format.
import type { SourceColumn, SourceFile } from "../../adapters/protocol.js";
import { LIMITS, mebibytes } from "../../base/limits.js";
import type { TextStyle } from "../../compile/text-style.js";
import type { Field, LocalEngine } from "../../engines/engine.js";
import type { InputColumn, ReadingSpec } from "../../spec/definitions.js";
import type { ColumnType } from "../../types/column-type.js";
import type { Tally } from "./tally.js";

/** A name that the specs look for in a file. */
export interface WantedColumn
  extends Pick<InputColumn, "name" | "span" | "from" | "currency" | "percent">,
    Pick<TextStyle, "isPointAmbiguous"> {
  /** The column's header in the file, or its position from 1. */
  header?: string | number;
  /** The file must have this column. Other columns only help to find the header and to choose the names. */
  required: boolean;
  /** Absent for a name that is only mentioned in the recipe. */
  type?: ColumnType;
  /** False for a column that may be null. */
  inEveryFile?: boolean;
  /** The contract's `pattern`, or one for its `enum`, if that check gets the file's values as they are. */
  pattern?: string;
}

/** The type that a file's column is converted to, and how its text is written. */
export interface ColumnTarget extends Pick<WantedColumn, "pattern"> {
  type: ColumnType;
  style: TextStyle;
  isNullable?: boolean;
}

export interface ScanRequest {
  /** A gzip file has already been decompressed. */
  path: string;
  format?: SourceFile["format"];
  /** The columns that the source declares. */
  columns?: readonly SourceColumn[];
  settings: ReadingSpec;
  wanted: readonly WantedColumn[];
  /** What each column would be converted to, if the file had these headers. Undefined for one that is not read. */
  targetsOf?(headers: readonly string[], row?: number): readonly (ColumnTarget | undefined)[];
  engine: LocalEngine;
  /** A new path that the engine may read, and that is removed after the run. */
  scratchFile(extension: string): string;
  signal?: AbortSignal;
  /** What a format has learnt from the input's earlier files. Each format chooses its own keys. */
  learnt?: Map<string, unknown>;
}

/** The engine's name for the position of a row's file among the files that it reads together, counted from 0. */
export const FILE_INDEX = "file_index";

/** Lets the engine read several files in one scan. */
export interface FileReader {
  path: string;
  /** The scan's table over other files too, with FILE_INDEX. The SQL must show every option that they have to share. */
  tableOf(paths: readonly string[]): string;
}

export type ScanTable = Pick<Scan, "table" | "reader">;

export function readWith(path: string, tableOf: FileReader["tableOf"]): ScanTable {
  return { table: tableOf([path]), reader: { path, tableOf } };
}

/** One file, ready for the engine. */
export interface Scan {
  /** A table whose columns are c0, c1, ..., with the rows in the file's order. */
  table: string;
  /** Set it together with `table`: see `readWith`. */
  reader?: FileReader;
  /** Each column's header as written, blank if it has none, and its engine type. */
  fields: Field[];
  /** For each column of a JSON file, whether it has strings, and objects or arrays. Needed if it has no type. */
  holds?: { strings: boolean; nested: boolean }[];
  /** The values come from cells: see TextStyle. */
  cells: boolean;
  /** Whether the text ends with a line end. Absent for a format that is not made of lines. */
  hasLineEnd?: boolean;
  /** The separator of a text file. */
  delimiter?: string;
  /** For each column, whether its values need no further conversion. If this is set, no row is blank. */
  alreadyTyped?: TextStyle["alreadyTyped"][];
  /** Some number or time is known to be invalid, or in no spelling that the specs declare. This changes only the speed. */
  hasOddValues?: boolean;
  /** Whether every value of a column is known to match its target's pattern. Call it only when `tally` may be called. */
  matchesPattern?(column: number): boolean;
  /** Set with `alreadyTyped`: a scan of the values as they are written. */
  asText?(): Promise<Scan>;
  /** A faster scan that converts to these types while it reads, if the file allows that. */
  typed?(targets: readonly (ColumnTarget | undefined)[]): Promise<Scan | undefined>;
  /** The row number that a spreadsheet or an editor shows for the first data row. */
  firstRow: number;
  /** Call this only after `isMisread` has returned false. Absent for a format that only the engine reads. */
  tally?(): Tally;
  /** A table of corrections to the engine's row numbers. See `Origins`. */
  drift?(): Promise<string | undefined>;
  /** Set if the engine reads the file directly, before the file is known to be regular. */
  fallback?: {
    /** SQL that is true for a row which shows that the file is not regular. */
    when?: string;
    /** Whether the file has content that the engine would silently misread. Await one call before the next. */
    isMisread(): Promise<boolean>;
    /** The slower scan. It is used if either test is true, the engine refuses the file, or the row counts differ. */
    scan(): Promise<Scan>;
  };
  /** Called if the engine refuses the rows and there is no fallback. It throws the cause. */
  diagnose?(): Promise<never>;
  /** Rows that could not be split into the header's columns: a table of (row, line), and what is wrong with the first. */
  ragged?: { table: string; problem: string; remedy: string };
}

/** The value that an earlier file of the input has left under `key`, or else a new one. */
export function remembered<T>({ learnt }: Pick<ScanRequest, "learnt">, key: string, create: () => T): T {
  const value = (learnt?.get(key) as T | undefined) ?? create();
  learnt?.set(key, value);
  return value;
}

export function cellNames(width: number): string[] {
  return Array.from({ length: width }, (_, index) => `c${index}`);
}

export type Scanner = (request: ScanRequest) => Promise<Scan>;

/** The file fails the check `readable`. The message follows the file's name, and quotes none of its values. */
export class UnreadableFile extends Error {
  constructor(
    message: string,
    readonly remedy: string,
    readonly row?: number,
  ) {
    super(message);
  }
}

export function rowTooLong(row: number): UnreadableFile {
  const message = `has a row longer than ${mebibytes(LIMITS.recordBytes)}, which is the limit`;
  return new UnreadableFile(message, "Look for a quote or bracket that is never closed, or split the row.", row);
}
