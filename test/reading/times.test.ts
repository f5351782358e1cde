import fc from "fast-check";
import { DateTime, IANAZone } from "luxon";
import { describe, expect, test } from "vitest";
import { converted, expectAsReference, joined, REJECTED, sample, withNearMisses } from "./converting.js";

const [MINUTE, DAY] = [60_000, 86_400_000];
const SLIPS = " \t-/:.TZ+019";

function two(max) {
  return fc.nat(max).map((number) => String(number).padStart(2, "0"));
}

const dates = joined(
  ["0000", "0001", "0999", "1582", "1900", "2000", "2024", "2026", "9999"],
  ["-"],
  two(13),
  ["-"],
  two(32),
);
const fractions = ["", "", ".0", ".5", ".120", ".123456", ".123456000", ".1234567", ".9999999"];
const times = joined(two(24), [":"], two(60), fc.oneof(fc.constant(""), joined([":"], two(60), fractions)));
const offsets = fc.oneof(
  fc.constantFrom("", "", "Z", "z", " UTC"),
  joined(["+", "-", " +"], two(24), ["", ":00", ":30", "45", ":60"]),
);

function date(text) {
  const [, year, month, day] = /^(\d{4})-(\d\d)-(\d\d)$/.exec(text)?.map(Number) ?? [];
  return year && DateTime.utc(year, month, day).isValid ? text : REJECTED;
}

function time(text) {
  const [, hour, minute, second = "00", digits = ""] = /^(\d\d?):(\d\d)(?::(\d\d)(?:\.(\d+))?)?$/.exec(text) ?? [];
  const fraction = digits.replace(/0+$/, "");
  if (!(hour < 24 && minute < 60 && second < 60) || fraction.length > 6) return REJECTED;
  return `${hour.padStart(2, "0")}:${minute}:${second}${fraction && `.${fraction}`}`;
}

/** The instants at which the zone's clocks show `local`; for a skipped time, those by the offsets on either side. */
function instantOf(local, { zone = "UTC", ambiguous }) {
  const offsetAt = (instant) => Math.round(IANAZone.create(zone).offset(instant) * MINUTE);
  const candidates = zone === "UTC" ? [local] : [...new Set([-DAY, DAY].map((away) => local - offsetAt(local + away)))];
  const fitting = candidates.filter((instant) => zone === "UTC" || instant + offsetAt(instant) === local);
  if (fitting.length === 1) return fitting[0];
  return ambiguous && Math[ambiguous === "earlier" ? "min" : "max"](...candidates);
}

function timestamp(text, style = {}) {
  const [, day, clock = "00:00", offset] =
    /^(.{10})(?:[Tt ]([\d:.]+)(?: ?([Zz]|UTC|[+-]\d\d(?::?\d\d)?))?)?$/.exec(text) ?? [];
  if (date(day) === REJECTED || time(clock) === REJECTED) return REJECTED;
  const local = Date.parse(`${day}T${time(clock).slice(0, 8)}Z`);
  const [hours = 0, minutes = 0] = offset?.match(/\d\d/g)?.map(Number) ?? [];
  if (hours > 23 || minutes > 59) return REJECTED;
  const instant = offset
    ? local - (offset[0] === "-" ? -1 : 1) * (hours * 60 + minutes) * MINUTE
    : instantOf(local, style);
  const iso = instant === undefined ? "" : new Date(instant).toISOString();
  return /^(?!0000)\d{4}-/.test(iso) ? `${iso.slice(0, 19)}${time(clock).slice(8)}Z` : REJECTED;
}

describe("ISO text", () => {
  const words = ["epoch", "infinity", "-infinity", "today", "02/10/26", "2026-1-5", "2026-10-02 (BC)", "20261002"];
  const slips = ["2026-01-1T", "2026-01-1\t", "2026-01-1 ", "02026-1-01", "2026-01-01 24:00:00", "2026-01-01+01"];

  test("a date is a day of the calendar, at most with midnight", () => {
    const texts = withNearMisses(joined(dates, ["", "", "", " 00:00", "T00:00:00.000", " 13:00"]), SLIPS);
    const reference = (text) =>
      text.length === 10 || (/[T ]/.test(text[10]) && time(text.slice(11)) === "00:00:00")
        ? date(text.slice(0, 10))
        : REJECTED;
    return expectAsReference([...words, ...slips, ...sample(texts, 5000)], "date", {}, reference);
  });

  test("a time is on the clock, to the microsecond", () =>
    expectAsReference(["24:00:00", "12:00:00+02", ...sample(withNearMisses(times, SLIPS), 3000)], "time", {}, time));

  test("a timestamp keeps its offset", () => {
    const texts = withNearMisses(fc.oneof(dates, joined(dates, ["T", " "], times, offsets)), SLIPS);
    const ends = ["0001-01-01T00:00:00+01:00", "9999-12-31T23:59:59-01:00", "0000-12-31T23:30:00-01:00"];
    return expectAsReference([...words, ...slips, ...ends, ...sample(texts, 8000)], "timestamp", {}, timestamp);
  });
});

