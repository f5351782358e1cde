// Spells the types of a prepared statement's columns as `describe` does.
import type { DuckDBType } from "@duckdb/node-api";
import { DuckDBTypeId } from "@duckdb/node-api/lib/DuckDBTypeId.js";
import { structType } from "../../types/engine-types.js";

/** The client library has DuckDB's own spelling for these. */
const PLAIN =
  /^(BOOLEAN|U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL\(.*|VARCHAR|DATE|TIME|TIMESTAMP( WITH TIME ZONE)?)$/;

/** Undefined if the type is or holds a rare one. */
export function spellingOf(type: DuckDBType): string | undefined {
  if (type.alias) return type.alias === "JSON" ? type.alias : undefined;
  if (type.typeId === DuckDBTypeId.LIST) return spellingOf(type.valueType)?.concat("[]");
  if (type.typeId !== DuckDBTypeId.STRUCT) return PLAIN.exec(String(type))?.[0];
  const fields = type.entryTypes.map((entry, index) => ({
    name: type.entryNames[index] ?? "",
    type: spellingOf(entry) ?? "",
  }));
  return fields.length && fields.every((field) => field.name && field.type) ? structType(fields) : undefined;
}
