// The SQL functions that conversions use, which each engine writes differently. The conversion logic itself is shared.
import { literal } from "../base/quote.js";
import { doubleText } from "./render.js";

/** Patterns are RE2, and types have DuckDB's names. A local time is a timestamp without a zone. */
export interface SqlFunctions {
  /** Fails the query with this message. */
  fail(message: string): string;
  list(items: readonly string[]): string;
  /** A struct with the fields r1, r2 and so on. Absent if a list is just as fast on this engine. */
  record?(items: readonly string[]): string;

  contains(text: string, part: string): string;
  /** The length of ASCII text. The result for other text depends on the engine. */
  asciiLength(text: string): string;
  nfc(text: string): string;
  /** A capture group of the first match. Empty if there is no match. */
  extract(text: string, pattern: string, group: number): string;
  /** Replaces the match with these capture groups. A group that took no part in the match is empty. */
  joinGroups(text: string, pattern: string, groups: readonly number[], separator: string): string;
  /** Removes all matches of the pattern. */
  removeMatches(text: string, pattern: string): string;
  /** Whether the text has any character other than digits, points and minus signs. */
  hasNonNumeral(text: string): string;
  /** Whether a text that casts to a date is exactly `YYYY-MM-DD`. */
  isBareDate(text: string): string;

  /** The engine's fastest cast of any text. The result may be wrong or null, but it never raises an error. */
  fastCast(text: string, type: string): string;
  /** Casts a text whose format has been checked. Null if the value is out of range. */
  castChecked(text: string, type: string): string;

  isFinite(double: string): string;
  /** The shortest text that identifies a finite double. */
  shortestDigits(double: string): string;
  /** The exact value of a finite double as text, rounded to `count` significant digits. */
  roundedDigits(double: string, count: string): string;

  /** Absent if the engine has no time 24:00. */
  isBeforeMidnight?(time: string): string;
  plusDays(local: string, days: number): string;
  toUtcTime(instant: string): string;
  fromUtcTime(local: string): string;
  toLocalTime(instant: string, zone: string): string;
  /** If daylight saving skips or repeats the local time, the engine chooses the instant. */
  fromLocalTime(local: string, zone: string): string;
  /** Converts a local time to an instant, with the offset that the zone has at another instant. */
  byOffsetAt(local: string, instant: string, zone: string): string;
  /** Converts a local time to an instant, with an offset given as text: `Z`, `UTC`, `+05`, `+0530` or `+05:30`. */
  byOffset(local: string, offset: string): string;
}

const tryCast = (text: string, type: string): string => `try_cast(${text} as ${type})`;
const timezone = (value: string, zone: string): string => `timezone(${literal(zone)}, ${value})`;

export const DUCKDB_FUNCTIONS: SqlFunctions = {
  fail: (message) => `error(${literal(message)})`,
  list: (items) => `[${items.join(", ")}]`,
  record: (items) => `struct_pack(${items.map((item, index) => `r${index + 1} := ${item}`).join(", ")})`,
  contains: (text, part) => `contains(${text}, ${part})`,
  asciiLength: (text) => `strlen(${text})`,
  nfc: (text) => `nfc_normalize(${text})`,
  extract: (text, pattern, group) => `regexp_extract(${text}, ${literal(pattern)}, ${group})`,
  joinGroups: (text, pattern, groups, separator) =>
    `regexp_replace(${text}, ${literal(pattern)}, ${literal(groups.map((group) => `\\${group}`).join(separator))})`,
  removeMatches: (text, pattern) => `regexp_replace(${text}, ${literal(pattern)}, '', 'g')`,
  hasNonNumeral: (text) => `${text} glob '*[!0-9.-]*'`,
  // Ten characters that end in a digit cannot include padding or a time of day.
  isBareDate: (text) => `${text} glob '????-??-?[0-9]'`,
  fastCast: tryCast,
  castChecked: tryCast,
  isFinite: (double) => `isfinite(${double})`,
  shortestDigits: doubleText,
  roundedDigits: (double, count) => `printf('%.*e', ${count} - 1, ${double})`,
  isBeforeMidnight: (time) => `${time} < time '24:00:00'`,
  plusDays: (local, days) => `${local} + to_days(${days})`,
  toUtcTime: (instant) => `make_timestamp(epoch_us(${instant}))`,
  fromUtcTime: (local) => `make_timestamptz(epoch_us(${local}))`,
  toLocalTime: timezone,
  fromLocalTime: timezone,
  byOffsetAt: (local, instant, zone) =>
    `make_timestamptz(epoch_us(${local}) - (epoch_us(${timezone(instant, zone)}) - epoch_us(${instant})))`,
  byOffset: (local, offset) =>
    tryCast(`cast(${local} as varchar) || regexp_replace(${offset}, '^\\pL+', '+00')`, "timestamptz"),
};
