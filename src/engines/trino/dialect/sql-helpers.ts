// Small SQL helpers that the files of the Trino dialect share.
import { literal } from "../../../base/quote.js";
import { INSTANT } from "../../../types/engine-types.js";

const TYPES: Record<string, string> = {
  HUGEINT: "BIGINT",
  FLOAT: "real",
  TIME: "time(6)",
  TIMESTAMP: "timestamp(6)",
  [INSTANT]: "timestamp(6) with time zone",
  '"NULL"': "integer",
};

export function trinoType(type: string): string {
  return TYPES[type] ?? type;
}

/** Lets `body` use `value` under `name`. The value is computed once, and only if the expression is evaluated. */
export function withValue(name: string, value: string, body: string): string {
  return `transform(array[${value}], ${name} -> ${body})[1]`;
}

export function toLocalTime(instant: string, zone: string): string {
  return `cast(at_timezone(${instant}, ${literal(zone)}) as timestamp(6))`;
}

/** Converts a local time in `zone` to an instant. A cast would use the session's time zone instead. */
export function fromLocalTime(clock: string, zone: string): string {
  return `with_timezone(${clock}, ${literal(zone)})`;
}
