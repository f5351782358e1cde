import { literal } from "../base/quote.js";
import { RESERVED_PREFIX } from "../spec/names.js";
import {
  argumentsOfType,
  DATETIME,
  exactScale,
  fieldsOfType,
  INSTANT,
  isNestedType,
  itemOfType,
  JSON_TYPE,
  TEXT,
} from "../types/engine-types.js";
import { minified } from "./json-text.js";

/** DuckDB prints these three powers of two wrongly. It prints the first as twice its value. */
const MISPRINTED = [2 ** 81, 2 ** 91, 2 ** 807];

export function doubleText(value: string): string {
  const corrections = MISPRINTED.map((power) => `when ${power} then '${power}'`).join(" ");
  const signed = `case when ${value} < 0 then '-' else '' end || case abs(${value}) ${corrections} end`;
  return `case when abs(${value}) in (${MISPRINTED.join(", ")}) then ${signed} else cast(${value} as varchar) end`;
}

export function fieldOf(struct: string, name: string): string {
  return `struct_extract(${struct}, ${literal(name)})`;
}

function quotedText(text: string): string {
  return `cast(to_json(${text}) as varchar)`;
}

/** A value as exact JSON text, and null for null. The engine's own writer drops the zeros at the end of a decimal. */
export function jsonOf(value: string, type: string, level = 0): string {
  const part = (inner: string, innerType: string): string => `coalesce(${jsonOf(inner, innerType, level + 1)}, 'null')`;
  const enclosed = (open: string, parts: string[], close: string): string =>
    `case when ${value} is not null then concat('${open}', ${parts.join(", ',', ")}, '${close}') end`;
  const each = `${RESERVED_PREFIX}each${level}`;
  const joined = (list: string, body: string): string[] => [
    `array_to_string(list_transform(${list}, lambda ${each}: ${body}), ',')`,
  ];
  const [item, fields, tuple] = [itemOfType(type), fieldsOfType(type), argumentsOfType(type, "TUPLE")];
  const [keyType, valueType] = argumentsOfType(type, "MAP") ?? [];
  if (item) return enclosed("[", joined(value, part(each, item)), "]");
  if (tuple)
    return enclosed(
      "[",
      tuple.map((inner, index) => part(`struct_extract(${value}, ${index + 1})`, inner)),
      "]",
    );
  if (fields) {
    const members = fields.map(
      ({ name, type: inner }) => `${literal(`${JSON.stringify(name)}:`)}, ${part(fieldOf(value, name), inner)}`,
    );
    return enclosed("{", members, "}");
  }
  if (keyType && valueType) {
    const key = quotedText(textOf(fieldOf(each, "key"), keyType));
    return enclosed(
      "{",
      joined(`map_entries(${value})`, `${key} || ':' || ${part(fieldOf(each, "value"), valueType)}`),
      "}",
    );
  }
  if (type === JSON_TYPE) return minified(`cast(${value} as varchar)`);
  if (isNestedType(type)) return quotedText(value);
  const text = textOf(value, type);
  // JSON has no number for NaN or infinity.
  if (type === "DOUBLE" || type === "FLOAT")
    return `case when isfinite(${value}) then ${text} else ${quotedText(text)} end`;
  return type === "BOOLEAN" || exactScale(type) !== undefined ? text : quotedText(text);
}

/** A value as exact text: decimals keep their scale, times are ISO 8601, instants are in UTC, and nested values are JSON. */
export function textOf(value: string, type: string): string {
  if (type === TEXT) return value;
  if (type === "DOUBLE") return doubleText(value);
  if (type === INSTANT) {
    const utc = `replace(cast(make_timestamp(epoch_us(${value})) as varchar), ' ', 'T') || 'Z'`;
    return `case when isfinite(${value}) then ${utc} else cast(${value} as varchar) end`;
  }
  if (type === DATETIME) {
    const text = `cast(${value} as varchar)`;
    // An earlier value has ` (BC)` after its date.
    return `case when ${value} >= date '0001-01-01' then replace(${text}, ' ', 'T') else ${text} end`;
  }
  if (type !== JSON_TYPE && isNestedType(type)) return jsonOf(value, type);
  const scale = exactScale(type);
  // DuckDB writes 0.50 as `.50` if the decimal type has no digits before the point.
  const lacksLeadingZero = type === `DECIMAL(${scale},${scale})`;
  return lacksLeadingZero
    ? `regexp_replace(cast(${value} as varchar), '^(-?)\\.', '\\10.')`
    : `cast(${value} as varchar)`;
}
