// Decides whether the change that a rule measured is too large, and says by how much.
import { assertPresent } from "../../base/errors.js";
import { absolute, compare, type Exact, exactText, multiply, parseExact, subtract } from "../../base/exact.js";

const HUNDRED: Exact = { units: 100n, scale: 0 };

/** Describes the change if it is too large. For classified values, it gives only the percentage. */
export function describeExcessChange(
  before: Exact | undefined,
  after: Exact | undefined,
  limit: string,
  isClassified: boolean,
): string | undefined {
  if (!before || !after) return before || after ? `${after ? "had no value" : "has no value now"}` : undefined;
  const [change, maximum] = [subtract(after, before), assertPresent(parseExact(limit.replace(/ ?%$/, "")))];
  const isShare = limit.endsWith("%");
  if (compare(multiply(absolute(change), HUNDRED), multiply(maximum, isShare ? absolute(before) : HUNDRED)) <= 0)
    return undefined;
  const share = Math.abs((100 * Number(exactText(change))) / Number(exactText(before)));
  const [verb, percentage] = [change.units > 0n ? "rose" : "fell", `${Number(share.toPrecision(4))}%`];
  if (isClassified) return `${verb} ${before.units ? `by ${percentage}` : "from zero"}`;
  const amount = `${exactText(absolute(change))}${before.units ? ` (${percentage})` : ""}`;
  return `${verb} by ${amount}, from ${exactText(before)} to ${exactText(after)}`;
}
