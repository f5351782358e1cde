import { expect, test } from "vitest";
import { addDays } from "../../src/base/time.js";
import { compareDelivery, findAnomalies } from "../../src/governance/anomalies.js";

const MONDAY = "2026-01-05";

/** Deliveries with these row counts on consecutive days. A count in a list was accepted. */
function days(counts, start = MONDAY) {
  return counts.map((rows, index) => ({
    date: addDays(start, index),
    statistics: { rows: [rows].flat()[0], columns: {} },
    accepted: Array.isArray(rows) ? ["anomaly:rows"] : [],
  }));
}

function verdicts(counts, candidates, start = MONDAY) {
  return candidates.map((rows) => {
    const all = days([...counts, rows], start);
    return findAnomalies(all.at(-1), all.slice(0, -1))[0]?.verdict ?? "usual";
  });
}

const steady = (length, rows = 1000) => Array.from({ length }, (_, index) => rows + ((index * 7) % 11));

test("a gross departure blocks, and a lesser one warns", () => {
  expect(verdicts(steady(10), [500, 750, 950, 1400, 2000])).toEqual(["gross", "unusual", "usual", "unusual", "gross"]);
  const all = days(steady(11));
  expect(compareDelivery(all[10], all)).toMatchObject([
    { statistic: "rows", verdict: "usual", usual: [expect.closeTo(824, -1), expect.closeTo(1256, -1)] },
  ]);
});

test("the usual range follows the weekday and the trend", () => {
  const weeks = (length) => steady(length).map((rows, index) => (index % 7 > 4 ? rows - 500 : rows));
  expect(verdicts(weeks(15), [500, 1000])).toEqual(["gross", "usual"]);
  expect(verdicts(weeks(19), [500, 1000])).toEqual(["usual", "gross"]);
  const growing = Array.from({ length: 21 }, (_, index) => Math.round(1000 * 1.15 ** index));
  expect(verdicts(growing.slice(0, 20), [growing[20], growing[15]])).toEqual(["usual", "gross"]);
});

test("a single quiet day of the week is known after one week", () => {
  const week = steady(13).with(6, 100);
  expect(verdicts(week, [100])).toEqual(["usual"]);
  expect(verdicts(week.slice(0, 12), [100])).not.toEqual(["usual"]);
});

test("after an accepted change, the old and the new level pass, and nothing else", () => {
  for (const after of [0, 1, 2, 3, 4, 7, 10, 20]) {
    const found = verdicts([...steady(10), [4000], ...steady(after, 4000)], [1000, 4000, 2000, 400, 9000]);
    expect(found.slice(0, 2).sort(), `${after} days after`).toEqual(["accepted", "usual"]);
    expect(found.slice(2), `${after} days after`).toEqual(["gross", "gross", "gross"]);
  }
});

test("an accepted incident passes for a week, and then blocks again", () => {
  const after = (length) => verdicts([...steady(10), [400], ...steady(length)], [400, 750, 1000]);
  expect(after(3)).toEqual(["accepted", "unusual", "usual"]);
  expect(after(7)).toEqual(["gross", "unusual", "usual"]);
});

test("what was accepted for a date passes when that date is built again", () => {
  const all = days([...steady(10), [400]]);
  expect(findAnomalies(all[10], all)).toMatchObject([{ verdict: "accepted" }]);
  expect(findAnomalies(all[10], days([...steady(10), 400]))).toMatchObject([{ verdict: "gross" }]);
});

test("a month's end first warns and then passes, and a holiday only warns", () => {
  expect(verdicts(steady(26), [3000])).toEqual(["unusual"]);
  expect(verdicts([...steady(26), 3000, ...steady(27)], [3000, 400])).toEqual(["usual", "gross"]);
  const office = steady(23).map((rows, index) => (index % 7 > 4 ? rows - 900 : rows));
  expect(verdicts(office, [100, 500, 10])).toEqual(["unusual", "gross", "gross"]);
});

test("a column that holds the day of the month starts again without an anomaly", () => {
  const all = days(steady(28)).map(({ date, statistics }) => {
    const day = { nulls: 0, distinct: 1, zeros: 0, negatives: 0, magnitude: Number(date.slice(8)) };
    return { date, statistics: { ...statistics, columns: { day } } };
  });
  expect([all[27].date, findAnomalies(all[27], all)]).toEqual(["2026-02-01", []]);
});

test("a table that accumulates is usual from its first days, and so is one that starts again each month", () => {
  const growing = Array.from({ length: 40 }, (_, index) => 100 * (index + 1));
  const monthToDate = days(steady(100), "2026-01-01").map(({ date }) => 100 * Number(date.slice(8)));
  for (const counts of [growing, monthToDate]) {
    const all = days(counts, "2026-01-01");
    expect(all.flatMap((today) => findAnomalies(today, all))).toEqual([]);
  }
  expect(verdicts(monthToDate.slice(0, 50), [900, 300], "2026-01-01")).toEqual(["unusual", "gross"]);
  const slowlyGrowing = Array.from({ length: 31 }, (_, index) => 1000 + 5 * index);
  expect(verdicts(slowlyGrowing, [100], "2026-01-01")).toEqual(["gross"]);
});

test("a week after its first full load, a change feed is as usual", () => {
  const [rows, distinct] = [
    [300, ...Array(7).fill(40)],
    [300, 31, 36, 34, 36, 35, 38],
  ];
  const found = (last) => {
    const all = days(rows).map((day, index) => ({
      ...day,
      statistics: { rows: rows[index], columns: { name: { nulls: 0, distinct: distinct[index] ?? last } } },
    }));
    return findAnomalies(all.at(-1), all.slice(0, -1)).map(({ statistic }) => statistic);
  };
  expect([found(35), found(1)]).toEqual([[], ["distinct"]]);
});