describe.each([
  ["Europe/Berlin", "2026-03-29", "2026-10-25", "2090-10-29"],
  ["America/New_York", "2026-03-08", "2026-11-01"],
  ["America/Sao_Paulo", "2017-10-15", "2018-02-18"],
  ["Australia/Lord_Howe", "2026-04-05", "2026-10-04"],
  ["Pacific/Apia", "2011-12-30", "2011-09-24"],
])("around the clock changes of %s", (zone, ...days) => {
  const locals = days.flatMap((day) =>
    Array.from({ length: 288 }, (_, step) =>
      DateTime.fromISO(day, { zone: "utc" }).plus({ minutes: step * 15 - 1440 }),
    ),
  );

  test.each([undefined, "earlier", "later"])("ambiguous_time %s decides", async (ambiguous) => {
    const style = { zone, ambiguous };
    const texts = locals.map((local) => local.toFormat("yyyy-MM-dd HH:mm:ss"));
    const expected = texts.map((text) => timestamp(text, style));
    expect(expected.includes(REJECTED)).toBe(!ambiguous);
    expect(await converted(texts, "timestamp", style)).toEqual(expected);
    expect(await converted(texts, "timestamp", style, "TIMESTAMP")).toEqual(expected);
    const formatted = locals.map((local) => local.toFormat("dd.MM.yyyy HH:mm"));
    expect(await converted(formatted, "timestamp", { ...style, format: "%d.%m.%Y %H:%M" })).toEqual(expected);
  });
});

