// SQL that converts values to the same text that DuckDB writes for them, and back.
import { INSTANT, TEXT } from "../../../types/engine-types.js";
import { type FloatType, floatFromText, floatText } from "./float-text.js";
import { fromLocalTime, toLocalTime, trinoType, withValue } from "./sql-helpers.js";

const FLOATS: Record<string, FloatType> = { DOUBLE: "double", FLOAT: "real" };

function withoutTrailingZeros(value: string, type: string): string {
  return `rtrim(rtrim(cast(cast(${value} as ${trinoType(type)}) as varchar), '0'), '.')`;
}

/** Trino's year 0 is DuckDB's 1 BC. */
function withEra(value: string, text: string): string {
  const era = "g -> format('%04d%s (BC)', 1 - cast(g[1] as integer), g[2])";
  return `if(${value} < date '0001-01-01', regexp_replace(${text}, '^(-?\\d+)(.{6})', ${era}), ${text})`;
}

function withoutEra(text: string): string {
  const year = "g -> format('%05d%s', 1 - cast(g[1] as integer), g[2])";
  return `if(strpos(${text}, '(') > 0, regexp_replace(${text}, '^(\\d+)(.{6}) \\(BC\\)', ${year}), ${text})`;
}

export function textOf(value: string, type: string): string {
  if (type === TEXT) return value;
  const float = FLOATS[type];
  if (float) return floatText(value, float);
  if (type === INSTANT)
    return `(replace(${withValue("c", toLocalTime(value, "UTC"), textOf("c", "TIMESTAMP"))}, ' ', 'T') || 'Z')`;
  if (type === "TIMESTAMP") {
    const separator = `if(${value} < date '0001-01-01', ' ', 'T')`;
    return withEra(value, `replace(ltrim(${withoutTrailingZeros(value, type)}, '+'), ' ', ${separator})`);
  }
  if (type === "TIME") return withoutTrailingZeros(value, type);
  const text = `cast(${value} as varchar)`;
  return type === "DATE" ? withEra(value, text) : text;
}

/** Removes the `T` and `Z` of an ISO timestamp in UTC, because Trino's cast to timestamp does not accept them. */
export function withoutIsoMarkers(text: string): string {
  return `rtrim(replace(${text}, 'T', ' '), 'Z')`;
}

/** The reverse of `textOf`. An instant is returned in UTC. */
export function fromText(text: string, type: string): string {
  const float = FLOATS[type];
  if (float) return floatFromText(text, float);
  if (type === INSTANT) return fromLocalTime(fromText(text, "TIMESTAMP"), "UTC");
  if (type === "TIMESTAMP") return `cast(${withoutEra(withoutIsoMarkers(text))} as ${trinoType(type)})`;
  return `cast(${type === "DATE" ? withoutEra(text) : text} as ${trinoType(type)})`;
}
