import { LIMITS } from "../base/limits.js";
import { type ColumnType, PLAIN_TYPES, parseType } from "../types/column-type.js";
import type { Diagnostics } from "./diagnostic.js";
import type { Place } from "./place.js";
import { correction, type Remedy } from "./remedy.js";

/** Type names from other tools, used for suggestions. */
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
  jsonb: "json",
  timestamptz: "timestamp",
};

function typeRemedy(text: string): Remedy {
  const name = text
    .toLowerCase()
    .replace(/[(<].*/s, "")
    .trim();
  if (/^(list|array|struct|object|record|row|map)$|\]$/.test(name)) {
    const form = 'list<T> or struct<name: T, ...> in quotes, such as "list<struct<id: integer, tag: string>>"';
    const limits = `${LIMITS.typeDepth} levels and ${LIMITS.typeParts} parts at most`;
    return `Write ${form}, with known types, distinct names, and ${limits}. For any other shape, use json.`;
  }
  if (/^(decimal|numeric|money)$/.test(name))
    return "Write decimal(p,s), such as decimal(12,2): p digits in all, 38 at most, and s of them after the point.";
  const ownName = Object.hasOwn(OTHER_NAMES, name) ? String(OTHER_NAMES[name]) : name;
  const remedy = correction(ownName, [...PLAIN_TYPES, "decimal(p,s)"]);
  return typeof remedy === "string" ? remedy : { ...remedy, written: text };
}

/** Reports an unknown type, and returns undefined for it. */
export function readType(text: string, at: Place, diagnostics: Diagnostics): ColumnType | undefined {
  const type = parseType(text);
  if (type) return type;
  diagnostics.report("unknown-type", at, `Unknown type ${text}.`, typeRemedy(text));
  return undefined;
}
