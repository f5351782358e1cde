// Decides whether a delivery's statistics are unlike those of earlier dates. docs/reference/anomalies.md has the method.
import { MEASURES, type Measure, observe, type Range, type StatisticName } from "./measures.js";
import type { Delivery } from "./statistics.js";
import { type Day, dayOf, forecast, isMonthTurn, LEAST_HISTORY, median, type Point } from "./usual-range.js";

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

/** A column that holds the delivery's day, week or month has one small value, which starts again from 0 or 1. */
function isCalendarPart(deliveries: readonly Delivery[], column = ""): boolean {
  return deliveries.every(({ statistics: { columns } }) => {
    const { distinct = 1, magnitude = 0 } = columns[column] ?? {};
    return distinct === 1 && Number.isInteger(magnitude) && magnitude <= 53;
  });
}

class Comparer {
  readonly subjects: Subject[];
  readonly #today: Dated;
  readonly #earlier: Dated[];
  /** A release of the same date, which counts only for what was accepted in it. */
  readonly #replaced: Delivery[];

  constructor(today: Delivery, history: readonly Delivery[]) {
    const dated = (delivery: Delivery): Dated => ({ ...delivery, day: dayOf(delivery.date) });
    const earlier = history.filter(({ date }) => date < today.date).sort((a, b) => (a.date < b.date ? -1 : 1));
    this.#today = dated(today);
    this.#earlier = earlier.slice(-LONGEST_HISTORY).map(dated);
    this.#replaced = history.filter(({ date }) => date === today.date);
    this.subjects = earlier.length < LEAST_HISTORY ? [] : subjectsOf(today);
  }

  /** Saves the forecast for most statistics, which have hardly changed since the last delivery and a week before. */
  isUnchanged({ statistic, column }: Subject): boolean {
    const now = observe(this.#today.statistics, statistic, column);
    return [-1, -7].every((back) => {
      const delivery = this.#earlier.at(back);
      const before = delivery && observe(delivery.statistics, statistic, column);
      const isRows = statistic === "rows";
      return now && before && !isRows && isWithin(now.value, MEASURES[statistic].noWarning(before.value));
    });
  }

  /** Undefined if there is nothing to compare with. */
  compare(subject: Subject): Comparison | undefined {
    const { statistic, column } = subject;
    const measure = MEASURES[statistic];
    const { toScale, fromScale } = measure;
    const { day, statistics } = this.#today;
    const isAccepted = ({ accepted = [], statistics: { inherited = [] } }: Delivery): boolean =>
      [...accepted, ...inherited].includes(anomalyCheckName(column));
    const earlier = this.#earlier.flatMap((delivery) => {
      const found = observe(delivery.statistics, statistic, column);
      return found ? { ...found, day: delivery.day, isAccepted: isAccepted(delivery) } : [];
    });
    const now = observe(statistics, statistic, column);
    if (!now) return undefined;
    const { value, size = 1 } = now;
    const values = earlier.map((point) => point.value);
    const points = earlier.map((point): Point => ({ ...point, value: toScale(point.value) }));
    const next = forecast(
      points,
      { day, size: now.size },
      {
        deviations: Math.sqrt(DEVIATIONS ** 2 + 2 * Math.log(Math.max(1, this.subjects.length / 10))),
        leastNoise: (expected) => measure.leastNoise(size, fromScale(expected), values),
      },
    );
    if (!next) return undefined;
    const expected = fromScale(next.expected);
    // Where rows often repeat, how many do depends on how many rows there are.
    if (statistic === "duplicates" && median(values) > 0.05) return undefined;
    const isOfValues = statistic === "zeros" || statistic === "magnitude";
    if (isOfValues && isCalendarPart([...this.#earlier, this.#today], column)) return undefined;

    const growth = measure.followsRows ? size / median(earlier.slice(-7).map((point) => point.size ?? 1)) : 1;
    // A column may be as it usually is, even on a weekday on which it has differed.
    const typical = statistic === "rows" ? [] : [median(values.slice(-7))];
    const rangeAround = (level: number, least: Measure["noBlock"], extra = 0): Range => {
      const [low, high] = least(fromScale(level), size);
      return [
        Math.min(low, ...typical, fromScale(level - next.below - extra)) * Math.min(1, growth),
        Math.max(high, ...typical, fromScale(level + next.above + extra)) * Math.max(1, growth),
      ];
    };
    // Values on both sides of zero, such as delays or temperatures, change their magnitude with every small shift.
    const isAroundZero = isWithin(observe(statistics, "negatives", column)?.value ?? 0, [0.05, 0.95]);
    const noWarning = statistic === "magnitude" && isAroundZero ? measure.noBlock : measure.noWarning;
    const usual = rangeAround(next.expected, noWarning);
    const result = { ...subject, value, expected, usual };
    if (isWithin(value, usual)) return { ...result, verdict: "usual" };
    const accepted = [
      ...next.accepted,
      ...this.#replaced.filter(isAccepted).flatMap((delivery) => {
        const found = observe(delivery.statistics, statistic, column);
        return found ? toScale(found.value) : [];
      }),
    ];
    if (accepted.some((level) => isWithin(value, rangeAround(level, noWarning))))
      return { ...result, verdict: "accepted" };
    const mayBeCalendar =
      statistic === "rows" &&
      (value > expected
        ? isMonthTurn(day) && !earlier.every((point) => isMonthTurn(point.day))
        : // A public holiday looks like a weekend.
          fromScale(next.quietest) < 0.4 * expected &&
          value < 0.4 * expected &&
          value >= rangeAround(next.quietest, measure.noBlock)[0]);
    const isGross = !isWithin(value, rangeAround(next.expected, measure.noBlock, (GROSS - 1) * next.noise));
    return { ...result, verdict: isGross && !mayBeCalendar ? "gross" : "unusual" };
  }
}

/** Every statistic that has enough history, with its usual range. Later dates in `history` are ignored. */
export function compareDelivery(today: Delivery, history: readonly Delivery[]): Comparison[] {
  const comparer = new Comparer(today, history);
  return comparer.subjects.flatMap((subject) => comparer.compare(subject) ?? []);
}

/** The statistics that are outside their usual range. */
export function findAnomalies(today: Delivery, history: readonly Delivery[]): Comparison[] {
  const comparer = new Comparer(today, history);
  return comparer.subjects
    .flatMap((subject) => (comparer.isUnchanged(subject) ? [] : (comparer.compare(subject) ?? [])))
    .filter(({ verdict }) => verdict !== "usual");
}
