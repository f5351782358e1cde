// Suggests the setting that would read values which failed their type check. A hint never contains a data value.
import { DateTime } from "luxon";
import { list } from "../base/words.js";
import { isNested, isNumeric } from "../types/column-type.js";
import { TEXT } from "../types/engine-types.js";
import type { Rejection } from "./flow.js";
import { numberHint } from "./number-hints.js";

export const NULL_MARKERS = "NA N/A n/a na N.A. n.a. #N/A NULL null Null None none nan NaN \\N - -- . ?".split(" ");

export const TOTALS_LABEL = /^(grand |sub ?)?(totals?|sum|summe|gesamt(summe)?|totaal|totale|somme|suma)\b/i;

export const FOOTER_HINT = "If the last row holds totals or a note, add skip_footer: 1 to the input.";

const NESTED_HINTS = {
  json: "The value must be valid JSON, in which text has double quotes.",
  list: "The value must be a list or a JSON array. Each item must fit its type exactly, and have no other fields.",
  struct: "The value must be a struct or a JSON object. Each field must be in the type, once, and fit it exactly.",
};

const DAY_ORDERS = ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y", "%m-%d-%Y"];

/** Date formats that are common in files, in strftime codes. */
export const DATE_FORMATS = [
  ...DAY_ORDERS,
  ...DAY_ORDERS.map((format) => format.replace("%Y", "%y")),
  ...["%Y/%m/%d", "%Y.%m.%d", "%Y%m%d", "%Y-%m-%d"],
  ...["%d %b %Y", "%d-%b-%Y", "%d-%b-%y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y"],
];

export const TIME_FORMATS = ["%H:%M:%S", "%H:%M", "%I:%M:%S %p", "%I:%M %p"];

const LUXON_TOKENS: Record<string, string> = {
  Y: "yyyy",
  y: "yy",
  m: "M",
  d: "d",
  b: "MMM",
  B: "MMMM",
  H: "H",
  I: "h",
  M: "mm",
  S: "ss",
  p: "a",
};

function fitsFormat(text: string, format: string): boolean {
  const tokens =
    format === "%Y%m%d" ? "yyyyMMdd" : format.replace(/%(.)/g, (_, code: string) => LUXON_TOKENS[code] ?? "");
  const isYearRight = !format.includes("%y") || !/\d{4}/.test(text);
  return isYearRight && DateTime.fromFormat(text, tokens, { locale: "en-US", zone: "utc" }).isValid;
}

function timeHint(samples: string[], { type, style }: Rejection): string | undefined {
  const iso = /^\d{4}-\d\d-\d\d[T ]\d\d?:\d\d(:\d\d(\.\d{1,6})?)?$/;
  if (type.kind === "date" && samples.every((text) => /^\d{4}-\d\d-\d\d[T ]\d/.test(text))) {
    return "The values have a time of day: make the column a timestamp or a datetime, or read it as one and cast it in a mutate step.";
  }
  if (type.kind === "datetime" && samples.every((text) => /:\d\d(\.\d+)? ?(Z|UTC|[+-][\d:]+)$/i.test(text)))
    return "The values have an offset, which a datetime cannot hold: make the column a timestamp.";
  const kind = type.kind === "datetime" ? "timestamp" : type.kind;
  if (kind === "timestamp" && samples.every((text) => /\.\d{7,}/.test(text)))
    return `The values are more precise than the microseconds that a ${type.kind} holds.`;
  const hasClockChanges = type.kind === "timestamp" && style.zone !== "UTC";
  const daylightSaving = `Daylight saving skips or repeats these local times in ${style.zone}: add ambiguous_time: earlier or later to the input.`;
  const isLocalTime = (text: string): boolean =>
    iso.test(text) && DateTime.fromISO(text.replace(" ", "T"), { zone: "utc" }).isValid;
  if (
    hasClockChanges &&
    (samples.every(isLocalTime) || (style.format && samples.every((text) => fitsFormat(text, style.format ?? ""))))
  ) {
    return daylightSaving;
  }
  const setting = type.kind === "time" ? "the column's format" : `${kind}_format`;
  if (style.format)
    return `The values do not fit ${setting} ${style.format}, or they name a day or time that does not exist.`;
  const timestampFormats = DATE_FORMATS.flatMap((date) => TIME_FORMATS.map((time) => `${date} ${time}`));
  const candidates =
    type.kind === "date" ? DATE_FORMATS : type.kind === "time" ? TIME_FORMATS : [...timestampFormats, ...DATE_FORMATS];
  const fitting = candidates
    .filter((format) => samples.every((text) => fitsFormat(text, format)))
    .map((format) => `"${format}"`);
  // These spellings have one reading, so it is not the spelling that failed.
  const isReadable = (text: string): boolean =>
    /^\d{4}|[a-z]{3}.*\d{4}|^(\d\d?\D)?(1[3-9]|[23]\d)\D.*\d{4}/i.test(text);
  if (style.anySpelling && hasClockChanges && fitting.length && samples.every(isReadable)) return daylightSaving;
  if (fitting.length > 1)
    return `The values could be read in more than one way: add ${setting}: ${list(fitting, "or")} to the input.`;
  if (fitting.length) return `The values have another format: add ${setting}: ${fitting[0]} to the input.`;
  if (samples.every((text) => /^\d{5}(\.\d+)?$/.test(text)))
    return "The values look like a spreadsheet's day numbers: format the cells as dates before saving.";
  if (samples.every((text) => /^\d{4}-\d\d-\d\d/.test(text)))
    return "The values name a day or time that does not exist.";
  return style.anySpelling
    ? `Without ${setting}, a value must name a day or time that exists, and have only one reading, as in 13 Oct 2026 13:00.`
    : `Without ${setting}, only ISO formats such as 2026-10-02 13:00:00 are read.`;
}

/** `samples` are distinct rejected texts. `isLastRow` is true if the only one is in the last row of a file. */
export function typeHint(
  name: string,
  rejection: Rejection,
  samples: string[],
  isLastRow: boolean,
): string | undefined {
  const { type, from } = rejection;
  const marks = from === TEXT ? NULL_MARKERS.filter((mark) => samples.includes(mark)) : [];
  const totals = rejection.style.cells && samples.some((text) => TOTALS_LABEL.test(text));
  const rest = samples.filter((text) => !marks.includes(text) && !(totals && TOTALS_LABEL.test(text)));
  let specific: string | undefined;
  if (!rest.length) specific = undefined;
  else if (rest.every((text) => /^#[A-Z/0]+[!?]$|^#+$/.test(text)))
    specific = "The values are a spreadsheet's errors: correct the formulas, and save the file again.";
  else if (isNested(type)) specific = NESTED_HINTS[type.kind];
  else if (isNumeric(type)) specific = numberHint(rest, rejection, name);
  else if (type.kind === "boolean") specific = "A boolean is true, false, yes, no, 1 or 0, in any case.";
  else specific = timeHint(rest, rejection);
  const written = marks.map((mark) => (/^[A-Z]/.test(mark) && !/^null$/i.test(mark) ? mark : `'${mark}'`));
  const hints = [
    marks.length ? `If such a value means "no value", add nulls: [${written.join(", ")}] to the input.` : [],
    specific ?? [],
    totals || (isLastRow && rest.some((text) => /\p{L}{3}/u.test(text))) ? FOOTER_HINT : [],
  ];
  return hints.flat().join(" ") || undefined;
}
