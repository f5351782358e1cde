// Sets of characters, for translating patterns from RE2 (DuckDB's regex engine) to Joni (Trino's).

/** Ranges of code points. Both ends are included. */
export type CharacterSet = readonly (readonly [first: number, last: number])[];

const LAST_CODE_POINT = 0x10ffff;
const SURROGATES: CharacterSet = [[0xd800, 0xdfff]];

export function union(...sets: CharacterSet[]): CharacterSet {
  const merged: [number, number][] = [];
  for (const [first, last] of sets.flat().sort(([a], [b]) => a - b)) {
    const previous = merged.at(-1);
    if (previous && first <= previous[1] + 1) previous[1] = Math.max(previous[1], last);
    else merged.push([first, last]);
  }
  return merged;
}

/** All characters that are in none of the sets. Surrogates are left out, because valid text has none. */
export function complement(...sets: CharacterSet[]): CharacterSet {
  const gaps: [number, number][] = [];
  let next = 0;
  for (const [first, last] of union(...sets, SURROGATES, [[LAST_CODE_POINT + 1, LAST_CODE_POINT + 1]])) {
    if (first > next) gaps.push([next, first - 1]);
    next = last + 1;
  }
  return gaps;
}

export function codeOf(character: string): number {
  return character.codePointAt(0) ?? 0;
}

/** Parses a list of characters and ranges, such as `0-9_`. */
export function setOf(list: string): CharacterSet {
  return [...list.matchAll(/(.)(?:-(.))?/gsu)].map(([, first = "", last = first]) => [codeOf(first), codeOf(last)]);
}

/** Whether the set has a character outside ASCII that has an upper-case or lower-case form. */
export function hasNonAsciiCase(set: CharacterSet): boolean {
  return set.some(([first, last]) => {
    for (let code = Math.max(first, 0x80); code <= last; code++)
      if (/\p{Changes_When_Casemapped}/u.test(String.fromCodePoint(code))) return true;
    return false;
  });
}

/** Under `(?i)`, RE2 also matches the kelvin sign for `k`, and the long s for `s`. */
const EXTRA_CASES: Record<string, string> = { k: "\u212a", s: "\u017f" };

/** Adds the other cases of each ASCII letter in the set. */
export function foldCase(set: CharacterSet): CharacterSet {
  const cases = [..."abcdefghijklmnopqrstuvwxyz"]
    .map((letter) => setOf(letter + letter.toUpperCase() + (EXTRA_CASES[letter] ?? "")))
    .filter((forms) => forms.some(([code]) => set.some(([first, last]) => first <= code && code <= last)));
  return union(set, ...cases);
}

function escaped(code: number): string {
  const character = String.fromCodePoint(code);
  if (code < 0x20 || code === 0x7f) return `\\x${code.toString(16).padStart(2, "0")}`;
  return /[\\^$.*+?()[\]{}|&-]/.test(character) ? `\\${character}` : character;
}

/** A Joni pattern that matches one character of the set. */
export function joniSet(set: CharacterSet): string {
  const others = complement(set);
  const members = complement(others);
  const [only] = members;
  if (!only) return "(?!)";
  if (members.length === 1 && only[0] === only[1]) return escaped(only[0]);
  if (!others.length) return "[\\s\\S]";
  const isNegated = others.length < members.length;
  const ranges = (isNegated ? others : members).map(([first, last]) =>
    first === last ? escaped(first) : `${escaped(first)}-${escaped(last)}`,
  );
  return `[${isNegated ? "^" : ""}${ranges.join("")}]`;
}
