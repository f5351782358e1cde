// The type of an ODCS array or object. Its parts keep their types, but a contract has no settings for them.
import type { Notes } from "../../conversion/notes.js";
import { type ColumnType, parseType, structOf, typeName } from "../../types/column-type.js";
import { rulesUnder } from "./draft.js";
import type { Element } from "./element.js";
import { ISO_FORMATS, typeOf } from "./import-types.js";

const JSON_VALUE: ColumnType = { kind: "json" };

function hasType(part: Element): boolean {
  return Boolean(part.peek("logicalType") ?? part.peek("physicalType"));
}

function noteRules(part: Element, notes: Notes): void {
  for (const rule of rulesUnder(part)) {
    notes.add("check", rule.name, "It is on a nested value.");
    rule.markAllRead();
  }
}

function partsOf(parent: Element, keys: readonly string[]): Element[] {
  return keys.flatMap((key) => (parent.peek(key)?.entries ? parent.child(key) : []));
}

function allPartsOf(parent: Element): Element[] {
  return [...parent.list("properties", "name"), ...partsOf(parent, ["items", "map", "key", "value"])];
}

function noteUnchecked(parts: readonly Element[], notes: Notes): void {
  for (const part of parts) {
    notes.add("column", part.name, "A value inside a json column is not checked on its own.");
    noteRules(part, notes);
    noteUnchecked(allPartsOf(part), notes);
    part.markAllRead();
  }
}

function partType(part: Element, notes: Notes): ColumnType {
  const options = part.child("logicalTypeOptions");
  const type = anyTypeOf(part, options, notes);
  const format = options.peek("format")?.typed ?? "";
  if (format === "i64" || format === "f64" || ISO_FORMATS.has(format)) options.take("format");
  const lost = [...["required", "unique"].filter((key) => part.flag(key)), ...options.unreadKeys()];
  for (const key of lost) notes.add("check", `${part.name}.${key}`, "Only the type of a nested value is checked.");
  options.markAllRead();
  noteRules(part, notes);
  return type;
}

function anyTypeOf(property: Element, options: Element, notes: Notes): ColumnType {
  const type = typeOf(property, options, notes);
  const parts = allPartsOf(property);
  const [first] = parts;
  const logical = property.peek("logicalType")?.typed.toLowerCase();
  const isDescribed = type.kind === "json" && first && parts.every(hasType);
  if (isDescribed && logical === "array" && property.peek("items") && parts.length === 1) {
    first.take("name");
    return { kind: "list", item: partType(first, notes) };
  }
  const names = parts.map((part) => part.peek("name")?.typed.normalize("NFC") ?? "");
  if (isDescribed && logical === "object" && structOf(names.map((name) => ({ name, type })))) {
    for (const part of parts) part.take("name");
    return {
      kind: "struct",
      fields: parts.map((part, at) => ({ name: names[at] ?? "", type: partType(part, notes) })),
    };
  }
  noteUnchecked(parts, notes);
  return type;
}

export function columnTypeOf(property: Element, options: Element, notes: Notes): ColumnType {
  const type = parseType(typeName(anyTypeOf(property, options, notes)));
  if (!type) notes.add("column", property.name, "It is too deep or too large for a type, so the column is json.");
  return type ?? JSON_VALUE;
}
