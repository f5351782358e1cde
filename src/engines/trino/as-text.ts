// SQL that gives a value as exact text, for the Trino types that DataRaft has no type for.
import { assertPresent } from "../../base/errors.js";
import { identifier } from "../../base/quote.js";
import type { TypeSignature } from "./types.js";

const asVarchar = (value: string): string => `cast(${value} as varchar)`;

/** The simple types that Trino cannot cast to JSON, and how each becomes text. */
const TEXT_FORMS: Record<string, (value: string) => string> = {
  // Padding is not part of a char's value.
  char: (value) => `rtrim(${asVarchar(value)}, ' ')`,
  // As PostgreSQL writes bytes, so that both sources give the same text.
  varbinary: (value) => `('\\x' || lower(to_hex(${value})))`,
  "timestamp with time zone": (value) => `to_iso8601(at_timezone(${value}, 'UTC'))`,
  time: asVarchar,
  "time with time zone": asVarchar,
  "interval year to month": asVarchar,
  "interval day to second": asVarchar,
  uuid: asVarchar,
  ipaddress: asVarchar,
  ObjectId: asVarchar,
};

/** Trino casts a map to JSON only if its keys have one of these types. */
const JSON_KEYS = ["boolean", "tinyint", "smallint", "integer", "bigint", "real", "double", "decimal", "varchar"];
const JSON_VALUES = [...JSON_KEYS, "date", "timestamp", "json", "unknown"];
const NESTED = ["array", "map", "row"];

/** An array's element, a map's key and value, or a row's fields. */
function partsOf(type: TypeSignature): { name?: string; type: TypeSignature }[] {
  return type.arguments.flatMap(({ kind, value }) => {
    if (kind === "NAMED_TYPE") return { name: value.fieldName?.name, type: value.typeSignature };
    return kind === "TYPE" ? { type: value } : [];
  });
}

/** The name of the type, or of a type inside it, that has no exact text: a sketch or a geometry, for example. */
export function unreadableType(type: TypeSignature): string | undefined {
  const { rawType } = type;
  if (!NESTED.includes(rawType)) return rawType in TEXT_FORMS || JSON_VALUES.includes(rawType) ? undefined : rawType;
  return partsOf(type)
    .map((part) => unreadableType(part.type))
    .find(Boolean);
}

function rowAsJson(value: string, type: TypeSignature): string {
  const fields = partsOf(type);
  const values = fields.map((field, index) => asJson(`${value}[${index + 1}]`, field.type)).join(", ");
  const names = new Set(fields.flatMap(({ name }) => name ?? []));
  const named = [...names].map((name) => `${identifier(name)} json`).join(", ");
  // An object with a repeated key would lose values in most JSON parsers.
  const whole = names.size === fields.length ? `cast(row(${values}) as row(${named}))` : `array[${values}]`;
  return `if(${value} is not null, ${whole})`;
}

/** The value with each part that Trino cannot cast to JSON replaced by its text. */
function castable(value: string, type: TypeSignature): string {
  const part = (index: number): TypeSignature => assertPresent(partsOf(type)[index]).type;
  switch (type.rawType) {
    case "array":
      return `transform(${value}, item -> ${castable("item", part(0))})`;
    case "map": {
      const map = `transform_values(${value}, (k, v) -> ${castable("v", part(1))})`;
      return JSON_KEYS.includes(part(0).rawType) ? map : `transform_keys(${map}, (k, v) -> ${asText("k", part(0))})`;
    }
    case "row":
      return rowAsJson(value, type);
    default:
      return TEXT_FORMS[type.rawType]?.(value) ?? value;
  }
}

function asJson(value: string, type: TypeSignature): string {
  return `cast(${castable(value, type)} as json)`;
}

/** Arrays, maps and rows become JSON text. The type must not be unreadable. */
export function asText(value: string, type: TypeSignature): string {
  if (type.rawType === "json" || NESTED.includes(type.rawType)) return `json_format(${asJson(value, type)})`;
  return (TEXT_FORMS[type.rawType] ?? asVarchar)(value);
}
