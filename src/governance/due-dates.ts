// Which business dates a product is expected to deliver.
import { addDays, timeOf } from "../base/time.js";
import type { Sla } from "../spec/definitions.js";
import type { IncrementalSettings } from "../spec/schema/incremental.js";
import { evaluateSla, isDue } from "./sla.js";

/** A week or a month is skipped if it has no delivery on any of its days. */
function skippedPeriods(unit: "week" | "month", last: string, date: string): string[] {
  const skipped: string[] = [];
  const end = timeOf(date).startOf(unit);
  for (let count = 1; timeOf(last).plus({ [unit]: count }) < end; count++)
    skipped.push(
      timeOf(last)
        .plus({ [unit]: count })
        .toFormat("yyyy-MM-dd"),
    );
  return skipped;
}

/** The due dates between two deliveries. */
export function skippedDates(
  every: IncrementalSettings["every"],
  slas: readonly Sla[],
  last: string,
  date: string,
): string[] {
  if (every === "week" || every === "month") return skippedPeriods(every, last, date);
  const isExpected = (day: string): boolean =>
    every ? every === "day" || timeOf(day).weekday <= 5 : slas.some((sla) => isDue(sla, day));
  const skipped: string[] = [];
  for (let day = addDays(last, 1); day < date; day = addDays(day, 1)) if (isExpected(day)) skipped.push(day);
  return skipped;
}

/**
 * The latest date after `last` that a reader for `date` may expect: `date` itself if it is due, or an earlier one whose
 * deadline has passed.
 */
export function expectedDate(slas: readonly Sla[], last: string, date: string, now: Date): string | undefined {
  const isExpected = (sla: Sla, day: string): boolean =>
    day === date ? isDue(sla, day) : evaluateSla(sla, day, undefined, now).status === "missing";
  for (let day = date; day > last; day = addDays(day, -1)) if (slas.some((sla) => isExpected(sla, day))) return day;
  return undefined;
}
