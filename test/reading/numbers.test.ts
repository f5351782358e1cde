import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { converted, expectAsReference, joined, REJECTED, sample, withNearMisses } from "./converting.js";

/** The text as digits times a power of ten, or undefined where it is no number in that style. */
function exactly(text, { thousands, decimal = thousands === "." ? "," : "." } = {}) {
  const [, sign, whole, fraction = "", exponent] =
    new RegExp(`^([+-]?)([^eE${decimal}]*)(?:[${decimal}](\\d*))?(?:[eE]([+-]?\\d{1,4}))?$`).exec(text) ?? [];
  if (whole === undefined) return undefined;
  const groups = thousands ? whole.split(thousands) : [whole];
  const [first, ...others] = groups;
  const isGrouped = /^[1-9]\d{0,2}$/.test(first) && others.every((group) => /^\d{3}$/.test(group)) && !exponent;
  const digits = groups.join("") + fraction;
  if ((others.length && !isGrouped) || !/^\d+$/.test(digits)) return undefined;
  return { sign: sign === "-" ? "-" : "", digits, power: Number(exponent ?? 0) - fraction.length };
}

function fixed(text, typeName, style) {
  const number = exactly(text, style);
  if (!number) return REJECTED;
  const [precision, scale = 0] = typeName.match(/\d+/g)?.map(Number) ?? [];
  const shift = number.power + scale;
  const [digits, factor] = [BigInt(number.digits), 10n ** BigInt(Math.abs(shift))];
  if (shift < 0 && digits % factor) return REJECTED;
  const units = shift < 0 ? digits / factor : digits * factor;
  const limit = precision ? 10n ** BigInt(precision) : 2n ** 63n + (number.sign ? 1n : 0n);
  if (units >= limit) return REJECTED;
  const padded = String(units).padStart(scale + 1, "0");
  return (units ? number.sign : "") + (scale ? `${padded.slice(0, -scale)}.${padded.slice(-scale)}` : padded);
}

function significant(text) {
  return text.replace(/e.*|\D/g, "").replace(/^0+|0+$/g, "");
}

/** A number is what a program prints for a double: its shortest text, or the double rounded to that many digits. */
function double(text, style) {
  const number = exactly(text, style);
  if (!number) return REJECTED;
  const value = Number(`${number.sign}${number.digits}e${number.power}`);
  const digits = significant(number.digits);
  if (!digits) return 0;
  if (!Number.isFinite(value) || value === 0) return REJECTED;
  const prints = style?.exact ? [String(value)] : [String(value), value.toExponential(digits.length - 1)];
  return prints.map(significant).includes(digits) ? value : REJECTED;
}

const EDGES = [
  ...["9223372036854775807", "9223372036854775808", "-9223372036854775808", "-9223372036854775809"],
  ...["9007199254740993", "0.10000000000000001", "1e308", "1e309", "5e-324", "1e-400", "0e9999", "1e-9999"],
  ...["0x1F", "0b11", "1_000", "NaN", "nan", "Infinity", "-inf", "-", ".", "-.", "+", "e5", "1e", "-0", "１２", "1\n"],
  ...["9".repeat(38), "9".repeat(39), `0.${"9".repeat(38)}`, `0.${"9".repeat(39)}`, `${"0".repeat(60)}1`],
  ...[`1.${"0".repeat(60)}`, `1${"0".repeat(60)}e-60`, "19.995", "19.990", "9999.995", "NA", "-999", ""],
];

function spellings({ thousands, decimal = thousands === "." ? "," : "." } = {}) {
  const digits = (maxLength) => fc.string({ unit: fc.constantFrom(..."0001234599"), maxLength, size: "max" });
  const grouped = fc.nat().map((number) => number.toLocaleString("en-US").replaceAll(",", thousands ?? ","));
  const fraction = joined([decimal], fc.oneof(digits(3), digits(3), digits(40)), ["", "", "000"]);
  const exponent = joined(["e", "E"], ["", "+", "-"], fc.oneof(fc.nat(4), fc.nat(45)));
  const none = fc.constant("");
  const texts = joined(
    ["", "", "-", "+"],
    fc.oneof(digits(1), digits(4), digits(20), digits(40), grouped),
    fc.oneof(none, fraction),
    fc.oneof(none, none, exponent),
  );
  return [...EDGES, ...sample(withNearMisses(texts, " \t.,'_-+exf05"), 2500)];
}

