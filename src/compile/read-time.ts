// Parses dates and times strictly. A plain cast would accept `epoch` and `02/10/26` as dates, drop offsets, and
// silently choose between ambiguous local times.
import { literal } from "../base/quote.js";
import { DATETIME, INSTANT } from "../types/engine-types.js";
import type { Dialect } from "./dialect.js";
import type { DefineValue } from "./layers.js";
import { HOUR, OFFSET, readFormat } from "./read-format.js";
import { respellDate, respellTime } from "./spelled-time.js";
import type { Reader, TextStyle } from "./text-style.js";

const DATE = "\\d{4}-\\d\\d-\\d\\d";
/** The engine stores microseconds, so any further digits must be zeros. */
const TIME = `(?:${HOUR}|\\d):[0-5]\\d(?::[0-5]\\d(?:\\.\\d{1,6}0*)?)?`;
const FULL_TIME = `${DATE}[T ]${HOUR}:\\d\\d:\\d\\d(?:\\.\\d{1,6})?`;

export function isInCalendar(value: string): string {
  return `${value} >= date '0001-01-01' and ${value} < date '10000-01-01'`;
}

/** A date or a time cannot store an offset, so only a zero offset is accepted. */
function localTimeOf(text: string, format: string, define: DefineValue): string {
  const { local, offset } = readFormat(text, format, define);
  return offset ? define(`case when not ${offset} glob '*[1-9]*' then ${local} end`) : local;
}

/**
 * ISO text is accepted as well as the format, because a workbook's date cells are ISO. The exception is a format that
 * could read the same text as a different date.
 */
function orIso(formatted: string | undefined, format: string | undefined, iso: string): string {
  if (!formatted) return iso;
  return /^%Y-%-?d/.test(format ?? "") ? formatted : `coalesce(${formatted}, ${iso})`;
}

/** Converts a local time to an instant. Null if daylight saving skips or repeats it, unless `ambiguous` is set. */
function instantOf(local: string, { zone, ambiguous }: TextStyle, define: DefineValue, dialect: Dialect): string {
  if (zone === "UTC") return dialect.fromUtcTime(local);
  // Uses the UTC offset of a neighbouring day, and not its local time, because that time may be skipped too.
  const withOffsetOf = (days: number): string =>
    define(dialect.byOffsetAt(local, dialect.fromLocalTime(dialect.plusDays(local, days), zone), zone));
  const [before, after] = [withOffsetOf(-1), withOffsetOf(1)];
  const fits = (instant: string): string => `(${dialect.toLocalTime(instant, zone)} = ${local})`;
  const chosen = ambiguous ? `${ambiguous === "earlier" ? "least" : "greatest"}(${before}, ${after})` : "null";
  return `case
    when ${before} = ${after} then ${before}
    when ${fits(before)} = ${fits(after)} then ${chosen}
    when ${fits(before)} then ${before} else ${after}
  end`;
}

/** A declared format leaves no other spelling but ISO. */
function respelling(respell: typeof respellDate, style: TextStyle, dialect: Dialect): Reader["respell"] {
  return style.anySpelling && !style.format ? (text, define) => ({ text: respell(text, define, dialect) }) : undefined;
}

export function dateReader(style: TextStyle, dialect: Dialect): Reader {
  const { format } = style;
  const fast: Reader["fast"] = (text, define) => {
    const value = define(dialect.fastCast(format ? `try_strptime(${text}, ${literal(format)})` : text, "DATE"));
    const plain = format ? `strftime(${value}, ${literal(format)}) = ${text}` : dialect.isBareDate(text);
    return [value, `${plain} and ${value} between date '1000-01-01' and date '9999-12-31'`];
  };
  return {
    fast: /%[^YymdbB]/.test(format ?? "") ? undefined : fast,
    respell: respelling(respellDate, style, dialect),
    exact(text, define) {
      const local = format && localTimeOf(text, format, define);
      const formatted = local && `case when ${local} = cast(${local} as date) then cast(${local} as date) end`;
      const atMidnight = `${dialect.matchesPattern(text, `${DATE}(?:[Tt ]0?0:00(?::00(?:\\.0+)?)?)?`)} and ${text} >= '0001'`;
      const iso = `case when ${atMidnight} then ${dialect.castChecked(`substr(${text}, 1, 10)`, "DATE")} end`;
      return orIso(formatted, format, iso);
    },
  };
}

