import { identifier, literal } from "../../../base/quote.js";
import type { Dialect } from "../../../compile/dialect.js";
import { INSTANT } from "../../../types/engine-types.js";
import { roundedDigits, shortestDigits } from "./float-text.js";
import { joniPattern } from "./patterns.js";
import { fromLocalTime, toLocalTime, trinoType } from "./sql-helpers.js";
import { fromText, textOf, withoutIsoMarkers } from "./value-text.js";

/** The maximum number of items in one `array[...]`. */
const LONGEST_ARRAY = 254;

function list(items: readonly string[]): string {
  const first = `array[${items.slice(0, LONGEST_ARRAY).join(", ")}]`;
  return items.length > LONGEST_ARRAY ? `${first} || ${list(items.slice(LONGEST_ARRAY))}` : first;
}

const tryCast = (text: string, type: string): string => `try_cast(${text} as ${trinoType(type)})`;
const contains = (text: string, part: string): string => `(strpos(${text}, ${part}) > 0)`;
const regex = (pattern: string): string => literal(joniPattern(pattern));
const toUtcTime = (instant: string): string => toLocalTime(instant, "UTC");
const fromUtcTime = (clock: string): string => fromLocalTime(clock, "UTC");

function matchesPattern(value: string, pattern: string): string {
  return `regexp_like(${value}, ${literal(`\\A(?:${joniPattern(pattern)})\\z`)})`;
}

function fastCast(text: string, type: string): string {
  if (type === INSTANT) return tryCast(withoutIsoMarkers(text), type);
  if (!type.startsWith("DECIMAL")) return tryCast(text, type);
  // The cast would spend minutes on writing out 1e99999999.
  return `if(not ${contains(text, "'e'")} and not ${contains(text, "'E'")}, ${tryCast(text, type)})`;
}

function read(text: string, type: string): string {
  // Only a decimal may be written with a point.
  if (type === "BIGINT") return tryCast(tryCast(text, "DECIMAL(19,0)"), type);
  // Any digits after the sixth decimal of a second are zeros, and the cast accepts only six.
  if (type === "TIME") return tryCast(`substr(${text}, 1, 15)`, type);
  return tryCast(type === "TIMESTAMP" ? `substr(${withoutIsoMarkers(text)}, 1, 26)` : text, type);
}

/** Uses arithmetic, because Trino accepts offsets only up to 14 hours. */
function byOffset(clock: string, offset: string): string {
  const hhmm = `cast(rpad(replace(if(${offset} < 'A', ${offset}, '+'), ':'), 5, '0') as integer)`;
  return fromUtcTime(`date_add('minute', ${hhmm} / 100 * 40 - ${hhmm}, ${clock})`);
}

/** `zone` is the project's. */
export function trinoDialect(zone: string): Dialect {
  const inZone = (instant: string): string => `at_timezone(${instant}, ${literal(zone)})`;
  return {
    allExcept: (all, excluded) => all.filter((name) => !excluded.includes(name)).join(", "),
    asBound(value, type) {
      const cast = type ? `cast(${value} as ${trinoType(type)})` : value;
      return type === INSTANT ? inZone(cast) : cast;
    },
    storedName: identifier,
    keepsOrder: false,
    sumOfDoubles: (value) => `sum(${value})`,
    inlineTable: (name, query) => `${name} as (${query})`,
    type: trinoType,
    inZone,
    textOf,
    fromText: (text, type) => (type === INSTANT ? inZone(fromText(text, type)) : fromText(text, type)),
    matchesPattern,
    hashOf: (text) => `xxhash64(to_utf8(${text}))`,
    // Rows have no position, and a hash of their values would choose all copies of a common row or none.
    isSampled: (_, share) => `random() < ${share.toExponential()}`,
    fail: (message) => `fail(${literal(message)})`,
    list,
    contains,
    asciiLength: (text) => `length(${text})`,
    nfc: (text) => `normalize(${text})`,
    // No match gives null here. The substring is empty, or null with the text.
    extract: (text, pattern, group) =>
      `coalesce(regexp_extract(${text}, ${regex(pattern)}, ${group}), substr(${text}, 1, 0))`,
    joinGroups: (text, pattern, groups, separator) =>
      `regexp_replace(${text}, ${regex(pattern)}, ${literal(groups.map((group) => `$${group}`).join(separator))})`,
    removeMatches: (text, pattern) => `regexp_replace(${text}, ${regex(pattern)})`,
    hasNonNumeral: (text) => `(ltrim(${text}, '0123456789.-') <> '')`,
    isBareDate: (text) => matchesPattern(text, "\\d{4}-\\d\\d-\\d\\d"),
    fastCast,
    castChecked: read,
    isFinite: (double) => `is_finite(${double})`,
    shortestDigits,
    roundedDigits,
    plusDays: (clock, days) => `date_add('day', ${days}, ${clock})`,
    toUtcTime,
    fromUtcTime,
    toLocalTime,
    fromLocalTime,
    byOffsetAt: (clock, instant, at) =>
      fromUtcTime(
        `date_add('second', date_diff('second', ${toLocalTime(instant, at)}, ${toUtcTime(instant)}), ${clock})`,
      ),
    byOffset,
  };
}
