// Which columns are dates, times or timestamps, and in which format.
import { literal } from "../../base/quote.js";
import { list } from "../../base/words.js";
import { DATE_FORMATS, TIME_FORMATS } from "../../compile/hints.js";
import { type Choice, STRING, type Subject, type Trial, type Values } from "./values.js";

type Kind = "date" | "time" | "timestamp";

const FORMATS: [Kind, string][] = [
  ...DATE_FORMATS.map((format): [Kind, string] => ["date", format]),
  ...TIME_FORMATS.map((format): [Kind, string] => ["time", format]),
  ...DATE_FORMATS.flatMap((date) => TIME_FORMATS.map((time): [Kind, string] => ["timestamp", `${date} ${time}`])),
];

/** 20261002 is a number too, so only its name can make it a date. */
const DATE_NAME = /(^|_)(date|day|dt)(_|$)|datum$/;

/** A few values of each column show which formats are worth a trial. */
async function trialsFor(values: Values, subjects: readonly Subject[]): Promise<(Trial & { isLocal: boolean })[]> {
  const isPlausible = `regexp_matches(text, '^\\d{8}$|\\d:\\d\\d|\\w[-/. ]\\w+[-/., ]+\\d\\d')`;
  const few = `select col, unnest(min(text, 3) || max(text, 3)) as text, bool_or(contains(text, ':')) as has_time
    from ${values.all} group by col`;
  const parsing = FORMATS.map(([, format]) => `bool_or(try_strptime(text, ${literal(format)}) is not null)`);
  const found = await values.engine.select<[number, boolean, boolean, boolean, ...boolean[]]>(
    `select col, bool_or(has_time), bool_and(text similar to '\\d+'), not bool_and(regexp_matches(text, ':.*([zZ]|UTC|[-+][\\d:]+)$')), ${parsing.join(", ")}
      from (${few}) group by col having bool_and(${isPlausible})`,
  );
  return found.flatMap(([index, hasTime, isDigits, isLocal, ...parses]) => {
    const subject = subjects.find((candidate) => candidate.index === index);
    if (!subject || (isDigits && !DATE_NAME.test(subject.name))) return [];
    const iso: [Kind][] = hasTime ? [["timestamp"], ["time"]] : [["date"]];
    return [...iso, ...FORMATS.filter((_, position) => parses[position])].map(([kind, format]) => ({
      index,
      type: { kind },
      style: format ? { format } : {},
      isLocal,
    }));
  });
}

/** Whether the day or the month comes first, where the format leaves room for both. */
function orderOf({ style }: Trial): string | undefined {
  return /^%[dm][-/]%[dm]/.exec(style.format ?? "")?.[0];
}

function undecided(readings: readonly Trial[], why: string): Choice {
  const kind = readings[0]?.type.kind;
  const formats = list(
    readings.map(({ style }) => `"${style.format}"`),
    "or",
  );
  return {
    type: STRING,
    note: `Left as a string: ${why}. Make it a ${kind}, with format: ${formats} under source.columns.`,
  };
}

export async function chooseTimes(
  values: Values,
  subjects: readonly Subject[],
  zone: string,
): Promise<Map<number, Choice>> {
  const passed = await values.passing(await trialsFor(values, subjects));
  const all = subjects.map(({ index }) => passed.filter((reading) => reading.index === index));
  const proven = new Set(all.flatMap(([only, second]) => (only && !second ? (orderOf(only) ?? []) : [])));
  const choices = new Map<number, Choice>();
  for (const readings of all) {
    const [first] = readings;
    if (!first) continue;
    const isClear = !first.style.format || readings.every(({ digest }) => digest === first.digest);
    const [supported, rival] = readings.filter((reading) => proven.has(orderOf(reading) ?? ""));
    const chosen =
      isClear && !first.style.format ? first : supported && !rival ? supported : isClear ? first : undefined;
    if (!chosen) choices.set(first.index, undecided(readings, "the day or the month may come first"));
    else if (chosen.style.format?.includes("%y"))
      choices.set(first.index, undecided([chosen], "its years have two digits, which would be read as 1969 to 2068"));
    else {
      const notes = [
        isClear ? [] : `It is read as "${chosen.style.format}", going by the file's other dates.`,
        chosen.type.kind === "timestamp" && chosen.isLocal
          ? `Times without an offset are read in ${zone}. If that is wrong, set the column's timezone.`
          : [],
      ];
      choices.set(first.index, { ...chosen, note: notes.flat().join(" ") || undefined });
    }
  }
  return choices;
}
