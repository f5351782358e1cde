/** V8 cannot compile one pattern for a very wide row. */
export const PARTS_PER_PATTERN = 100;

/** Where a match of the sticky `pattern` that starts at `start` ends, or -1. */
export function endOf(pattern: RegExp, text: string, start: number): number {
  pattern.lastIndex = start;
  return pattern.test(text) ? pattern.lastIndex : -1;
}

/** Where each of the consecutive matches ends. This loop is kept apart, because V8 optimises a small one far sooner. */
export function endsOf(pattern: RegExp, text: string, start: number): number[] {
  const ends: number[] = [];
  for (pattern.lastIndex = start; pattern.test(text); ) ends.push(pattern.lastIndex);
  return ends;
}

/** Matches a row of any width. Each of its parts must end in only one place. */
export class RowPattern {
  readonly #patterns: RegExp[] = [];

  constructor(parts: readonly string[]) {
    for (let at = 0; at < parts.length; at += PARTS_PER_PATTERN)
      this.#patterns.push(new RegExp(parts.slice(at, at + PARTS_PER_PATTERN).join(""), "y"));
  }

  endOf(text: string, start: number): number {
    let end = start;
    for (const pattern of this.#patterns) {
      end = endOf(pattern, text, end);
      if (end === -1) break;
    }
    return end;
  }
}
