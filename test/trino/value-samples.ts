// Values of each engine type, as DuckDB writes them: edges first, then generated ones.
import fc from "fast-check";
import { joined, withNearMisses } from "../reading/converting.js";
import { sample } from "./both-engines.js";

const two = (max, min = 0) => fc.integer({ min, max }).map((number) => String(number).padStart(2, "0"));
const digits = (maxLength) => fc.string({ unit: fc.constantFrom(..."0001234599"), maxLength, size: "max" });
const powers = (from, to) => Array.from({ length: to - from + 1 }, (_, index) => 2 ** (from + index));
const scaled = (most) =>
  fc.tuple(fc.integer({ min: -(2 ** 30), max: 2 ** 30 }), fc.nat(2 ** 30), fc.integer({ min: -most, max: most }));
const spread = (most) => scaled(most).map(([high, low, power]) => (high / 2 ** 30 + low / 2 ** 60) * 10 ** power);
const short = fc
  .tuple(fc.integer(), fc.nat(9), fc.integer({ min: -12, max: 26 }))
  .map(([n, cut, power]) => Number(`${Math.trunc(n / 10 ** cut)}e${power}`));
const halves = fc
  .tuple(fc.oneof(fc.maxSafeInteger(), fc.nat(2 ** 24), fc.nat(99)), fc.nat(30))
  .map(([n, bits]) => n / 2 ** bits);
const finite = fc.oneof(
  spread(7),
  spread(40),
  spread(307),
  short,
  halves,
  fc.integer().map((n) => n / 100),
);

const SPECIAL = [
  "nan",
  "inf",
  "-inf",
  "0.0",
  "-0.0",
  "0.0001",
  "0.001",
  "1e7",
  "1e15",
  "1e16",
  "1.0",
  "0.1",
  "2e23",
  "1e23",
];
const DOUBLES = [
  2 ** 63,
  -(2 ** 63),
  8.41e21,
  0.1 + 0.2,
  19.995,
  9999.99,
  9999.995,
  1e4,
  1e38,
  1e-323,
  Number.MAX_VALUE,
  1.9400994884341945e25,
];

export const doubles = (count) => [...SPECIAL, ...[...DOUBLES, ...sample(finite, count)].map(String)];
export const floats = (count) => [
  ...SPECIAL,
  ...sample(finite, count).map(Math.fround).filter(Number.isFinite).map(String),
];
export const POWERS_OF_TWO = { DOUBLE: powers(-1074, 1023).map(String), FLOAT: powers(-149, 127).map(String) };

function integers(bits) {
  const limit = 2n ** BigInt(bits - 1);
  const any = fc.oneof(fc.bigInt({ min: -limit, max: limit - 1n }), fc.nat(20000));
  return [0, 1, -1, 9999, 10000, -limit, limit - 1n, ...sample(any, 100)].map(String);
}

function decimals(precision, scale) {
  const nines = `0${"9".repeat(precision - scale)}.${"9".repeat(scale)}`;
  const any = joined(
    ["0", "-0"],
    fc.oneof(digits(Math.min(precision - scale, 3)), digits(precision - scale)),
    ["."],
    fc.oneof(digits(Math.min(scale, 2)), digits(scale)),
  );
  return ["0", nines, `-${nines}`, ...sample(any, 200)];
}

const YEARS = ["0001", "0999", "1582", "1893", "1900", "1969", "2000", "2024", "2026", "9999"];
const days = joined(YEARS, ["-"], two(12, 1), ["-"], two(28, 1));
const clocks = fc.oneof(
  fc.constant("00:00:00"),
  joined(two(23), [":"], two(59), [":"], two(59), ["", ".5", ".12", ".000001", ".999999"]),
);
const ENDS = [
  "0001-01-01",
  "9999-12-31",
  "10000-01-01",
  "0001-12-31 (BC)",
  "0044-03-15 (BC)",
  "1582-10-10",
  "1970-01-01",
];
const moments = [
  ...ENDS.flatMap((day) => [`${day} 00:00:00`, `${day} 23:59:59.999999`]),
  "2026-10-01 22:00:00",
  ...sample(joined(days, [" "], clocks), 200),
];

const numerals = joined(
  ["", "", "-", "+"],
  fc.oneof(digits(1), digits(4), digits(20), digits(40)),
  fc.oneof(fc.constant(""), joined(["."], fc.oneof(digits(3), digits(40)), ["", "000"])),
  fc.oneof(fc.constant(""), fc.constant(""), joined(["e", "E"], ["", "+", "-"], fc.nat(45))),
);
const printed = fc
  .tuple(finite, fc.oneof(fc.integer({ min: 15, max: 19 }), fc.integer({ min: 1, max: 100 })))
  .map(([value, count]) => value.toPrecision(count));
const dates = joined(["0000", ...YEARS], ["-"], two(13), ["-"], two(32));
const fractions = ["", "", ".0", ".120", ".123456", ".1234560000000000", ".1234567", ".9999999"];
const times = joined(two(24), [":"], two(60), fc.oneof(fc.constant(""), joined([":"], two(60), fractions)));
const offsets = fc.oneof(
  fc.constantFrom("", "", "Z", "z", " UTC"),
  joined(["+", "-", " +"], two(24), ["", ":00", ":30", "45", ":60"]),
);
const written = fc.oneof(numerals, printed, dates, times, joined(dates, ["T", " ", "t"], times, offsets));

