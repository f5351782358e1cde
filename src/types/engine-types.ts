import { type ColumnType, parseType } from "./column-type.js";

export const TEXT = "VARCHAR";
export const INSTANT = "TIMESTAMP WITH TIME ZONE";

const ENGINE_TYPES = {
  string: TEXT,
  integer: "BIGINT",
  number: "DOUBLE",
  boolean: "BOOLEAN",
  date: "DATE",
  time: "TIME",
  timestamp: INSTANT,
};

export function engineType(type: ColumnType): string {
  return type.kind === "decimal" ? `DECIMAL(${type.precision},${type.scale})` : ENGINE_TYPES[type.kind];
}

/** The type that holds an engine type's values, for a column that no contract names. */
export function columnTypeFor(type: string): ColumnType {
  if (/^(U?HUGEINT|UBIGINT|BIGNUM)$/.test(type)) return { kind: "decimal", precision: 38, scale: 0 };
  if (/^U?(TINYINT|SMALLINT|INTEGER|BIGINT)$/.test(type)) return { kind: "integer" };
  if (type === "DOUBLE" || type === "FLOAT") return { kind: "number" };
  if (/^TIMESTAMP(_[A-Z]+| WITH TIME ZONE)?$/.test(type)) return { kind: "timestamp" };
  return parseType(type) ?? { kind: "string" };
}

/** Digits after the point, for integers and decimals. Undefined for other types. */
export function exactScale(type: string): number | undefined {
  const held = columnTypeFor(type);
  return held.kind === "decimal" ? held.scale : held.kind === "integer" ? 0 : undefined;
}

/** Whether the engine compares and unites values of these types without changing any. */
export function areCompatible(a: string, b: string): boolean {
  return a === b || (exactScale(a) !== undefined && exactScale(b) !== undefined);
}
