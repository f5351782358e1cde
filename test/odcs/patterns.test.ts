import { expect, onTestFinished, test } from "vitest";
import { literal } from "../../src/base/quote.js";
import { anchoredPattern, wholeValuePattern } from "../../src/features/odcs/patterns.js";
import { Analyser } from "../../src/sql/analyser.js";

const TEXTS = [
  "",
  "a",
  "ab",
  "xaby",
  "b",
  "a\n",
  "\na",
  "a\rb",
  "a b",
  "a\u00a0b",
  "a\vb",
  "a-b",
  "a]",
  "é",
  "12",
  "$",
  "[",
  "α",
  "a{",
];
const IN_BOTH =
  String.raw`a ^a b$ ^a$ ^a|b$ ^(?:a)|(?:b)$ ^(?:a|b)$ ^(?:a)(?:b)$ ^(?:ab)?$ a.b a\sb a\Sb ^[\s\S]$ a[^\S]b a[\s-]b \$ \d{2} \bb ^\p{L}$ [[]`.split(
    " ",
  );

async function matchedByEngine(pattern) {
  const analyser = await Analyser.open();
  onTestFinished(() => analyser.close());
  const tests = TEXTS.map((text) => `regexp_full_match(${literal(text)}, ${literal(pattern)})`);
  const [row] = await analyser.session.rows(`select ${tests.join(", ")}`);
  return TEXTS.filter((_, index) => row[index]);
}

function matchedByEcma(pattern) {
  return TEXTS.filter((text) => new RegExp(pattern, "u").test(text));
}

test.each([...IN_BOTH, "(?<n>a)b", "\\u00e9", "^[^]$", "a[]", "a\\cJ", "\\p{Script=Greek}"])(
  "an import keeps the meaning of %s",
  async (pattern) => {
    expect(await matchedByEngine(wholeValuePattern(pattern))).toEqual(matchedByEcma(pattern));
  },
);

const IN_RE2 = String.raw`\pL \p{Greek} a[]x] a\-b a{ \Aa\z \x{e9} (?P<n>a) (?s:.*)a(?s:.*)`.split(" ");
test.each([...IN_BOTH.filter((pattern) => !/\[.*\\S/.test(pattern)), ...IN_RE2])(
  "an export keeps the meaning of %s",
  async (pattern) => {
    const [exported, expected] = [anchoredPattern(pattern), await matchedByEngine(pattern)];
    expect(matchedByEcma(exported)).toEqual(expected);
    expect(await matchedByEngine(wholeValuePattern(exported))).toEqual(expected);
  },
);

test("what the other dialect would misread is refused", () => {
  for (const pattern of ["(a)\\1", "(?<!a)b", "(?i)a", "\\Aa", "("])
    expect(() => wholeValuePattern(pattern), pattern).toThrow();
  for (const pattern of ["(?i)a", "[[:alpha:]]", "\\Qa.\\E", "[\\S]"])
    expect(anchoredPattern(pattern), pattern).toBeUndefined();
});
