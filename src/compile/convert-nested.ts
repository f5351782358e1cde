// Converts to `json`, lists and structs, from JSON text or from the engine's nested values. Each value inside is
// converted as a column's value is, and the whole fits only if every part does. Only DuckDB has these types.
import { literal } from "../base/quote.js";
import { findNamed } from "../base/words.js";
import { type ColumnType, isNested, type NestedType, type ScalarType, type StructField } from "../types/column-type.js";
import { engineType, fieldsOfType, itemOfType, JSON_TYPE, TEXT } from "../types/engine-types.js";
import { isJson, MARK, minified, withPlainNumbers, withQuotedNumbers } from "./json-text.js";
import type { DefineValue } from "./layers.js";
import { mapItems } from "./map-items.js";
import { fieldOf, jsonOf, textOf } from "./render.js";

/** Stands for the engine type of a part of `withQuotedNumbers`. */
const QUOTED_JSON = "quoted JSON";

export type ConvertScalar = (
  source: string,
  from: string,
  type: ScalarType,
  define: DefineValue,
) => { value: string; rejected?: string };

interface Scope {
  define: DefineValue;
  level: number;
  convertScalar: ConvertScalar;
}

interface Part {
  value: string;
  /** Conditions, of which one is true if the part does not fit. The others may be null. */
  faults: string[];
}

function packed({ value, faults }: Part): string {
  return `{converted: ${value}, fails: ${faults.map((fault) => `(${fault})`).join(" or ") || "false"}}`;
}

/** Null for text that is not JSON. */
function validJson(source: string, from: string, define: DefineValue): Part {
  const text = define(from === TEXT || from === JSON_TYPE ? `cast(${source} as ${TEXT})` : jsonOf(source, from));
  const value = define(`case when ${isJson(text)} then ${text} end`);
  return { value, faults: [`${value} is null and ${text} is not null`] };
}

function toJson(source: string, from: string, { define }: Scope): Part {
  const { value, faults } =
    from === QUOTED_JSON ? { value: define(withPlainNumbers(source)), faults: [] } : validJson(source, from, define);
  return { value: `cast(nullif(${define(minified(value))}, 'null') as ${JSON_TYPE})`, faults };
}

function toScalar(source: string, from: string, type: ScalarType, { define, convertScalar }: Scope): Part {
  const isQuoted = from === QUOTED_JSON;
  const string = isQuoted ? define(`json_extract_string(${source}, '$')`) : source;
  const text = `case
    when not prefix(${source}, '"') then ${withPlainNumbers(string)}
    when suffix(${string}, '${MARK}') then ${string}[:-2] else ${string}[2:]
  end`;
  const { value, rejected } = isQuoted
    ? convertScalar(define(text), TEXT, type, define)
    : convertScalar(source, from, type, define);
  return { value, faults: rejected ? [`(${rejected}) is not null`] : [] };
}

function toList(items: string, from: string, item: ColumnType, scope: Scope): Part {
  const { define, level } = scope;
  const parts = define(
    mapItems(items, level + 1, (source, inner) =>
      packed(convertPart(source, from, item, { ...scope, define: inner, level: level + 1 })),
    ),
  );
  return {
    value: `list_transform(${parts}, lambda part: part.converted)`,
    faults: [`list_contains(list_transform(${parts}, lambda part: part.fails), true)`],
  };
}

/** `find` gives a field's source and its engine type. */
function toStruct(
  source: string,
  fields: readonly StructField[],
  find: (name: string, index: number) => [source: string, from: string],
  scope: Scope,
): Part {
  const parts = fields.map(({ name, type }, index) => {
    const [value, from] = find(name, index);
    return { name, ...convertPart(scope.define(value), from, type, scope) };
  });
  const members = parts.map(({ name, value }) => `${literal(name)}: ${value}`);
  return {
    value: `case when ${source} is not null then {${members.join(", ")}} end`,
    faults: parts.flatMap(({ faults }) => faults),
  };
}

function failingIf(fault: string, { value, faults }: Part): Part {
  return { value, faults: [fault, ...faults] };
}

function fromQuotedJson(source: string, type: Exclude<NestedType, { kind: "json" }>, scope: Scope): Part {
  const json = scope.define(`case when prefix(${source}, '${type.kind === "list" ? "[" : "{"}') then ${source} end`);
  const hasOtherShape = `${json} is null and cast(${source} as ${TEXT}) <> 'null'`;
  if (type.kind === "list")
    return failingIf(hasOtherShape, toList(`json_extract(${json}, '$[*]')`, QUOTED_JSON, type.item, scope));
  const pointers = type.fields.map(({ name }) =>
    literal(`/${name.replaceAll("~", "~0").replaceAll("/", "~1")}${MARK}`),
  );
  const found = scope.define(`json_extract(${json}, [${pointers.join(", ")}])`);
  // A key that is repeated, or that the type does not have, would be lost.
  const losesKeys = `len(json_keys(${json})) <> list_count(${found})`;
  const struct = toStruct(json, type.fields, (_, index) => [`${found}[${index + 1}]`, QUOTED_JSON], scope);
  return failingIf(hasOtherShape, failingIf(losesKeys, struct));
}

function convertPart(source: string, from: string, type: ColumnType, scope: Scope): Part {
  if (!isNested(type)) return toScalar(source, from, type, scope);
  if (type.kind === "json") return toJson(source, from, scope);
  if (from === QUOTED_JSON) return fromQuotedJson(source, type, scope);
  const [item, given] = [itemOfType(from), fieldsOfType(from)];
  if (type.kind === "list" && item) return toList(source, item, type.item, scope);
  if (type.kind === "struct" && given?.every(({ name }) => findNamed(type.fields, name))) {
    const find = (name: string): [string, string] => {
      const field = findNamed(given, name);
      return field ? [fieldOf(source, field.name), field.type] : [`cast(null as ${TEXT})`, TEXT];
    };
    return toStruct(source, type.fields, find, scope);
  }
  const json = validJson(source, from, scope.define);
  const quoted = scope.define(`json_extract(${withQuotedNumbers(json.value)}, '$')`);
  const { value, faults } = fromQuotedJson(quoted, type, scope);
  return { value, faults: [...json.faults, ...faults] };
}

export function convertNested(
  source: string,
  from: string,
  type: NestedType,
  define: DefineValue,
  convertScalar: ConvertScalar,
): { value: string; rejected: string } {
  // In a list of one, the fields of a struct are converted side by side and add no layers to the query.
  const converted = mapItems(`[${source}]`, 0, (item, inner) =>
    packed(convertPart(item, from, type, { define: inner, level: 0, convertScalar })),
  );
  const part = define(`${converted}[1]`);
  return {
    value: `case when ${part}.fails is not true then cast(${part}.converted as ${engineType(type)}) end`,
    rejected: `case when ${part}.fails then ${textOf(source, from)} end`,
  };
}
