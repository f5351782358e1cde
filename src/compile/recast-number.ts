// Converts between numeric types without going through text, where arithmetic can show that nothing is lost.
import type { ColumnType } from "../types/column-type.js";
import { columnTypeFor, engineType, exactScale } from "../types/engine-types.js";

/** Two different numbers with at most this many digits never become the same double. */
export const SAFE_DIGITS = 15;

const INTEGER_DIGITS: Record<string, number> = {
  TINYINT: 3,
  UTINYINT: 3,
  SMALLINT: 5,
  USMALLINT: 5,
  INTEGER: 10,
  UINTEGER: 10,
  BIGINT: 19,
  UBIGINT: 20,
};

/** The maximum number of digits of an engine type. */
export function maxDigits(type: string): number {
  const columnType = columnTypeFor(type);
  return type.startsWith("DECIMAL") && columnType.kind === "decimal"
    ? columnType.precision
    : (INTEGER_DIGITS[type] ?? Infinity);
}

/** Whether every value of one integer or decimal type is a value of the other. */
export function alwaysFits(from: string, to: string): boolean {
  const [fromScale, toScale] = [exactScale(from) ?? Infinity, exactScale(to) ?? -1];
  // Not every number of 19 digits fits a BIGINT.
  const wholeDigits = to === "BIGINT" ? 18 : maxDigits(to) - toScale;
  return from === to || (fromScale <= toScale && maxDigits(from) - fromScale <= wholeDigits);
}

/**
 * Converts a double to an integer or a decimal. Null if the result cannot be proved exact. Division rounds correctly,
 * so if the double equals a short integer divided by a power of ten, that quotient is its shortest text.
 */
export function losslessDecimal(double: string, type: ColumnType): string {
  const to = engineType(type);
  const scale = exactScale(to) ?? 0;
  const places = Math.min(scale, SAFE_DIGITS);
  const wholeDigits = Math.min(maxDigits(to) - scale, SAFE_DIGITS - places);
  const units = `round(${double} * 1e${places})`;
  const count = `cast(${units} as bigint)`;
  const unit = `cast('0.${"1".padStart(places, "0")}' as decimal(${places + 1},${places}))`;
  const value = places ? `cast(${count} as decimal(${SAFE_DIGITS},0)) * ${unit}` : count;
  return `case when abs(${double}) < 1e${wholeDigits} and ${units} / 1e${places} = ${double} then cast(${value} as ${to}) end`;
}
