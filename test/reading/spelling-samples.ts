// Numbers and dates in the spellings that people use, each with the value that it means.
import fc from "fast-check";
import { DateTime } from "luxon";

const digits = (minLength, maxLength) =>
  fc.string({ unit: fc.constantFrom(..."0012345789"), minLength, maxLength, size: "max" });

/** Each is a decimal mark and a thousands separator. */
export const CONVENTIONS = [".", ","].flatMap((mark) =>
  ["", ".", ",", " ", "\u00a0", "\u202f", "'", "’"].flatMap((group) => (group === mark ? [] : [[mark, group]])),
);

const NEGATIVES = ["-#", "\u2212#", "\u2013#", "#-", "(#)", "( # )", "- #"];

/** `units` are patterns such as `$#`. `bare` is the text without its sign and unit. */
export function spelledNumbers(units = ["#"], maxWhole = 24, maxFraction = 6) {
  return fc
    .tuple(
      fc.oneof(digits(1, 4), digits(1, maxWhole)).map((whole) => String(BigInt(whole))),
      digits(0, maxFraction),
      fc.constantFrom(...CONVENTIONS),
      fc.oneof(fc.constantFrom("#", "#", "+#"), fc.constantFrom(...NEGATIVES)),
      fc.constantFrom(...units),
      fc.boolean(),
    )
    .map(([whole, fraction, [mark, group], sign, unit, isSignOutside]) => {
      const bare = whole.replace(/\B(?=(\d{3})+$)/g, group) + (fraction && mark + fraction);
      const [outer, inner] = isSignOutside ? [sign, unit] : [unit, sign];
      const text = outer.split("#").join(inner).split("#").join(bare);
      return { text, bare, mark, group, whole, fraction, isNegative: NEGATIVES.includes(sign) };
    });
}

const DAY_AND_MONTH = ["dd/MM/yyyy", "M/d/yyyy", "dd.MM.yyyy", "d. M. yyyy", "MM-dd-yyyy", "d-M-yyyy"];
const CLEAR = [
  ...["yyyy/MM/dd", "yyyy.M.d", "yyyy-M-d", "yyyy-MM-dd", "yyyyMMdd", "yyyy-MMM-dd", "d MMM yyyy", "dd-MMM-yyyy"],
  ...["ddMMMyyyy", "d MMMM yyyy", "d'th' MMMM, yyyy", "MMMM d, yyyy", "MMM. d yyyy", "dd/MMM/yyyy"],
  ...["EEE, dd MMM yyyy", "EEEE, MMMM d, yyyy"],
];

/** `times` are Luxon's tokens for what follows the date. */
export function spelledDates(times = [""]) {
  return fc
    .tuple(
      fc.integer({ min: -36_000_000, max: 68_000_000 }),
      fc.constantFrom(...DAY_AND_MONTH, ...CLEAR),
      fc.constantFrom(...times),
      fc.constantFrom("toString", "toUpperCase", "toLowerCase"),
    )
    .map(([minutes, date, time, casing]) => {
      const moment = DateTime.fromSeconds(minutes * 60, { zone: "utc", locale: "en-US" });
      const isAmbiguous = DAY_AND_MONTH.includes(date) && moment.day <= 12 && moment.day !== moment.month;
      return { text: moment.toFormat(date)[casing]() + (time && moment.toFormat(time)), moment, isAmbiguous };
    });
}

export const TIMES = [" HH:mm", " H:mm:ss", " h:mm a", " hh:mm:ss.SSSa", " HH:mm:ss 'GMT'", " h:mm a ZZ", " HH:mm'Z'"];
