// What the loader will make of each of a file's columns, for formats whose values have types of their own.
import { byName, fold } from "../../base/words.js";
import type { ColumnType } from "../../spec/column-type.js";
import type { Expected } from "./expectation.js";
import { nameColumns } from "./headers.js";
import type { ScanRequest, Wanted } from "./scan.js";

export interface ColumnUse {
  /** False for a column that `extra: ignore` leaves out: nothing in it can be at fault. */
  isRead: boolean;
  /** It is converted as it is read, and not left for the recipe to deal with. */
  isTyped: boolean;
  kind: ColumnType["kind"];
  isNumeric: boolean;
  /** The column's own date or time format. */
  format?: string;
}

export function usesOf(headers: readonly string[], { wanted, settings }: ScanRequest, row?: number): ColumnUse[] {
  const ignoresExtra = settings.extra === "ignore";
  const known = byName<Wanted & Partial<Expected>>(wanted);
  return nameColumns(headers, wanted, ignoresExtra, row).map(({ name, isWanted }) => {
    const column = isWanted ? known.get(fold(name)) : undefined;
    const kind = column?.type?.kind ?? "string";
    const isNumeric = kind === "integer" || kind === "decimal" || kind === "number";
    const isTyped = Boolean(column?.type && !column.recomputed);
    return { isRead: isWanted || !ignoresExtra, isTyped, kind, isNumeric, format: column?.format };
  });
}
