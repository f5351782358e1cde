// For each statistic: the scale on which its noise is even, and the least changes that are worth a warning or a block.
import type { ColumnStatistics, Statistics } from "./statistics.js";

export type StatisticName = "rows" | "duplicates" | keyof ColumnStatistics;

export type Range = [low: number, high: number];

export interface Measure {
  toScale(value: number): number;
  fromScale(scaled: number): number;
  /** Values in these ranges never warn, or never block, however steady the series is. */
  noWarning(expected: number, size: number): Range;
  noBlock(expected: number, size: number): Range;
  /** The noise to assume for a figure from `size` rows, even if earlier figures show less. */
  leastNoise(size: number, expected: number, earlier: readonly number[], isSample: boolean): number;
  /** It may rise and fall with the number of rows, as the magnitude of a running number does. */
  followsRows?: boolean;
}

const LOGARITHM = { toScale: Math.log, fromScale: Math.exp };

function within(factor: number): (expected: number) => Range {
  return (expected) => [expected / factor, expected * factor];
}

function spanOf(values: readonly number[]): number {
  return Math.max(...values) - Math.min(...values);
}

/** A count's noise is like its square root below about this many rows, and like a percentage above. */
const FEW_ROWS = 25;

const ROWS: Measure = {
  toScale: (rows) => 2 * Math.asinh(Math.sqrt((rows + 3 / 8) / FEW_ROWS)),
  fromScale: (scaled) => Math.max(0, FEW_ROWS * Math.sinh(Math.max(0, scaled) / 2) ** 2 - 3 / 8),
  noWarning: (rows) => [Math.min(rows * 0.82, rows - 1.5), Math.max(rows * 1.25, rows + 2.5)],
  noBlock: (rows) => [Math.min(rows * 0.6, rows - 3.5), Math.max(rows * 1.7, rows + 9.5)],
  // A count that varies is assumed to have Poisson noise, until the history is long enough to show its own.
  leastNoise: (_, rows, earlier) =>
    spanOf(earlier) > Math.sqrt(rows) ? Math.min(1, 12 / earlier.length) / Math.sqrt(rows + FEW_ROWS) : 0,
};

/** `drift` is how far a share of one half may move without a warning. Near 0 and 1, it is three points. */
function share(drift: number, noBlock: Measure["noBlock"]): Measure {
  return {
    toScale: (value) => Math.asin(Math.sqrt(value)),
    fromScale: (scaled) => Math.sin(Math.min(Math.max(scaled, 0), Math.PI / 2)) ** 2,
    noWarning(expected) {
      const change = 0.03 + 4 * (drift - 0.03) * expected * (1 - expected);
      return [Math.max(0, expected - change), Math.min(1, expected + change)];
    },
    noBlock,
    leastNoise(size, expected, earlier, isSample) {
      // Rows that were drawn anew each time could not have given so steady a share, so they are the same rows.
      const isSteady = !isSample && spanOf(earlier.slice(-10)) < Math.sqrt((expected * (1 - expected)) / size) / 2;
      // This is binomial noise. It is less for what has never happened, and the more so the longer the history is.
      const factor = spanOf(earlier) ? 0.55 : 0.3 + 1.5 / earlier.length;
      return (isSteady ? 0.1 : factor) / Math.sqrt(size);
    },
  };
}

/** A change in fewer values than this never blocks. */
const FEW_VALUES = 3.5;

/** Fewer nulls, zeros or duplicates are rarely an accident, so only a rise blocks. */
const SHARE_OF_FAULTS = share(0.08, (expected, size) => [0, expected + Math.max(0.3, FEW_VALUES / size)]);

export const MEASURES: Record<StatisticName, Measure> = {
  rows: ROWS,
  duplicates: SHARE_OF_FAULTS,
  nulls: SHARE_OF_FAULTS,
  zeros: SHARE_OF_FAULTS,
  negatives: share(0.35, (expected, size) => {
    const change = Math.max(0.6, FEW_VALUES / size);
    return [expected - change, expected + change];
  }),
  magnitude: {
    ...LOGARITHM,
    noWarning: within(2.5),
    noBlock: within(5),
    leastNoise: (size) => 0.5 / Math.sqrt(size),
    followsRows: true,
  },
  distinct: {
    ...LOGARITHM,
    noWarning: (expected) => [expected * 0.55, expected * 5],
    noBlock: (expected) => [expected / 10, Infinity],
    leastNoise: (size) => 0.7 / Math.sqrt(size),
    followsRows: true,
  },
  mean_length: {
    toScale: Math.log1p,
    fromScale: (scaled) => Math.max(0, Math.expm1(scaled)),
    noWarning: within(1.5),
    noBlock: within(4),
    leastNoise: (size, _, earlier) => (spanOf(earlier) ? 1 : 0.3) / Math.sqrt(size),
  },
};

/** A statistic's value, and the number of rows that it describes. Undefined if the delivery does not have it. */
export function observe(
  statistics: Statistics,
  statistic: StatisticName,
  column = "",
): { value: number; size?: number } | undefined {
  const { rows, sampled = rows } = statistics;
  if (statistic === "rows") return { value: rows };
  const figures = statistics.columns[column];
  const value = statistic === "duplicates" ? statistics.duplicates : figures?.[statistic];
  if (typeof value !== "number") return undefined;
  if (statistic === "duplicates") return { value, size: sampled ** 2 / rows };
  const { nulls = 0, zeros = 0 } = figures ?? {};
  const counted = statistic === "nulls" ? 1 : (1 - nulls) * (statistic === "magnitude" ? 1 - zeros : 1);
  return { value, size: Math.max(1, sampled * counted) };
}
