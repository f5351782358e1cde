// Decides whether a delivery's statistics are unlike those of earlier dates. docs/reference/anomalies.md has the method.
import { assertPresent } from "../base/errors.js";
import { type Day, dayOf, isCalendarPart, isMonthTurn, lastRestart } from "./calendar.js";
import { MEASURES, type Measure, observe, type Range, type StatisticName } from "./measures.js";
import type { Delivery } from "./statistics.js";
import { forecast, LEAST_HISTORY, median, type Point } from "./usual-range.js";

/** Five weeks of daily deliveries, which include the same day of the previous month. */
export const LONGEST_HISTORY = 35;

/** Noise of this many standard deviations passes in a table of ten statistics. With more, some go further by chance. */
const DEVIATIONS = 3.2;

/** A value blocks if it is this many times as far from the expected one as noise could take it. */
const GROSS = 1.5;

export interface Subject {
  statistic: StatisticName;
  /** Absent for a statistic of the whole table. */
  column?: string;
}

export interface Comparison extends Subject {
  value: number;
  expected: number;
  /** A value outside it is an anomaly. */
  usual: Range;
  /** `accepted`: it is outside the usual range, but like a value that was accepted. */
  verdict: "usual" | "accepted" | "unusual" | "gross";
}

type Dated = Delivery & { day: Day };

export function anomalyCheckName(column = "rows"): string {
  return `anomaly:${column}`;
}

function subjectsOf({ statistics }: Delivery): Subject[] {
  // In the order in which they explain each other: a column of zeros also has one distinct value.
  const ofColumn = ["nulls", "zeros", "negatives", "magnitude", "distinct", "mean_length"] as const;
  return [
    ...(["duplicates", "rows"] as const).map((statistic) => ({ statistic })),
    ...Object.keys(statistics.columns).flatMap((column) => ofColumn.map((statistic) => ({ statistic, column }))),
  ].filter(({ statistic, column }: Subject) => observe(statistics, statistic, column));
}

function isWithin(value: number, [low, high]: Range): boolean {
  return value >= low && value <= high;
}

/** Of the earlier dates, oldest first: the last, the seventh last, and the last on the same weekday. */
export function referenceDates(earlier: readonly string[], date: string): string[] {
  const weekdayOf = (other: string): number => new Date(other).getUTCDay();
  const sameWeekday = earlier.slice(-LONGEST_HISTORY).findLast((other) => weekdayOf(other) === weekdayOf(date));
  return [...new Set([earlier.at(-1), earlier.at(-LEAST_HISTORY), sameWeekday])].flatMap((other) => other ?? []);
}

/** The statistics that differ from those of a reference date. Only these need a forecast, and a longer history. */
export function changedStatistics(today: Delivery, references: readonly Delivery[]): Subject[] {
  return subjectsOf(today).filter(({ statistic, column }) => {
    const now = observe(today.statistics, statistic, column);
    return references.some(({ statistics }) => {
      const before = observe(statistics, statistic, column);
      return !now || !before || !isWithin(now.value, MEASURES[statistic].noWarning(before.value, now.size ?? 1));
    });
  });
}

/** One statistic of a delivery, before it is put on its scale. */
function pointOf(delivery: Dated, { statistic, column }: Subject): Point | undefined {
  const { day, accepted = [], statistics } = delivery;
  const found = observe(statistics, statistic, column);
  const isAccepted = [...accepted, ...(statistics.inherited ?? [])].includes(anomalyCheckName(column));
  return found && { ...found, day, isAccepted };
}

class Comparer {
  readonly subjects: Subject[];
  readonly earlier: Dated[];
  readonly #today: Dated;
  /** Releases of the same date, which count only for what was accepted in them. */
  readonly #replaced: Dated[];

  constructor(today: Delivery, history: readonly Delivery[]) {
    const dated = (delivery: Delivery): Dated => ({ ...delivery, day: dayOf(delivery.date) });
    const earlier = history.filter(({ date }) => date < today.date).sort((a, b) => (a.date < b.date ? -1 : 1));
    this.#today = dated(today);
    this.earlier = earlier.slice(-LONGEST_HISTORY).map(dated);
    this.#replaced = history.filter(({ date }) => date === today.date).map(dated);
    this.subjects = subjectsOf(today);
  }