describe("formats", () => {
  const moments = sample(
    fc.tuple(fc.integer({ min: 0, max: 3e9 }), fc.nat(999), fc.integer({ min: -48, max: 56 })),
    300,
  ).map(([seconds, millis, quarters]) =>
    DateTime.fromMillis(seconds * 1000 + millis, { locale: "en-US" }).toUTC(quarters * 15),
  );

  test.each([
    ["%d/%m/%Y", "dd/MM/yyyy"],
    ["%m/%d/%Y", "M/d/yyyy"],
    ["%-d.%-m.%y", "d.M.yy"],
    ["%Y%m%d", "yyyyMMdd"],
    ["%Y-%d-%m", "yyyy-dd-MM"],
    ["%d-%b-%y", "dd-MMM-yy"],
    ["%A, %B %d, %Y", "EEEE, MMMM d, yyyy"],
    ["%Y%j", "yyyyooo"],
  ])("dates as %s read back", async (format, tokens) => {
    const texts = moments.map((moment) => moment.toFormat(tokens));
    expect(await converted(texts, "date", { format })).toEqual(moments.map((moment) => moment.toISODate()));
  });

  test.each([
    ["%d/%m/%Y %H:%M:%S.%f %z", "dd/MM/yyyy HH:mm:ss.SSS ZZ"],
    ["%Y%m%d%H%M%S.%g%z", "yyyyMMddHHmmss.SSSZZZ"],
    ["%m/%d/%y %I:%M:%S.%n %p (%z)", "M/d/yy h:mm:ss.SSS'000000' a (ZZ)"],
    ["%a %b %d %T.%f %z %Y", "EEE MMM dd HH:mm:ss.SSS ZZZ yyyy"],
  ])("timestamps as %s read back", async (format, tokens) => {
    const texts = moments.map((moment) => moment.toFormat(tokens));
    const expected = moments.map((moment) => timestamp(moment.toISO()));
    expect(await converted(texts, "timestamp", { format, zone: "Europe/Berlin" })).toEqual(expected);
  });

  test("near misses of a date format fail on both paths", () => {
    const texts = withNearMisses(joined(two(32), ["/"], two(13), ["/"], ["2024", "2026", "26", "0026"]), SLIPS);
    const reference = (text) => {
      const [, day, month, year] = /^(\d\d?)\/(\d\d?)\/([1-9]\d{3})$/.exec(text) ?? [];
      return year ? date(`${year}-${month.padStart(2, "0")}-${day.padStart(2, "0")}`) : REJECTED;
    };
    return expectAsReference(sample(texts, 3000), "date", { format: "%d/%m/%Y" }, reference);
  });

  test.each([
    ["date", "%d/%m/%Y", "02/10/26", REJECTED],
    ["date", "%d/%m/%Y", "epoch", REJECTED],
    ["date", "%d/%m/%Y", "2026-10-02", "2026-10-02"],
    ["date", "%d/%m/%y", "02/10/2026", REJECTED],
    ["date", "%d/%m/%y", "02/10/68", "2068-10-02"],
    ["date", "%d/%m/%y", "02/10/69", "1969-10-02"],
    ["date", "%Y%m%d", "2026111", REJECTED],
    ["date", "%Y%-m%-d", "2026111", REJECTED],
    ["date", "%Y-%d-%m", "2026-01-13", REJECTED],
    ["date", "%Y %j", "2026 366", REJECTED],
    ["date", "%a %d/%m/%Y", "Mon 02/10/2026", REJECTED],
    ["date", "%d/%m/%Y %H:%M", "02/10/2026 13:00", REJECTED],
    ["time", "%I:%M %p", "12:05 am", "00:05:00"],
    ["time", "%I:%M %p", "12:05 PM", "12:05:00"],
    ["time", "%I:%M %p", "13:05 PM", REJECTED],
    ["time", "%H.%M", "10.5", REJECTED],
    ["time", "%H:%M%z", "10:00+02:00", REJECTED],
    ["timestamp", "%d/%m/%Y %H:%M", "02/10/26 13:00", REJECTED],
    ["timestamp", "%d/%m/%Y %H:%M%z", "02/10/2026 13:00Z", "2026-10-02T13:00:00Z"],
    ["timestamp", "%d/%m/%Y %H:%M%z", "02/10/2026 13:00+2599", REJECTED],
    ["timestamp", "%d/%m/%Y %H:%M%z", "02/10/2026 13:00", REJECTED],
    ["timestamp", "%Y-%d-%m %H:%M%z", "2026-02-10 13:00", REJECTED],
    ["timestamp", "%d/%m/%Y %H:%M %Z", "02/10/2026 13:00 GMT", "2026-10-02T13:00:00Z"],
    ["timestamp", "%d/%m/%Y %H:%M %Z", "02/10/2026 13:00 BST", REJECTED],
    ["timestamp", "%d/%m/%Y %H:%M:%S.%f", "02/10/2026 13:00:00.5", "2026-10-02T13:00:00.5Z"],
    ["timestamp", "%d/%m/%Y %H:%M:%S.%f", "02/10/2026 13:00:00.1234567", REJECTED],
    ["timestamp", "%d/%m/%Y %H:%M:%S.%n", "02/10/2026 13:00:00.123456789", REJECTED],
    ["timestamp", "%d/%m/%Y %H:%M:%S.%n", "31/12/9999 13:00:00.123456000", "9999-12-31T13:00:00.123456Z"],
  ])("a %s as %s reads %s as %s", async (type, format, text, expected) => {
    expect(await converted([text], type, { format })).toEqual([expected]);
  });
});

test.each([
  ["TIMESTAMP", "2026-10-02 00:00:00", "date", "2026-10-02"],
  ["TIMESTAMP", "2026-10-02 00:00:00.000001", "date", REJECTED],
  ["TIMESTAMP", "0044-03-15 (BC) 00:00:00", "date", REJECTED],
  ["TIMESTAMP", "infinity", "timestamp", REJECTED],
  ["TIMESTAMP_NS", "2026-10-02 12:00:00.000000001", "timestamp", REJECTED],
  ["TIMESTAMP WITH TIME ZONE", "2026-10-01 22:00:00Z", "date", "2026-10-02"],
  ["TIMESTAMP WITH TIME ZONE", "2026-10-02 00:00:00Z", "date", REJECTED],
  ["TIMESTAMP WITH TIME ZONE", "infinity", "date", REJECTED],
  ["TIMESTAMP WITH TIME ZONE", "infinity", "timestamp", REJECTED],
  ["DATE", "2026-10-02", "timestamp", "2026-10-01T22:00:00Z"],
  ["DATE", "10000-01-01", "date", REJECTED],
  ["TIME", "24:00:00", "time", REJECTED],
  ["TIME WITH TIME ZONE", "12:00:00+02", "time", REJECTED],
])("in Berlin, the %s %s as a %s is %s", async (from, text, type, expected) => {
  expect(await converted([text], type, { zone: "Europe/Berlin" }, from)).toEqual([expected]);
});
