// Translates a pattern from RE2 to Joni, Trino's regex engine. Joni gives flags and named classes other meanings, so
// the translation uses neither. DuckDB has already checked the pattern's syntax.
import {
  type CharacterSet,
  codeOf,
  complement,
  foldCase,
  hasNonAsciiCase,
  joniSet,
  setOf,
  union,
} from "./character-sets.js";

const NAMED_CLASSES: Record<string, string> = {
  d: "0-9",
  s: "\t\n\f\r ",
  w: "0-9A-Za-z_",
  alnum: "0-9A-Za-z",
  alpha: "A-Za-z",
  ascii: "\0-\x7f",
  blank: "\t ",
  cntrl: "\0-\x1f\x7f",
  digit: "0-9",
  graph: "!-~",
  lower: "a-z",
  print: " -~",
  punct: "!-/:-@[-`{-~",
  space: "\t-\r ",
  upper: "A-Z",
  word: "0-9A-Za-z_",
  xdigit: "0-9A-Fa-f",
};

/** The members of `\p{Z}`, which an ODCS import writes for `\s`. They are the same in all recent Unicode versions. */
const SEPARATORS = " \u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000";

const CONTROL_ESCAPES: Record<string, string> = { a: "\x07", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

const WORD = `[${NAMED_CLASSES.w}]`;
const ANCHORS: Record<string, string> = {
  "^": "\\A",
  $: "\\z",
  "\\A": "\\A",
  "\\z": "\\z",
  "\\b": `(?:(?<=${WORD})(?!${WORD})|(?<!${WORD})(?=${WORD}))`,
  "\\B": `(?:(?<=${WORD})(?=${WORD})|(?<!${WORD})(?!${WORD}))`,
};
const LINE_ANCHORS: Record<string, string> = { "^": "(?:\\A|(?<=\\n))", $: "(?:\\z|(?=\\n))" };

export interface PatternProblem {
  message: string;
  remedy: string;
}

class UnsupportedPattern extends Error {
  readonly remedy: string;

  constructor(part: string, remedy: string) {
    super(`Trino cannot match ${part} in the same way as DuckDB.`);
    this.remedy = remedy;
  }
}

/** One item of a pattern. If `isAtom` is true, a quantifier can follow it without a group around it. */
interface Piece {
  text: string;
  isAtom: boolean;
}

function repeated({ text, isAtom }: Piece, quantifier: string): string {
  const item = isAtom ? text : `(?:${text})`;
  const [, least, comma, most] = /^\{(\d+)(,?)(\d*)/.exec(quantifier) ?? [];
  // Joni stops repeating after an empty match, and RE2 does not. So the required repeats of an anchor are written out.
  if (!least || !/\\[Az]|\(\?</.test(text)) return item + quantifier;
  const rest = most ? `{0,${Number(most) - Number(least)}}` : "*";
  return item.repeat(Number(least)) + (comma ? item + rest : "");
}

class Translation {
  #rest: string;
  #flags = new Set<string>();

  constructor(pattern: string) {
    this.#rest = pattern;
  }

  /** Translates up to the end of the current group. */
  alternatives(): string {
    const pieces: Piece[] = [];
    while (this.#rest && !this.#take(/^\)/)) {
      // A lazy quantifier matches the same values as a greedy one, so its `?` is dropped.
      const quantifier = this.#take(/^([*+?]|\{(?:0|[1-9]\d*)(?:,(?:0|[1-9]\d*)?)?\})\??/)?.[1];
      const last = quantifier ? pieces.pop() : undefined;
      if (last && quantifier) pieces.push({ text: repeated(last, quantifier), isAtom: false });
      else pieces.push(...this.#pieces());
    }
    return pieces.map(({ text }) => text).join("");
  }

  #take(start: RegExp): RegExpExecArray | null {
    const match = start.exec(this.#rest);
    if (match) this.#rest = this.#rest.slice(match[0].length);
    return match;
  }

  #pieces(): Piece[] {
    const one = (set: CharacterSet): Piece => ({ text: joniSet(set), isAtom: complement(complement(set)).length > 0 });
    const exactly = (code: number): Piece => one(this.#applyCaseFlag([[code, code]]));
    if (this.#take(/^\|/)) return [{ text: "|", isAtom: false }];
    const quoted = this.#take(/^\\Q(.*?)(?:\\E|$)/s)?.[1];
    if (quoted !== undefined) return [...quoted].map(codeOf).map(exactly);
    const anchor = this.#take(/^(?:[$^]|\\[AzbB])/)?.[0];
    if (anchor)
      return [{ text: (this.#flags.has("m") && LINE_ANCHORS[anchor]) || `${ANCHORS[anchor]}`, isAtom: false }];
    if (this.#rest.startsWith("(")) return this.#group();
    if (this.#take(/^\./)) return [one(complement(setOf(this.#flags.has("s") ? "" : "\n")))];
    const set = this.#take(/^\[/) ? this.#bracketed() : this.#escapedSet();
    return [set ? one(set) : exactly(this.#character())];
  }

  #group(): Piece[] {
    const outer = new Set(this.#flags);
    const [, on = "", off = "", end] = this.#take(/^\((?:\?P?<[^>]*>|\?([imsU]*)(?:-([imsU]*))?([:)]))?/) ?? [];
    for (const flag of on) this.#flags.add(flag);
    for (const flag of off) this.#flags.delete(flag);
    if (end === ")") return [];
    const text = `(${end ? "?:" : ""}${this.alternatives()})`;
    this.#flags = outer;
    return [{ text, isAtom: true }];
  }

  #bracketed(): CharacterSet {
    const isNegated = this.#take(/^\^/);
    const sets: CharacterSet[] = [];
    // A `]` in the first position is a member of the class, and does not close it.
    do sets.push(this.#posixSet() ?? this.#escapedSet() ?? this.#range());
    while (this.#rest && !this.#take(/^\]/));
    return isNegated ? complement(...sets) : union(...sets);
  }

  #range(): CharacterSet {
    const first = this.#character();
    return this.#applyCaseFlag([[first, this.#take(/^-(?!\])/) ? this.#character() : first]]);
  }

  #posixSet(): CharacterSet | undefined {
    const [, not, name] = this.#take(/^\[:(\^?)([a-z]+):\]/) ?? [];
    return name ? this.#applyCaseFlag(setOf(NAMED_CLASSES[name] ?? ""), Boolean(not)) : undefined;
  }

  #escapedSet(): CharacterSet | undefined {
    const letter = this.#take(/^\\([dsw])/i)?.[1];
    if (letter) return this.#applyCaseFlag(setOf(NAMED_CLASSES[letter.toLowerCase()] ?? ""), letter < "a");
    const [whole, p, not, long, short] = this.#take(/^\\([pP])(?:\{(\^?)(\w+)\}|(\w))/) ?? [];
    if (!whole) return undefined;
    // The engines use different versions of Unicode, so most classes have different members.
    if ((long ?? short) !== "Z")
      throw new UnsupportedPattern(whole, "List the characters in brackets, as in [A-Za-zÀ-ÖØ-öø-ž].");
    return this.#applyCaseFlag(setOf(SEPARATORS), (p === "P") !== Boolean(not));
  }

  #character(): number {
    if (this.#take(/^\\C/)) throw new UnsupportedPattern("\\C, a single byte,", "Write . for any one character.");
    const [, long, short, octal] = this.#take(/^\\(?:x\{([\da-fA-F]+)\}|x([\da-fA-F]{2})|([0-7]{1,3}))/) ?? [];
    const digits = long ?? short ?? octal;
    if (digits) return Number.parseInt(digits, octal ? 8 : 16);
    const [, backslash, character = ""] = this.#take(/^(\\?)(.)/su) ?? [];
    return codeOf((backslash && CONTROL_ESCAPES[character]) || character);
  }

  /** Applies the flag `i`. As in RE2, the other cases are added before the set is negated. */
  #applyCaseFlag(set: CharacterSet, isNegated = false): CharacterSet {
    const ignoresCase = this.#flags.has("i");
    if (ignoresCase && hasNonAsciiCase(set))
      throw new UnsupportedPattern("letters outside ASCII under (?i)", "Remove (?i), and list both cases, as in [éÉ].");
    const members = ignoresCase ? foldCase(set) : set;
    return isNegated ? complement(members) : members;
  }
}

/** Translates an RE2 pattern to Joni. Capture groups keep their numbers. */
export function joniPattern(pattern: string): string {
  return new Translation(pattern).alternatives();
}

/** Explains why a valid RE2 pattern cannot be used on Trino. Undefined if it can be used. */
export function patternProblem(pattern: string): PatternProblem | undefined {
  try {
    joniPattern(pattern);
    return undefined;
  } catch (error) {
    if (error instanceof UnsupportedPattern) return { message: error.message, remedy: error.remedy };
    throw error;
  }
}
