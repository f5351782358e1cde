import { exactScale, INSTANT, TEXT } from "../types/engine-types.js";

/** DuckDB prints these three powers of two wrongly. It prints the first as twice its value. */
const MISPRINTED = [2 ** 81, 2 ** 91, 2 ** 807];

export function doubleText(value: string): string {
  const corrections = MISPRINTED.map((power) => `when ${power} then '${power}'`).join(" ");
  const signed = `case when ${value} < 0 then '-' else '' end || case abs(${value}) ${corrections} end`;
  return `case when abs(${value}) in (${MISPRINTED.join(", ")}) then ${signed} else cast(${value} as varchar) end`;
}

/** A value as exact text: decimals keep their scale, and instants are ISO 8601 in UTC. */
export function textOf(value: string, type: string): string {
  if (type === TEXT) return value;
  if (type === "DOUBLE") return doubleText(value);
  if (type === INSTANT) {
    const utc = `replace(cast(make_timestamp(epoch_us(${value})) as varchar), ' ', 'T') || 'Z'`;
    return `case when isfinite(${value}) then ${utc} else cast(${value} as varchar) end`;
  }
  if (/^(STRUCT|MAP)\(|\]$/.test(type)) return `cast(to_json(${value}) as varchar)`;
  const scale = exactScale(type);
  // DuckDB writes 0.50 as `.50` if the decimal type has no digits before the point.
  const lacksLeadingZero = type === `DECIMAL(${scale},${scale})`;
  return lacksLeadingZero
    ? `regexp_replace(cast(${value} as varchar), '^(-?)\\.', '\\10.')`
    : `cast(${value} as varchar)`;
}
