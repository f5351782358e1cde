import { LIMITS } from "../base/limits.js";
import { identifier } from "../base/quote.js";
import { foldName } from "../base/words.js";
import { splitName, splitParts } from "./type-syntax.js";

export const PLAIN_TYPES = [
  "string",
  "integer",
  "number",
  "boolean",
  "date",
  "time",
  "datetime",
  "timestamp",
  "json",
] as const;

export interface StructField {
  name: string;
  type: ColumnType;
}

export type ColumnType =
  | { [Kind in (typeof PLAIN_TYPES)[number]]: { kind: Kind } }[(typeof PLAIN_TYPES)[number]]
  | { kind: "decimal"; precision: number; scale: number }
  | { kind: "list"; item: ColumnType }
  | { kind: "struct"; fields: StructField[] };

export type NestedType = Extract<ColumnType, { kind: "json" | "list" | "struct" }>;

export type ScalarType = Exclude<ColumnType, NestedType>;

export function isNested(type: ColumnType): type is NestedType {
  return type.kind === "json" || type.kind === "list" || type.kind === "struct";
}

/** The type itself, and every type inside it. */
export function typesIn(type: ColumnType): ColumnType[] {
  if (type.kind === "list") return [type, ...typesIn(type.item)];
  return type.kind === "struct" ? [type, ...type.fields.flatMap((field) => typesIn(field.type))] : [type];
}

/** Undefined if a name is empty or repeated, or a field has no type. Like columns, fields ignore case. */
export function structOf(given: readonly { name: string; type: ColumnType | undefined }[]): ColumnType | undefined {
  const fields = given.flatMap(({ name, type }) => (name && type ? { name, type } : []));
  const names = new Set(fields.map(({ name }) => foldName(name)));
  return names.size && names.size === given.length ? { kind: "struct", fields } : undefined;
}

function parseAt(text: string, depth: number): ColumnType | undefined {
  const [, container, inside = ""] = /^(list|struct)\s*<(.*)>$/is.exec(text.trim()) ?? [];
  if (container && depth === LIMITS.typeDepth) return undefined;
  if (container?.toLowerCase() === "list") {
    const item = parseAt(inside, depth + 1);
    return item && { kind: "list", item };
  }
  if (container) {
    const fields = splitParts(inside).map(splitName);
    return structOf(
      fields.map(([name, rest]) => ({ name, type: rest[0] === ":" ? parseAt(rest.slice(1), depth + 1) : undefined })),
    );
  }
  const name = text.trim().toLowerCase();
  const kind = PLAIN_TYPES.find((type) => type === name);
  if (kind) return { kind };
  const [precision = 0, scale = 0] = /^decimal\s*\(\s*(\d+)\s*,\s*(\d+)\s*\)$/.exec(name)?.slice(1).map(Number) ?? [];
  return precision >= 1 && precision <= 38 && scale <= precision ? { kind: "decimal", precision, scale } : undefined;
}

export function parseType(text: string): ColumnType | undefined {
  const type = parseAt(text, 0);
  return type && typesIn(type).length <= LIMITS.typeParts ? type : undefined;
}

function fieldText({ name, type }: StructField): string {
  return `${/^[\p{L}\p{N}_]+$/u.test(name) ? name : identifier(name)}: ${typeName(type)}`;
}

export function typeName(type: ColumnType): string {
  if (type.kind === "list") return `list<${typeName(type.item)}>`;
  if (type.kind === "struct") return `struct<${type.fields.map(fieldText).join(", ")}>`;
  return type.kind === "decimal" ? `decimal(${type.precision},${type.scale})` : type.kind;
}

export function isNumeric({ kind }: ColumnType): boolean {
  return kind === "integer" || kind === "decimal" || kind === "number";
}

export function isTemporal({ kind }: ColumnType): boolean {
  return kind === "date" || kind === "time" || kind === "datetime" || kind === "timestamp";
}
