/** How many of the rows checked may fail. */
export interface Threshold {
  text: string;
  allows(failed: number, total: number): boolean;
}

/** Parses the forms that the schema allows: `0`, `5 rows` or `0.5%`. */
export function readThreshold(text: string): Threshold {
  const percent = /^(\d+)\.?(\d*) ?%$/.exec(text);
  if (!percent) return { text, allows: (failed) => failed <= Number.parseInt(text, 10) };
  const [, whole = "", fraction = ""] = percent;
  // Use integers, because in floating point 7% of 100 rows is 7.000000000000001 rows.
  const [share, all] = [BigInt(whole + fraction), 100n * 10n ** BigInt(fraction.length)];
  return { text, allows: (failed, total) => BigInt(failed) * all <= share * BigInt(total) };
}

export const NO_FAILURES: Threshold = readThreshold("0");