const FIXED = ["integer", "decimal(1,0)", "decimal(4,4)", "decimal(6,2)", "decimal(18,3)", "decimal(19,0)"];
const WIDEST = ["decimal(38,0)", "decimal(38,10)", "decimal(38,38)"];
const STYLES = [
  { decimal: "," },
  { thousands: "," },
  { thousands: "." },
  { thousands: " ", decimal: "," },
  { thousands: "'" },
  { thousands: "_" },
  { nulls: ["NA", "-999", "0"] },
];

describe("from text", () => {
  test.each([...FIXED, ...WIDEST])("%s takes exactly the values that it holds", (type) =>
    expectAsReference(spellings(), type, {}, (text) => fixed(text, type)),
  );

  test.each(STYLES)("integers and decimals follow %j", async (style) => {
    const texts = spellings(style);
    for (const type of ["integer", "decimal(12,3)"])
      await expectAsReference(texts, type, style, (text) => fixed(text, type, style));
  });

  test.each([{}, ...STYLES])("a number loses no digit under %j", (style) => {
    const doubles = sample(fc.double(), 300).flatMap((value) => [String(value), value.toPrecision(17)]);
    return expectAsReference([...spellings(style), ...doubles], "number", style, (text) => double(text, style), Number);
  });

  test("a boolean is one of ten words", () => {
    const [yes, no] = [
      ["true", "t", "yes", "y", "1"],
      ["false", "f", "no", "n", "0"],
    ];
    const words = fc.mixedCase(fc.constantFrom(...yes, ...no, "on", "off", "2"));
    const reference = (text) =>
      yes.includes(text.toLowerCase()) ? "true" : no.includes(text.toLowerCase()) ? "false" : REJECTED;
    return expectAsReference(sample(withNearMisses(words, " .01e"), 500), "boolean", {}, reference);
  });

  test("typographic spaces and apostrophes mark thousands too", async () => {
    expect(await converted(["1\u00a0234", "1\u202f234"], "integer", { thousands: " " })).toEqual(["1234", "1234"]);
    expect(await converted(["1’234"], "integer", { thousands: "'" })).toEqual(["1234"]);
  });

  test("outside a cell, empty or padded text is no number", async () => {
    expect(await converted(["", " 1", "1", null], "integer")).toEqual([REJECTED, REJECTED, "1", null]);
    expect(await converted(["", "NA"], "integer", { nulls: ["NA"] })).toEqual([REJECTED, null]);
  });
});

describe("from a recipe's results", () => {
  const cents = fc.integer().map((value) => value / 100);
  const doubles = sample(fc.oneof(fc.double(), cents, fc.maxSafeInteger()), 1500).map(String);
  const integers = (min, max) =>
    sample(fc.oneof(fc.bigInt({ min, max }), fc.bigInt({ min: 0n, max: 20000n })), 500).map(String);
  const decimals = (scale, digits) =>
    sample(fc.tuple(fc.bigInt({ min: 1n - 10n ** 38n, max: 10n ** 38n - 1n }), fc.nat(digits), fc.nat(scale)), 800).map(
      ([value, kept, zeros]) => {
        const units = ((value % 10n ** BigInt(kept)) / 10n ** BigInt(zeros)) * 10n ** BigInt(zeros);
        return fixed(`${units}e-${scale}`, `decimal(38,${scale})`);
      },
    );

  test.each([
    ["DOUBLE", [...doubles, "NaN", "Infinity", "0.30000000000000004", "1e22", "1e23"]],
    ["BIGINT", integers(-(2n ** 63n), 2n ** 63n - 1n)],
    ["UBIGINT", integers(0n, 2n ** 64n - 1n)],
    ["HUGEINT", integers(-(2n ** 127n), 2n ** 127n - 1n)],
    ["UHUGEINT", integers(0n, 2n ** 128n - 1n)],
    ["BIGNUM", integers(-(2n ** 140n), 2n ** 140n)],
    ["DECIMAL(38,0)", decimals(0, 38)],
    ["DECIMAL(38,6)", decimals(6, 38)],
    ["DECIMAL(18,2)", decimals(2, 18)],
    ["DECIMAL(4,4)", decimals(4, 4)],
  ])("a %s converts by its exact text", async (from, texts) => {
    const wrong = [];
    for (const type of [...FIXED, ...WIDEST, "number"]) {
      const results = await converted(texts, type, {}, from);
      for (const [index, text] of texts.entries()) {
        const isDouble = type === "number" && results[index] !== REJECTED;
        const actual = isDouble ? Number(results[index]) : results[index];
        const expected = type === "number" ? double(text, { exact: true }) : fixed(text, type);
        if (actual !== expected) wrong.push({ type, text, expected, actual });
      }
    }
    expect(wrong.slice(0, 6)).toEqual([]);
  });
});
