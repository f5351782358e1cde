// Parquet field ids, by which other tools follow a column from release to release.
import { assertPresent } from "../../base/errors.js";
import { LIMITS } from "../../base/limits.js";
import { literal } from "../../base/quote.js";
import { type ColumnType, parseType } from "../../types/column-type.js";

/** The ids of items and fields start here, above those of columns. Each column has a range of its own. */
const FIRST_NESTED_ID = 1_000_000;

function idsOf(type: ColumnType, id: number | undefined, nextId: () => number): string {
  if (type.kind !== "list" && type.kind !== "struct") return String(id);
  const parts = type.kind === "list" ? [{ name: "element", type: type.item }] : type.fields;
  const ids = parts.map((part) => `${literal(part.name)}: ${idsOf(part.type, nextId(), nextId)}`);
  return `{__duckdb_field_id: ${id}, ${ids.join(", ")}}`;
}

/** The value of the engine's option `field_ids`. */
export function fieldIds(columns: readonly { name: string; type: string; id?: number }[]): string {
  const ids = columns.map(({ name, type, id }) => {
    let next = FIRST_NESTED_ID + (id ?? 0) * LIMITS.typeParts;
    return `${literal(name)}: ${idsOf(assertPresent(parseType(type)), id, () => next++)}`;
  });
  return `{${ids.join(", ")}}`;
}
