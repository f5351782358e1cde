// One value at a time: every spelling with one reading gives that reading, and no other gives any.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { converted, REJECTED, sample, withNearMisses } from "./converting.js";
import { spelledDates, spelledNumbers, TIMES } from "./spelling-samples.js";

const ANY = { cells: true, anySpelling: true };

/** Each case is a text and its value. It is read with and without the fast path. */
async function expectValues(cases, type, style, normalise = (value) => value) {
  for (const skipFastPath of [false, true]) {
    const results = await converted(
      cases.map(([text]) => text),
      type,
      { ...ANY, ...style, skipFastPath },
    );
    const actual = results.map((result) => (result === REJECTED || result === null ? result : normalise(result)));
    const wrong = cases.flatMap(([text, expected], at) =>
      actual[at] === expected ? [] : { text, expected, actual: actual[at] },
    );
    expect(wrong.slice(0, 6)).toEqual([]);
  }
}

/** As a decimal with 8 places, after moving the point `shift` places to the left. */
function decimalOf({ whole, fraction, isNegative }, shift = 0) {
  const units = BigInt(whole + fraction.padEnd(8 - shift, "0"));
  const padded = String(units).padStart(9, "0");
  return `${isNegative && units ? "-" : ""}${padded.slice(0, -8)}.${padded.slice(-8)}`;
}

const hasOneMark = (text, mark) => new RegExp(`^[1-9]\\d{0,2}[${mark}]\\d{3}$`).test(text);

/** Without a setting, 1,200 fails and 1.200 is 1.2. */
function withoutSettings(number, shift) {
  if (hasOneMark(number.bare, ",")) return REJECTED;
  const [whole, fraction] = number.bare.split(".");
  return decimalOf(hasOneMark(number.bare, ".") ? { ...number, whole, fraction } : number, shift);
}

describe("numbers", () => {
  const numbers = sample(spelledNumbers(), 3000);
  const DECIMAL = "decimal(38,8)";

  test("read back exactly from every spelling", () =>
    expectValues(
      numbers.map((number) => [number.text, withoutSettings(number)]),
      DECIMAL,
    ));

  test("beside decimal commas, one mark before three digits never reads", () =>
    expectValues(
      numbers.map((number) => [number.text, hasOneMark(number.bare, ".,") ? REJECTED : decimalOf(number)]),
      DECIMAL,
      { isPointAmbiguous: true },
    ));

  test("a double is the one that the plain spelling gives", () =>
    expectValues(
      sample(spelledNumbers(["#"], 9), 1000).map((number) => {
        const value = withoutSettings(number);
        return [number.text, value === REJECTED ? value : Number(value)];
      }),
      "number",
      {},
      (text) => Number(text) + 0 || 0,
    ));

  test.each([
    [{ decimal: "," }, ",", undefined],
    [{ decimal: "." }, ".", undefined],
    [{ thousands: "." }, ",", "."],
    [{ thousands: "," }, ".", ","],
    [{ thousands: "'", decimal: "," }, ",", "'’"],
  ])("%j reads its own marks, and refuses the others", async (style, mark, groups) => {
    const cases = numbers.flatMap((number) => {
      const { text, bare, fraction, whole, group } = number;
      const isOwn =
        (!fraction || number.mark === mark) &&
        (whole.length < 4 || !group || (groups ? groups.includes(group) : group !== mark));
      if (!hasOneMark(bare, ".,")) return [[text, isOwn ? decimalOf(number) : REJECTED]];
      if (!groups && !bare.includes(mark)) return [[text, REJECTED]];
      return isOwn ? [[text, decimalOf(number)]] : [];
    });
    await expectValues(cases, DECIMAL, style);
  });

  test.each(["$", "€", "Fr.", "R$", "EUR", "E"])("may have the currency %s, and no other", async (currency) => {
    const priced = sample(spelledNumbers(["#", `${currency}#`, `${currency} #`, `#\u00a0${currency}`]), 500);
    const others = ["£5", "5 USD", `${currency}${currency}5`, `${currency}5${currency}`, currency, `-${currency}-5`];
    await expectValues(
      [...priced.map((number) => [number.text, withoutSettings(number)]), ...others.map((text) => [text, REJECTED])],
      DECIMAL,
      { currency },
    );
  });

  test("a percentage is its exact fraction, and needs its sign", async () => {
    const rates = sample(spelledNumbers(["#%", "# %"]), 1000).map((rate) => [rate.text, withoutSettings(rate, 2)]);
    const others = ["12.5", "1", "%", "5%%", "0.0000001%"].map((text) => [text, REJECTED]);
    await expectValues([...rates, ...others, ["0", "0.00000000"]], DECIMAL, { percent: true });
    // Dividing the double 1.1 by 100 gives 0.011000000000000001.
    await expectValues([["1.1%", "0.011"]], "number", { percent: true });
  });

  test("a text that reads without spellings keeps its value, and a near miss keeps its digits", async () => {
    const texts = sample(
      withNearMisses(
        spelledNumbers().map(({ text }) => text),
        " .,'-+()05",
      ),
      5000,
    );
    const [before, after] = [await converted(texts, DECIMAL, { cells: true }), await converted(texts, DECIMAL, ANY)];
    const significant = (text) => text.replace(/\D/g, "").replace(/^0+|0+$/g, "");
    const isWrong = (text, at) =>
      before[at] === REJECTED
        ? after[at] !== REJECTED && significant(after[at]) !== significant(text)
        : after[at] !== before[at];
    expect(texts.filter(isWrong)).toEqual([]);
  });

  test("the edges", () => {
    const refused = [
      ...["1,200", "(1,200)", "1,000", "45,-", "45.-", "(-5)", "-5-", "(5", "65+", "5,", "1,2,3", "12,34.5", "1.2.3"],
      ...["1,200 300", "1.200.5", "1,200,5", "01,200.5", "1 20", "10-20", "1_000", "$5", "5%", "5 CR", "１，２００"],
    ];
    const read = { "0,200": "0.200", "1200,500": "1200.500", ",5": "0.500", "1,5E+03": "1500.000" };
    const rare = { "12,34,567.5": "1234567.500", "－１２．５": "-12.500", "(1e-2)": "-0.010" };
    return expectValues(
      [...refused.map((text) => [text, REJECTED]), ...Object.entries({ ...read, ...rare })],
      "decimal(12,3)",
    );
  });

  test("the type never chooses between two readings", () =>
    expectValues(
      Object.entries({ "1,200": REJECTED, "1,000": REJECTED, "1,200,000": "1200000", "12,0": "12", "1,5": REJECTED }),
      "integer",
    ));
});