  /** The earlier values that today's can be compared with. */
  #seriesOf(subject: Subject, now: Point): Point[] {
    const { statistic, column } = subject;
    const series = this.earlier.flatMap((delivery) => pointOf(delivery, subject) ?? []);
    // Where rows often repeat, how many do depends on how many rows there are.
    if (statistic === "duplicates") return median(series.map(({ value }) => value)) > 0.05 ? [] : series;
    const isOfValues = statistic === "zeros" || statistic === "magnitude";
    if (isOfValues && isCalendarPart([...this.earlier, this.#today], column)) return [];
    const mayRestart = statistic === "rows" || statistic === "magnitude";
    return mayRestart ? series.slice(Math.max(0, lastRestart([...series, now]))) : series;
  }

  #measureOf({ statistic, column }: Subject): Measure {
    const measure = MEASURES[statistic];
    // Values on both sides of zero, such as delays or temperatures, change their magnitude with every small shift.
    const isAroundZero = isWithin(observe(this.#today.statistics, "negatives", column)?.value ?? 0, [0.05, 0.95]);
    return statistic === "magnitude" && isAroundZero ? { ...measure, noWarning: measure.noBlock } : measure;
  }

  /** Undefined if there is too little to compare with. */
  compare(subject: Subject): Comparison | undefined {
    const now = assertPresent(pointOf(this.#today, subject));
    const { value, day, size = 1 } = now;
    const series = this.#seriesOf(subject, now);
    const values = series.map((point) => point.value);
    const { toScale, fromScale, noWarning, noBlock, leastNoise, followsRows } = this.#measureOf(subject);
    const scaled = series.map((point) => ({ ...point, value: toScale(point.value) }));
    const next = forecast(scaled, now, {
      deviations: Math.sqrt(DEVIATIONS ** 2 + 2 * Math.log(Math.max(1, this.subjects.length / 10))),
      leastNoise: (level) => leastNoise(size, fromScale(level), values, Boolean(this.#today.statistics.sampled)),
    });
    if (!next) return undefined;

    const isRows = subject.statistic === "rows";
    const growth = followsRows ? size / median(series.slice(-7).map((point) => point.size ?? 1)) : 1;
    const rangeAround = (level: number, least: Measure["noBlock"], extra = 0): Range => {
      const [low, high] = least(fromScale(level), size);
      const middle = fromScale(level + next.typicalOffset);
      // A weekday that was seen only once may have had a first full load, so the range around the middle passes.
      const aroundMiddle = series.length < 2 * LEAST_HISTORY ? least(middle, size) : [middle];
      // A column may be as it usually is, even on a weekday on which it has differed.
      const typical = isRows ? [] : aroundMiddle;
      return [
        Math.min(low, ...typical, fromScale(level - next.below - extra)) * Math.min(1, growth),
        Math.max(high, ...typical, fromScale(level + next.above + extra)) * Math.max(1, growth),
      ];
    };
    const expected = fromScale(next.expected);
    const result = { ...subject, value, expected, usual: rangeAround(next.expected, noWarning) };
    if (isWithin(value, result.usual)) return { ...result, verdict: "usual" };
    const replaced = this.#replaced.flatMap((delivery) => pointOf(delivery, subject) ?? []);
    const accepted = [...next.accepted, ...replaced.flatMap((point) => (point.isAccepted ? toScale(point.value) : []))];
    if (accepted.some((level) => isWithin(value, rangeAround(level, noWarning))))
      return { ...result, verdict: "accepted" };

    const mayBeMonthlyPeak = value > expected && isMonthTurn(day) && !series.every((point) => isMonthTurn(point.day));
    // A public holiday looks like a quiet weekend.
    const mayBeHoliday =
      fromScale(next.quietest) < 0.4 * expected &&
      isWithin(value, [rangeAround(next.quietest, noBlock)[0], 0.4 * expected]);
    const isGross = !isWithin(value, rangeAround(next.expected, noBlock, (GROSS - 1) * next.noise));
    return { ...result, verdict: isGross && !(isRows && (mayBeMonthlyPeak || mayBeHoliday)) ? "gross" : "unusual" };
  }
}

/** Every statistic that has enough history, with its usual range. Later dates in `history` are ignored. */
export function compareDelivery(
  today: Delivery,
  history: readonly Delivery[],
  isWanted: (subject: Subject) => boolean = () => true,
): Comparison[] {
  const comparer = new Comparer(today, history);
  return comparer.subjects.filter(isWanted).flatMap((subject) => comparer.compare(subject) ?? []);
}

/** The statistics that are outside their usual range. */
export function findAnomalies(today: Delivery, history: readonly Delivery[]): Comparison[] {
  const comparer = new Comparer(today, history);
  const dates = referenceDates(
    comparer.earlier.map(({ date }) => date),
    today.date,
  );
  return changedStatistics(
    today,
    comparer.earlier.filter(({ date }) => dates.includes(date)),
  )
    .flatMap((subject) => comparer.compare(subject) ?? [])
    .filter(({ verdict }) => verdict !== "usual");
}