export function timeReader(style: TextStyle, dialect: Dialect): Reader {
  const { format } = style;
  return {
    respell: respelling(respellTime, style, dialect),
    exact(text, define) {
      const formatted = format && `cast(${localTimeOf(text, format, define)} as time)`;
      const iso = `case when ${dialect.matchesPattern(text, TIME)} then ${dialect.castChecked(text, "TIME")} end`;
      return orIso(formatted, format, iso);
    },
  };
}

/** Text with an offset names an instant, so it does not fit, even if the offset is zero. */
export function datetimeReader(style: TextStyle, dialect: Dialect): Reader {
  const { format } = style;
  const cast = (text: string, pattern: string): string =>
    `case when ${dialect.matchesPattern(text, pattern)} and ${text} >= '0001' then ${dialect.castChecked(`upper(${text})`, DATETIME)} end`;
  const fast: Reader["fast"] = (text, define) => {
    const value = define(cast(text, `${DATE}[T ]${HOUR}:[0-5]\\d:[0-5]\\d(?:\\.\\d{1,6})?`));
    return [value, `${value} is not null`];
  };
  return {
    fast: format ? undefined : fast,
    respell: respelling(respellDate, style, dialect),
    exact(text, define) {
      const read = format ? readFormat(text, format, define) : undefined;
      const formatted = read?.offset ? `case when ${read.offset} = '' then ${read.local} end` : read?.local;
      return orIso(formatted, format, cast(text, `${DATE}(?:[Tt ]${TIME})?`));
    },
  };
}

function fastTimestamp(text: string, zone: string, define: DefineValue, dialect: Dialect): [string, string] {
  const value = define(`case
    when ${dialect.matchesPattern(text, `${FULL_TIME}${zone === "UTC" ? "Z?" : "Z"}`)} then ${dialect.fromUtcTime(dialect.castChecked(text, "TIMESTAMP"))}
    when ${dialect.matchesPattern(text, `${FULL_TIME}[+-]${HOUR}(?::[0-5]\\d)?`)} then ${dialect.fastCast(text, INSTANT)}
  end`);
  return [value, `${text} between '0002' and '9999' and ${value} is not null`];
}

function exactTimestamp(text: string, style: TextStyle, define: DefineValue, dialect: Dialect): string {
  const formatted = style.format ? readFormat(text, style.format, define) : undefined;
  const parts = `^(${DATE}[Tt ]${TIME}|${DATE}$)(?: ?([Zz]|UTC|${OFFSET}))?$`;
  const iso = dialect.castChecked(`upper(${dialect.extract(text, parts, 1)})`, "TIMESTAMP");
  const local = define(orIso(formatted?.local, style.format, iso));
  let written = dialect.extract(text, parts, 2);
  if (formatted?.offset) written = `coalesce(nullif(${formatted.offset}, ''), ${written})`;
  const offset = define(written);
  const value = define(`case
    when ${offset} = '' then ${instantOf(local, style, define, dialect)}
    else ${dialect.byOffset(local, offset)}
  end`);
  return `case when ${text} not like '0000-%' and ${isInCalendar(dialect.toUtcTime(value))} then ${value} end`;
}

export function timestampReader(style: TextStyle, dialect: Dialect): Reader {
  return {
    fast: style.format ? undefined : (text, define) => fastTimestamp(text, style.zone, define, dialect),
    respell: respelling(respellDate, style, dialect),
    exact: (text, define) => exactTimestamp(text, style, define, dialect),
  };
}
