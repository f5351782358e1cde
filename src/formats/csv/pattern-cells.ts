// Turns a column's `pattern` into a pattern over a file's bytes. The pass over those bytes can then prove the check at
// no cost, where the engine needs a tenth of a whole run.

const ESCAPE = String.raw`\\[dw!-/:-@[-^\x60{-~]`;
const CLASS = String.raw`\[\^?-?(?:[0-9A-Za-z]-[0-9A-Za-z]|${ESCAPE}|(?![-[\]\\])[ -~])+-?\]`;
const LITERAL = String.raw`(?![$()*+?[\\\]^{|}])[ -~]`;
const REPEAT = String.raw`[?*+]|\{(?:0|[1-9]\d*)(?:,(?:[1-9]\d*)?)?\}`;

/** One character and its repetition, in the syntax to which RE2 and JavaScript give the same meaning. */
const PART = new RegExp(`(${ESCAPE}|${CLASS}|${LITERAL})(${REPEAT})?|\\$$`, "gy");

/** One of several texts. Other alternatives could match a cell in two ways, which makes a failing row slow. */
const WORD = String.raw`(?:\\[$()*+.?[\\\]^{|}]|(?!\.)${LITERAL})+`;
const WORDS = new RegExp(`^${WORD}(?:\\|${WORD})+$`);

const PRINTABLE = Array.from({ length: 0x7f - 0x20 }, (_, index) => String.fromCharCode(0x20 + index));

function classOf(characters: readonly string[]): string {
  return `[${characters.map((character) => `\\x${character.charCodeAt(0).toString(16)}`).join("")}]`;
}

/**
 * Matches only texts that `pattern` matches, but not all of them: those in printable ASCII, without padding, quotes or
 * the delimiter. Undefined for a pattern with more than characters, classes and repetitions, or a choice of texts.
 */
export function bytesMatching(pattern: string, delimiter: string): string | undefined {
  if (WORDS.test(pattern)) {
    const words = new Set(pattern.match(new RegExp(WORD, "g")));
    return `(?:${[...words].map((word) => bytesMatching(word, delimiter)).join("|")})`;
  }
  const source = pattern.replace(/^\^/, "");
  const parts = [...source.matchAll(PART)];
  if (parts.map(([text]) => text).join("") !== source) return undefined;
  const plain = PRINTABLE.filter((character) => character !== '"' && character !== delimiter);
  const steps = parts.flatMap(([, part, repeat = ""]) => {
    const accepts = part && new RegExp(part);
    return accepts ? { accepted: plain.filter((character) => accepts.test(character)), repeat } : [];
  });
  const translated = steps.map(({ accepted, repeat }, index) => {
    // A repetition takes all that it can, so a cell matches in only one way. The end of the cell ensures that too.
    const needsEnd = index < steps.length - 1 && !/^(\{\d+\})?$/.test(repeat);
    return classOf(accepted) + repeat + (needsEnd ? `(?!${classOf(accepted)})` : "");
  });
  // Lookarounds take a quarter of the time of a row, so they are used only where a cell could be empty or padded.
  const isVisible = (step?: (typeof steps)[number]): boolean =>
    step !== undefined && !step.accepted.includes(" ") && !/^([?*]|\{0)/.test(step.repeat);
  const start = isVisible(steps[0]) ? "" : `(?=${classOf(plain.slice(1))})`;
  return start + translated.join("") + (isVisible(steps.at(-1)) ? "" : "(?<! )");
}