const TEXTS = [
  ...["9223372036854775807", "9223372036854775808", "-9223372036854775808", "-9223372036854775809", "9007199254740993"],
  ...[
    "0.10000000000000001",
    "1e309",
    "5e-324",
    "4.9e-324",
    "1e-400",
    "0e9999",
    "1e99999999",
    "2e23",
    "1.9999999999999998e23",
  ],
  ...[
    "1125899906842624.2",
    "1125899906842624.3",
    "1125899906842624.7",
    "1125899906842624.8",
    "0x1F",
    "1_000",
    "1d",
    "1f",
    "NaN",
    "Infinity",
  ],
  ...[
    "-",
    ".",
    "-.",
    "1.",
    "-0",
    "１２",
    "١",
    "1\n",
    " 1",
    "",
    "1\0",
    "NA",
    "e\u0301",
    "é",
    "TRUE",
    "Yes",
    "f",
    "true",
    "0",
    "on",
  ],
  ...[
    "2026-+1-01",
    "02026-1-01",
    "2026-1-5",
    "2026-01-01\n",
    "２０２６-01-01",
    "2026-01-01 0:00",
    "24:00:00",
    "1:02",
    "epoch",
    "1582-10-10",
  ],
  ...[
    "0001-01-01T00:00:00+01:00",
    "9999-12-31T23:59:59-01:00",
    "0000-12-31T23:30:00-01:00",
    "2026-01-01 00:00:00-00:30",
    "2026-01-01 1:02:03.123456000",
  ],
];

export const VALUES = {
  VARCHAR: [...TEXTS, ...sample(withNearMisses(written, " \n.:-+eTZ059٣"), 2500)],
  BIGINT: integers(64),
  HUGEINT: integers(64),
  INTEGER: integers(32),
  "DECIMAL(4,4)": decimals(4, 4),
  "DECIMAL(15,3)": decimals(15, 3),
  "DECIMAL(38,6)": [
    ...decimals(38, 6),
    "9223372036854775807",
    "9223372036854775807.5",
    "-9223372036854775808",
    "9223372036854775808",
    "9999.995",
  ],
  DOUBLE: doubles(800),
  FLOAT: floats(300),
  BOOLEAN: ["true", "false"],
  DATE: [...ENDS, ...sample(days, 100)],
  TIME: ["23:59:59.999999", "10:00:10", ...sample(clocks, 100)],
  TIMESTAMP: moments,
  "TIMESTAMP WITH TIME ZONE": moments.map((moment) => `${moment}Z`),
};

const ATOMS = [
  ..."abkKsSßé_1 -]{}&#\n.^$😀",
  ...String.raw`\d \D \w \W \s \S \b \B \A \z \pZ \P{Z} \p{^Z} \x{e9} \x41 \0 \141 \v \. \Qa.\E \Q\E a{,2} a{01}`.split(
    " ",
  ),
  ...String.raw`[a-k] [^a] []a] [^]] [a[] [a&&b] [a-] [\d-z] [^\W_] [\S\n] [[:alpha:]] [[:^lower:]] [[:space:][:punct:]] [^\s\S] [à-ÿ]`.split(
    " ",
  ),
  ...["(?i)", "(?s)", "(?m)", "(?-i)", "(?U)"],
];
const COUNTS = ["", "", "", "", "*", "+", "?", "*?", "{2}", "{0,2}", "{1,}", "{0}"];
const { pattern } = fc.letrec((tie) => ({
  piece: joined(
    fc.oneof(
      { maxDepth: 2 },
      { arbitrary: fc.constantFrom(...ATOMS), weight: 3 },
      { arbitrary: tie("group"), weight: 1 },
    ),
    COUNTS,
  ),
  group: joined(["(", "(?:", "(?i:", "(?ms:", "(?P<n>"], tie("pattern"), [")"]),
  pattern: fc
    .array(joined(tie("piece"), ["", "", "", "|"]), { minLength: 1, maxLength: 3 })
    .map((pieces) => pieces.join("")),
}));

export const PATTERNS = [
  ...ATOMS,
  ...ATOMS.map((atom) => `(?i)${atom}+`),
  "a$\\n?",
  "(?m)a$\\n^",
  "a\\b.",
  "a\0",
  "(?:^|a){2}",
  "(?:a|\\b){3}b",
  ...sample(pattern, 200),
];

const LETTERS = [..."abkKKsSſßẞéÉαΣς_1٣ -[]&.\n\r\v\0\u0085\u00a0\u2028😀A"];
export const SUBJECTS = [
  "",
  "ss",
  "a.",
  "a\n",
  "a\0",
  "aé",
  "ab",
  "aab",
  "a{,2}",
  "a{01}",
  ...LETTERS,
  ...sample(fc.string({ unit: fc.constantFrom(...LETTERS, ..."aaaabbb\n"), minLength: 2, maxLength: 4 }), 200).slice(
    0,
    400,
  ),
];
