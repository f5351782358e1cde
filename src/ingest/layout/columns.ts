// Tells formats with typed values, such as Parquet, how the loader will use each column.
import { byName, foldName } from "../../base/words.js";
import { refusesPlainNumbers } from "../../compile/text-style.js";
import type { ColumnType } from "../../types/column-type.js";
import type { ExpectedColumn } from "./expectation.js";
import { nameColumns } from "./headers.js";
import type { ScanRequest, WantedColumn } from "./scan.js";

export interface ColumnUse {
  /** False for a column that `extra: ignore` leaves out. Its values cause no errors. */
  isRead: boolean;
  /** The column is converted when it is read, and not later by the recipe. */
  isTyped: boolean;
  kind: ColumnType["kind"];
  isNumeric: boolean;
  /** A stored number must be written with an exponent, so that it is not taken for text such as `1.200`. */
  needsExponent: boolean;
  /** The column's own date or time format. */
  format?: string;
}

export function usesOf(headers: readonly string[], { wanted, settings }: ScanRequest, row?: number): ColumnUse[] {
  const ignoresExtra = settings.extra === "ignore";
  const known = byName<WantedColumn & Partial<ExpectedColumn>>(wanted);
  return nameColumns(headers, wanted, ignoresExtra, row).map(({ name, isWanted }) => {
    const column = isWanted ? known.get(foldName(name)) : undefined;
    const kind = column?.type?.kind ?? "string";
    const isNumeric = kind === "integer" || kind === "decimal" || kind === "number";
    const isTyped = Boolean(column?.type && !column.recomputed);
    const needsExponent = refusesPlainNumbers(column ?? {});
    return { isRead: isWanted || !ignoresExtra, isTyped, kind, isNumeric, needsExponent, format: column?.format };
  });
}
