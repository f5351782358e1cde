// A short form of `npm run bench -- anomalies`, with a seed that the method was not tuned on.
import { expect, test } from "vitest";
import { measureSeries, ratesOf, replay } from "./replay.js";
import { generated } from "./series.js";

/** In the others, half of a day's rows are often within its noise. */
const REGULAR = ["steady", "weekends at 60%", "weekdays only", "weekly", "monthly", "constant table"];

test("few clean deliveries raise an alarm, and few faulty ones pass", async () => {
  const [all, regular] = [[], []];
  for (const series of generated(40, 2)) {
    const outcomes = replay(await measureSeries(series));
    all.push(...outcomes);
    if (REGULAR.includes(series.name)) regular.push(...outcomes);
  }
  expect(ratesOf(all).cleanBlocked).toBeLessThanOrEqual(0.005);
  expect(ratesOf(all).cleanWarned).toBeLessThanOrEqual(0.03);
  expect(ratesOf(all).grossBlocked).toBeGreaterThanOrEqual(0.8);
  expect(ratesOf(regular).grossBlocked).toBeGreaterThanOrEqual(0.95);
  expect(ratesOf(regular).faultsNoticed).toBeGreaterThanOrEqual(0.9);
});
