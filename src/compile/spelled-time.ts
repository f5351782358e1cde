// Rewrites a date or a time that has only one reading, such as `13 Oct 2026 1:05 PM`, to ISO text. Whether that day
// exists is decided afterwards, as for any ISO text.
import type { Dialect } from "./dialect.js";
import type { DefineValue } from "./layers.js";

const MONTHS = "JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER".split(" ");
const WEEKDAYS = "SUNDAY MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY".split(" ");

const short = (name: string): string => name.slice(0, 3);
const anyName = (names: string[]): string => [...names, ...names.map(short)].join("|");

/** A year of two digits could be in any century, and could also be the day. */
const YEAR = "([1-9]\\d{3})";
const NUMBER = "(\\d\\d?)";
const ABOVE_TWELVE = "(1[3-9]|[23]\\d)";
const DAY = `${NUMBER}(?:ST|ND|RD|TH)?`;
const MONTH = `(SEPT|${anyName(MONTHS)})`;
const SEPARATOR = "(?:[-/]|\\. ?)";
const SPACE = "[ \u00a0\u202f]";
const GAP = `(?:[-/]|\\.?,?${SPACE}*)`;
const WEEKDAY = `(?:${anyName(WEEKDAYS)})\\.?,?${SPACE}+`;
/** What may follow the date. The group holds the time and its zone. */
const TIME = `(?:(?:[T:]|,?${SPACE}+)(\\d\\d?:\\d\\d.*))?`;

interface DateForm {
  pattern: string;
  /** The order of the pattern's groups. */
  order: "ymd" | "dmy" | "mdy";
  /** A stricter pattern that the text must also match. */
  only?: string;
}

const FORMS: DateForm[] = [
  { order: "ymd", pattern: [YEAR, NUMBER, NUMBER].join(SEPARATOR) },
  { order: "dmy", pattern: DAY + GAP + MONTH + GAP + YEAR },
  { order: "mdy", pattern: `${MONTH}${GAP}${DAY}(?:[-/,.]${SPACE}*|${SPACE}+)${YEAR}` },
  { order: "dmy", pattern: [ABOVE_TWELVE, NUMBER, YEAR].join(SEPARATOR) },
  { order: "mdy", pattern: [NUMBER, ABOVE_TWELVE, YEAR].join(SEPARATOR) },
  // Where the day equals the month, their order does not matter.
  {
    order: "dmy",
    pattern: [NUMBER, NUMBER, YEAR].join(SEPARATOR),
    only: `(?:${MONTHS.map((_, index) => `${index < 9 ? "0?" : ""}${index + 1}`)
      .map((number) => number + SEPARATOR + number)
      .join("|")})${SEPARATOR}${YEAR}`,
  },
  // In these centuries, the last four digits cannot be the year.
  { order: "ymd", pattern: "((?:19|20)\\d\\d)(\\d\\d)(\\d\\d)" },
  { order: "ymd", pattern: YEAR + GAP + MONTH + GAP + DAY },
];

/** Gives `year|month|day|time`, or null if the text has none of the forms. */
function dateParts(text: string, dialect: Dialect): string {
  const whole = (date: string): string => `(?:${WEEKDAY})?${date}${TIME}`;
  const cases = FORMS.map(({ pattern, order, only = pattern }) => {
    const groups = [...[..."ymd"].map((part) => order.indexOf(part) + 1), 4];
    return `when ${dialect.matchesPattern(text, whole(only))} then ${dialect.joinGroups(text, `^${whole(pattern)}$`, groups, "|")}`;
  });
  return `case when ${dialect.contains(text, "'|'")} then null ${cases.join(" ")} end`;
}

/** Rewrites a time with AM or PM, in upper case, for a clock of 24 hours. Any other text stays as it is. */
function on24HourClock(time: string, dialect: Dialect): string {
  const hour = `cast(split_part(${time}, ':', 1) as integer) % 12 + case when ${time} like '%PM%' then 12 else 0 end`;
  const pattern = `^(?:0?[1-9]|1[0-2])(:[\\d:.]+)${SPACE}?[AP]M( .*)?$`;
  return `case
    when ${dialect.matchesPattern(time, pattern)} then cast(${hour} as varchar) || ${dialect.joinGroups(time, pattern, [1, 2], "")}
    else ${time}
  end`;
}

export function respellTime(text: string, define: DefineValue, dialect: Dialect): string {
  return define(
    `case when ${text} like '%M' or ${text} like '%m' then ${on24HourClock(`upper(${text})`, dialect)} else ${text} end`,
  );
}

/** For a date, with or without a time. */
export function respellDate(text: string, define: DefineValue, dialect: Dialect): string {
  const startsAsIso = `${text} like '____-__-__%' and substr(${text}, 10, 1) between '0' and '9'`;
  // AM, PM and GMT all have an M.
  const isIso = `${startsAsIso} and ${text} not like '%M%' and ${text} not like '%m%'`;
  const other = define(`case when not (${isIso}) then upper(${text}) end`);
  const parts = define(dateParts(other, dialect));
  const part = (position: number): string => `split_part(${parts}, '|', ${position})`;
  const month = define(part(2));
  const numbers = MONTHS.map((name, index) => `when '${short(name)}' then '${String(index + 1).padStart(2, "0")}'`);
  const monthNumber = `case when ${month} < 'A' then lpad(${month}, 2, '0') else case substr(${month}, 1, 3) ${numbers.join(" ")} end end`;
  const date = define(`${part(1)} || '-' || ${monthNumber} || '-' || lpad(${part(3)}, 2, '0')`);
  const weekdays = WEEKDAYS.map((name, index) => `when ${index} then '${short(name)}'`);
  const weekday = `case extract(dow from ${dialect.castChecked(date, "DATE")}) % 7 ${weekdays.join(" ")} end`;
  const time = define(`case when ${parts} not like '%|' then replace(${part(4)}, 'GMT', 'UTC') end`);
  const iso = `case when ${time} is null then ${date} else ${date} || ' ' || ${on24HourClock(time, dialect)} end`;
  return define(`case
    when ${parts} is null then ${text}
    when ${other} < 'A' or not ${dialect.matchesPattern(other, `${WEEKDAY}.*`)} then ${iso}
    when substr(${other}, 1, 3) = ${weekday} then ${iso}
  end`);
}
