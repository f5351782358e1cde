// The column type for an ODCS property's logical and physical types.

import type { Notes } from "../../conversion/notes.js";
import { type ColumnType, parseType } from "../../types/column-type.js";
import type { Element } from "./element.js";

const PHYSICAL: [RegExp, ColumnType["kind"]][] = [
  [/^(u?(tiny|small|medium|big)?int(eger|\d+)?|(small|big)?serial|long|short)\b/, "integer"],
  [/^(float\d*|double|real|decimal\d*|(big)?numeric|number)\b/, "number"],
  [/^(jsonb?|variant)$/, "json"],
  [/^bool(ean)?\b/, "boolean"],
  [/^(timestamp|(small)?datetime)/, "timestamp"],
  [/^time(tz)?\b/, "time"],
  [/^date\b/, "date"],
  [/^(n?(var)?char|bpchar|string|text|uuid)/, "string"],
];

/** Integer formats that 64 signed bits cannot hold. */
const WIDE = new Map(Object.entries({ u64: "decimal(20,0)", i128: "decimal(38,0)", u128: "decimal(38,0)" }));

/** JSON Schema's formats, which datacontract-cli passes on. They mean ISO 8601, which is the default here. */
export const ISO_FORMATS = new Map(Object.entries({ date: "date", "date-time": "timestamp", time: "time" }));

const NESTED = ["object", "array", "map", "vector"];

const DECIMAL = /^(decimal\d*|(big)?numeric|number)\b/;
/** How Avro stores a decimal. */
const BYTES = /^(bytes|fixed)?$/;

/** datacontract-cli writes precision and scale as custom properties, and earlier wrote them as options. */
function decimalOf(property: Element, options: Element, physical: string, notes: Notes): ColumnType | undefined {
  const given = (key: string): string | undefined => (options.peek(key) ?? property.peekCustom(key))?.typed;
  const isDecimal = DECIMAL.test(physical);
  // The precision of a FLOAT counts bits, so it must not make a decimal.
  if (!isDecimal && !(BYTES.test(physical) && given("precision") && (physical || given("scale")))) return undefined;
  // In ClickHouse's Decimal64(4), the one number is the scale.
  const inType = /\(\s*(\d+)\s*(?:,\s*(-?\d+)\s*)?\)/.exec(physical.replace(/^decimal\d+\((?=\d+\))/, "(38,"));
  const [precision, scale] = inType ? [inType[1], inType[2]] : [given("precision"), given("scale")];
  const type = (precision ?? scale) ? parseType(`decimal(${precision ?? 38},${scale ?? 0})`) : undefined;
  property.take("physicalType");
  if (type?.kind !== "decimal") {
    const message = "It is a decimal without a precision and a scale of at most 38 digits, so the column is a double.";
    notes.add("detail", `${property.name}.physicalType`, message);
    return undefined;
  }
  for (const key of ["precision", "scale"] as const) {
    if (Number(given(key)) !== type[key]) continue;
    options.take(key);
    property.takeCustom(key);
  }
  return type;
}

/** ODCS 3.0 has only `date` for dates, times and timestamps, and datacontract-cli may write 3.1 so too. */
function temporalOf(format: string, physical: string, stored: string | undefined): string {
  const letters = format.replace(/'[^']*'/g, "");
  if (/[Hh]/.test(letters)) return /[yuYd]/.test(letters) ? "timestamp" : "time";
  if (format) return ISO_FORMATS.get(format) ?? "date";
  // Avro stores a date as an int, and a timestamp as a long.
  if (physical === "long") return "timestamp";
  return stored === "timestamp" || stored === "time" ? stored : "date";
}

/** A default time zone makes local times instants. */
function hasNoZone(options: Element, physical: string): boolean {
  const isLocal = options.peek("timezone") ? !options.flag("timezone") : /_?ntz\b|without time zone/.test(physical);
  return isLocal && !options.peek("defaultTimezone");
}

/** The physical type only ever refines the logical one. Anything nested is `json` here. */
export function typeOf(property: Element, options: Element, notes: Notes): ColumnType {
  const format = options.peek("format")?.typed ?? "";
  const physical = property.peek("physicalType")?.typed.trim().toLowerCase() ?? "";
  const stored = PHYSICAL.find(([pattern]) => pattern.test(physical))?.[1];
  const logical = property.text("logicalType")?.toLowerCase() ?? stored;
  if (NESTED.includes(logical ?? "")) {
    if (stored === "json" || physical === logical) property.take("physicalType");
    return { kind: "json" };
  }
  const decimal = logical === "number" && decimalOf(property, options, physical, notes);
  if (decimal) return decimal;
  const refined = {
    number: stored === "integer" ? stored : "number",
    date: temporalOf(format, physical, stored),
    integer: WIDE.get(format || (/^(uint64|ubigint)$/.test(physical) ? "u64" : "")),
  };
  const type = parseType(new Map(Object.entries(refined)).get(logical ?? "") ?? logical ?? "");
  if (type?.kind === stored && !/\d\s*[)\]]/.test(physical)) property.take("physicalType");
  if (type?.kind === "timestamp" && hasNoZone(options, physical)) return { kind: "datetime" };
  if (type) return type;
  if (!logical) notes.add("remark", property.name, "It has no known type, so it is a string.");
  else notes.add("check", property.name, `Its type, ${logical}, is unknown: the column is a string.`);
  return { kind: "string" };
}