describe("dates", () => {
  const dates = sample(spelledDates(), 3000);

  test("read back from every spelling, unless the day could be the month", () =>
    expectValues(
      dates.map(({ text, moment, isAmbiguous }) => [text, isAmbiguous ? REJECTED : moment.toISODate()]),
      "date",
    ));

  test("and so do timestamps", () =>
    expectValues(
      sample(spelledDates(TIMES), 3000).map(({ text, moment, isAmbiguous }) => [
        text,
        isAmbiguous ? REJECTED : moment.toISO({ suppressMilliseconds: true }),
      ]),
      "timestamp",
    ));

  test("a declared format leaves only ISO beside it", () =>
    expectValues(
      dates.flatMap(({ text, moment }) =>
        /^\d\d?\.\d/.test(text) ? [] : [[text, text === moment.toISODate() ? text : REJECTED]],
      ),
      "date",
      { format: "%d.%m.%Y" },
    ));

  test.each(["date", "timestamp"])("a text that is a %s without spellings keeps its value", async (type) => {
    const iso = spelledDates().map(({ moment }) => moment.toISO());
    const texts = sample(
      withNearMisses(
        fc.oneof(
          iso,
          iso.map((text) => text.slice(0, 10)),
        ),
        " -:0tzM",
      ),
      2000,
    );
    const [before, after] = [await converted(texts, type, { cells: true }), await converted(texts, type, ANY)];
    expect(texts.filter((_, at) => before[at] !== REJECTED && before[at] !== after[at])).toEqual([]);
  });

  test("the edges", async () => {
    const refused = [
      ...["13-OCT-26", "13/10/26", "31/02/2026", "13/13/2026", "00/13/2026", "2026/13/10", "Oct 2026", "Oct 12026"],
      ...["Mon 13 Oct 2026", "13 Octo 2026", "13 Oct 2026 13:00", "13102026", "13 Oct 20261", "13 Oct 2026 0:00|"],
    ];
    const read = ["1st Sept 2026", "Tue, 1 Sep 2026", "2026/9/1 12:00 am", "01SEP2026:00:00:00"];
    await expectValues(
      [...refused.map((text) => [text, REJECTED]), ...read.map((text) => [text, "2026-09-01"])],
      "date",
    );
    const clock = { "12:05 am": "00:05:00", "12:05PM": "12:05:00", "13:05 PM": REJECTED, "0:05 AM": REJECTED };
    await expectValues(Object.entries(clock), "time");
    const local = {
      "13.10.2026 14:30": "2026-10-13T12:30:00Z",
      "13/Oct/2026:14:30:00 -0500": "2026-10-13T19:30:00Z",
      "25.10.2026 02:30": REJECTED,
      "13 Oct 2026 14:30 EST": REJECTED,
    };
    await expectValues(Object.entries(local), "timestamp", { zone: "Europe/Berlin" });
  });
});
