// Detects date, time and timestamp columns and their formats.
import { literal } from "../../base/quote.js";
import { list } from "../../base/words.js";
import { DATE_FORMATS, TIME_FORMATS } from "../../compile/hints.js";
import { type Candidate, type Choice, type ColumnId, STRING, type Values } from "./values.js";

type Kind = "date" | "time" | "timestamp";

const FORMATS: [Kind, string][] = [
  ...DATE_FORMATS.map((format): [Kind, string] => ["date", format]),
  ...TIME_FORMATS.map((format): [Kind, string] => ["time", format]),
  ...DATE_FORMATS.flatMap((date) => TIME_FORMATS.map((time): [Kind, string] => ["timestamp", `${date} ${time}`])),
];

/** 20261002 is also a number, so it is read as a date only if the column's name suggests one. */
const DATE_NAME = /(^|_)(date|day|dt)(_|$)|datum$/;

/** Uses a few values of each column to find the formats that are worth testing. */
async function formatCandidates(
  values: Values,
  candidates: readonly ColumnId[],
  isWorkbook: boolean,
): Promise<(Candidate & { isLocal: boolean })[]> {
  const isPlausible = `regexp_matches(text, '^\\d{8}$|\\d:\\d\\d|\\w[-/. ]\\w+[-/., ]+\\d\\d|^\\d\\d?\\pL{3}\\d{4}$')`;
  const few = `select col, unnest(min(text, 3) || max(text, 3)) as text, bool_or(contains(text, ':')) as has_time
    from ${values.all} group by col`;
  const parsing = FORMATS.map(([, format]) => `bool_or(try_strptime(text, ${literal(format)}) is not null)`);
  const found = await values.engine.select<[number, boolean, boolean, boolean, ...boolean[]]>(
    `select col, bool_or(has_time), bool_and(text similar to '\\d+'), not bool_and(regexp_matches(text, ':.*([zZ]|UTC|[-+][\\d:]+)$')), ${parsing.join(", ")}
      from (${few}) group by col having bool_and(${isPlausible})`,
  );
  return found.flatMap(([index, hasTime, isDigits, isLocal, ...parses]) => {
    const column = candidates.find((candidate) => candidate.index === index);
    if (!column || (isDigits && !DATE_NAME.test(column.name))) return [];
    // Programs often store a workbook's dates with a time of midnight.
    const iso: [Kind][] = isWorkbook || !hasTime ? [["date"]] : [];
    if (hasTime) iso.push(["timestamp"], ["time"]);
    return [...iso, ...FORMATS.filter((_, position) => parses[position])].map(([kind, format]) => ({
      index,
      type: { kind },
      style: format ? { format } : {},
      isLocal,
    }));
  });
}

/** Tells whether the day or the month comes first, for formats where either is possible. */
function orderOf({ style }: Candidate): string | undefined {
  return /^%[dm][-/]%[dm]/.exec(style.format ?? "")?.[0];
}

/** `13.10.2026` needs no format, but the same sender's `01.11.2026` will. Other spellings never do. */
function worthDeclaring<T extends Candidate>(readings: T[]): T[] {
  const numeric = readings.filter(({ style }) => /^%[dm]\W%[dm]/.test(style.format ?? ""));
  return numeric.length ? numeric : readings;
}

function leftAsString(readings: readonly Candidate[], why: string): Choice {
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
  candidates: readonly ColumnId[],
  zone: string,
  isWorkbook: boolean,
): Promise<Map<number, Choice>> {
  const passed = await values.passing(await formatCandidates(values, candidates, isWorkbook));
  const all = candidates.map(({ index }) => worthDeclaring(passed.filter((reading) => reading.index === index)));
  const proven = new Set(all.flatMap(([only, second]) => (only && !second ? (orderOf(only) ?? []) : [])));
  const choices = new Map<number, Choice>();
  for (const readings of all) {
    const [first] = readings;
    if (!first) continue;
    const isClear = !first.style.format || readings.every(({ digest }) => digest === first.digest);
    const [supported, conflicting] = readings.filter((reading) => proven.has(orderOf(reading) ?? ""));
    const chosen =
      isClear && !first.style.format ? first : supported && !conflicting ? supported : isClear ? first : undefined;
    if (!chosen) choices.set(first.index, leftAsString(readings, "the day or the month may come first"));
    else if (chosen.style.format?.includes("%y"))
      choices.set(
        first.index,
        leftAsString([chosen], "its years have two digits, which would be read as 1969 to 2068"),
      );
    else {
      const notes = [
        isClear ? [] : `It is read as "${chosen.style.format}", based on the file's other dates.`,
        chosen.type.kind === "timestamp" && chosen.isLocal
          ? `Times without an offset are read in ${zone}. If that is wrong, set the column's timezone.`
          : [],
      ];
      choices.set(first.index, { ...chosen, note: notes.flat().join(" ") || undefined });
    }
  }
  return choices;
}
