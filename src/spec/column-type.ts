import { suggest } from "../base/words.js";
import type { Diagnostics } from "./diagnostic.js";
import type { Place } from "./place.js";

const PLAIN_TYPES = ["string", "integer", "number", "boolean", "date", "time", "timestamp"] as const;

export type ColumnType = { kind: (typeof PLAIN_TYPES)[number] } | { kind: "decimal"; precision: number; scale: number };

/** What other tools call our types. */
const OTHER_NAMES: Record<string, string> = {
  int: "integer",
  bigint: "integer",
  long: "integer",
  text: "string",
  str: "string",
  varchar: "string",
  float: "number",
  double: "number",
  bool: "boolean",
  datetime: "timestamp",
  timestamptz: "timestamp",
};

export function parseType(text: string): ColumnType | undefined {
  const name = text.trim().toLowerCase();
  const kind = PLAIN_TYPES.find((type) => type === name);
  if (kind) return { kind };
  const [precision = 0, scale = 0] = /^decimal\s*\(\s*(\d+)\s*,\s*(\d+)\s*\)$/.exec(name)?.slice(1).map(Number) ?? [];
  return precision >= 1 && precision <= 38 && scale <= precision ? { kind: "decimal", precision, scale } : undefined;
}

export function typeName(type: ColumnType): string {
  return type.kind === "decimal" ? `decimal(${type.precision},${type.scale})` : type.kind;
}

export function isNumeric({ kind }: ColumnType): boolean {
  return kind === "integer" || kind === "decimal" || kind === "number";
}

/** Undefined where the type is unknown, which is reported. */
export function readType(text: string, at: Place, diagnostics: Diagnostics): ColumnType | undefined {
  const type = parseType(text);
  if (type) return type;
  const name = text.toLowerCase().replace(/\(.*/, "").trim();
  const remedy = /^(decimal|numeric|money)$/.test(name)
    ? "Write decimal(p,s), such as decimal(12,2): p digits in all, 38 at most, and s of them after the point."
    : suggest(Object.hasOwn(OTHER_NAMES, name) ? String(OTHER_NAMES[name]) : name, [...PLAIN_TYPES, "decimal(p,s)"]);
  diagnostics.report(at, `Unknown type ${text}.`, remedy);
  return undefined;
}
