// The engine takes `epoch` and `02/10/26` for dates, drops offsets and picks among ambiguous local times in silence.
import { literal } from "../base/quote.js";
import type { Let } from "./layers.js";
import type { Reader, TextStyle } from "./text-style.js";

const DATE = "\\d{4}-\\d\\d-\\d\\d";
const HOUR = "(?:[01]\\d|2[0-3])";
/** The engine holds microseconds: further digits must be zeros. */
const TIME = `(?:${HOUR}|\\d):[0-5]\\d(?::[0-5]\\d(?:\\.\\d{1,6}0*)?)?`;
const OFFSET = `[+-]${HOUR}(?::?[0-5]\\d)?`;
const FULL_TIME = `${DATE}[T ]${HOUR}:\\d\\d:\\d\\d(?:\\.\\d{1,6})?`;

function matches(text: string, pattern: string): string {
  return `regexp_full_match(${text}, ${literal(pattern)})`;
}

export function isInCalendar(value: string): string {
  return `${value} >= date '0001-01-01' and ${value} < date '10000-01-01'`;
}

/** A timestamp by a strftime format; null where the engine's parser would have guessed. */
function parseFormat(text: string, format: string, define: Let): string {
  const parsed = define(`try_strptime(${text}, ${literal(format)})`);
  // It reads `26` as the year 26, `epoch` as 1900 and `2026111` as whichever date comes first.
  const conditions = [`year(${parsed}) >= 1000`, `${text} glob '*[0-9]*'`];
  if (/%-?[YymdHIMS]%-?[YymdHIMS]/.test(format) && !/%[zZ]/.test(format)) {
    conditions.push(`strlen(strftime(${parsed}, ${literal(format)})) = strlen(${text})`);
  }
  if (format.includes("%n")) conditions.push(`not regexp_matches(${text}, '[.,]\\d{6}0*[1-9]')`);
  const value = format.includes("%n") && !/%[zZ]/.test(format) ? `cast(${parsed} as timestamp)` : parsed;
  return define(`case when ${conditions.join(" and ")} then ${value} end`);
}

/** ISO text stays readable beside a format, as a workbook's date cells need, unless the two could disagree. */
function orIso(formatted: string | undefined, format: string | undefined, iso: string): string {
  if (!formatted) return iso;
  return /^%Y-%-?d/.test(format ?? "") ? formatted : `coalesce(${formatted}, ${iso})`;
}

/** The instant of a local time. One that daylight saving skips or repeats is null, unless the style chooses. */
function instantOf(local: string, { zone, ambiguous }: TextStyle, define: Let): string {
  if (zone === "UTC") return `make_timestamptz(epoch_us(${local}))`;
  const withOffsetOf = (days: number): string => {
    const instant = `timezone(${literal(zone)}, ${local} + to_days(${days}))`;
    // By that day's own offset, since its local time may be a skipped one too.
    const offset = `epoch_us(timezone(${literal(zone)}, ${instant})) - epoch_us(${instant})`;
    return define(`make_timestamptz(epoch_us(${local}) - (${offset}))`);
  };
  const [before, after] = [withOffsetOf(-1), withOffsetOf(1)];
  const fits = (instant: string): string => `(timezone(${literal(zone)}, ${instant}) = ${local})`;
  const chosen = ambiguous ? `${ambiguous === "earlier" ? "least" : "greatest"}(${before}, ${after})` : "null";
  return `case
    when ${before} = ${after} then ${before}
    when ${fits(before)} = ${fits(after)} then ${chosen}
    when ${fits(before)} then ${before} else ${after}
  end`;
}

export function dateReader({ format }: TextStyle): Reader {
  return {
    quick(text, define) {
      const value = define(`try_cast(${format ? `try_strptime(${text}, ${literal(format)})` : text} as date)`);
      const plain = format
        ? `strftime(${value}, ${literal(format)}) = ${text}`
        : `${text} like '____-__-__' and not suffix(${text}, ' ')`;
      return [value, `${plain} and ${value} between date '1000-01-01' and date '9999-12-31'`];
    },
    exact(text, define) {
      const parsed = format && parseFormat(text, format, define);
      const formatted = parsed && `case when ${parsed} = cast(${parsed} as date) then cast(${parsed} as date) end`;
      const atMidnight = `${matches(text, `${DATE}(?:[T ]0?0:00(?::00(?:\\.0+)?)?)?`)} and ${text} >= '0001'`;
      return orIso(formatted, format, `case when ${atMidnight} then try_cast(left(${text}, 10) as date) end`);
    },
  };
}

export function timeReader({ format }: TextStyle): Reader {
  return {
    exact(text, define) {
      const formatted = format && `cast(${parseFormat(text, format, define)} as time)`;
      return orIso(formatted, format, `case when ${matches(text, TIME)} then try_cast(${text} as time) end`);
    },
  };
}

export function timestampReader(style: TextStyle): Reader {
  const { format, zone } = style;
  const parts = literal(`^(${DATE}(?:[Tt ]${TIME})?)(?: ?([Zz]|UTC|${OFFSET}))?$`);
  const quick: Reader["quick"] = (text, define) => {
    const inUtc = matches(text, `${FULL_TIME}${zone === "UTC" ? "Z?" : "Z"}`);
    const value = define(`case
      when ${inUtc} then make_timestamptz(epoch_us(try_cast(${text} as timestamp)))
      when ${matches(text, `${FULL_TIME}[+-]${HOUR}:[0-5]\\d`)} then try_cast(${text} as timestamptz)
    end`);
    return [value, `${text} >= '0002' and ${text} < '9999' and ${value} is not null`];
  };
  return {
    quick: format ? undefined : quick,
    exact(text, define) {
      const parsed = format && parseFormat(text, format, define);
      const hasOffset = /%[zZ]/.test(format ?? "");
      const offset = define(`regexp_extract(${text}, ${parts}, 2)`);
      const iso = `try_cast(upper(regexp_extract(${text}, ${parts}, 1)) as timestamp)`;
      const local = define(orIso(hasOffset ? undefined : parsed, format, iso));
      const value = define(`case
        when ${hasOffset ? `${parsed} is not null then ${parsed}` : "false then null"}
        when ${offset} = '' then ${instantOf(local, style, define)}
        when strlen(${text}) - strlen(${offset}) > 11 then
          try_cast(cast(${local} as varchar) || regexp_replace(${offset}, '^[A-z]+', '+00') as timestamptz)
      end`);
      return `case when ${isInCalendar(`make_timestamp(epoch_us(${value}))`)} then ${value} end`;
    },
  };
}
