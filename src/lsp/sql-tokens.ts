// SQL as tokens with matched brackets. Unlike the parser, this accepts text that is still being typed.
import { wordSet } from "../base/words.js";
import type { Span } from "../spec/diagnostic.js";
import { bracketChange } from "../spec/sql-pieces.js";
import { type Token, tokensOf } from "../sql/tokens.js";

/** A column or an alias with one of these names needs quotes. */
const KEYWORDS = wordSet(`
  all and anti any array as asc asof at between both by case cast check collate column constraint create cross default
  desc describe distinct do else end except false fetch for foreign from full glob group having ilike in inner intersect
  into is isnull join lambda lateral leading left like limit natural not notnull null offset on only or order outer
  overlaps pivot placing positional primary qualify references returning right select semi show similar some summarize
  symmetric table tablesample then to trailing true union unique unpivot using variadic when where window with
`);

export function sqlName(name: string): string {
  const isPlain = /^[\p{L}_][\p{L}\d_]*$/u.test(name) && !KEYWORDS.has(name.toLowerCase());
  return isPlain ? name : `"${name.replaceAll('"', '""')}"`;
}

/** Positions of tokens. In a list of them, an opening bracket stands for everything up to its closing one. */
export type Items = number[];

export class SqlTokens {
  readonly #tokens: Token[];
  readonly #closing = new Map<number, number>();

  /** `text` has the same length as the span, and is free of YAML's quoting. */
  constructor(
    private readonly text: string,
    private readonly at: Span,
  ) {
    this.#tokens = tokensOf(text).filter(({ kind }) => kind !== "comment");
    const open: number[] = [];
    for (const [index, token] of this.#tokens.entries()) {
      // A bracket that holds no query and is still open at one of these words has not been closed yet.
      const isClause = ["join", "having", "qualify", "union"].includes(token.text) || this.#isFromClause(index, open);
      while (isClause && open.length && !this.#holdsTables(open.at(-1) ?? 0)) open.pop();
      if (bracketChange(token) > 0) open.push(index);
      else if (bracketChange(token) < 0 && open.length) this.#closing.set(open.pop() ?? 0, index);
    }
    for (const index of open) if (this.isQuery(index)) this.#closing.set(index, this.length);
  }

  #holdsTables(open: number): boolean {
    return this.isQuery(open) || ["from", "join"].includes(this.word(open - 1));
  }

  #isFromClause(index: number, open: readonly number[]): boolean {
    const call = this.word((open.at(-1) ?? 0) - 1);
    return this.isFrom(index) && !["extract", "substring", "trim", "overlay"].includes(call);
  }

  get length(): number {
    return this.#tokens.length;
  }

  /** In lower case. Empty beyond either end. */
  word(index = -1): string {
    return this.#tokens[index]?.text ?? "";
  }

  /** False for `is distinct from`. */
  isFrom(index: number): boolean {
    const isComparison = this.word(index - 1) === "distinct" && ["is", "not"].includes(this.word(index - 2));
    return this.word(index) === "from" && !isComparison;
  }

  /** Whether a query in parentheses starts here. */
  isQuery(index = -1): boolean {
    let first = index;
    while (this.word(first) === "(") first++;
    return first > index && ["select", "with", "from", "values"].includes(this.word(first));
  }

  /** The name as it is written, without quotes. Undefined for a keyword, a constant or a symbol. */
  name(index = -1): string | undefined {
    const token = this.#tokens[index];
    if (token?.kind === "quoted")
      return this.text
        .slice(token.start + 1, token.end - 1)
        .replaceAll('""', '"')
        .trim();
    const isKeyword = KEYWORDS.has(this.word(index)) && this.word(index - 1) !== ".";
    return token?.kind === "word" && !isKeyword ? this.text.slice(token.start, token.end) : undefined;
  }

  /** Whether a value can end with this token, so that a name after it is an alias. */
  endsValue(index = -1): boolean {
    const isConstant = ["string", "number"].includes(this.#tokens[index]?.kind ?? "");
    const isEnd = ["end", "null", "true", "false"].includes(this.word(index));
    return isConstant || isEnd || this.#closing.has(index) || this.name(index) !== undefined;
  }

  /** The last token of the item: its closing bracket, if it has one. */
  last(index: number): number {
    return this.#closing.get(index) ?? index;
  }

  items(start = 0, end = this.length): Items {
    const items: Items = [];
    for (let index = start; index < end; index = this.last(index) + 1) items.push(index);
    return items;
  }

  /** Empty unless a bracket opens here. */
  inside(open = -1): Items {
    return this.items(open + 1, this.last(open));
  }

  /** Cuts the list at each of these words, and leaves them out. */
  split(items: Items, separators: readonly string[]): Items[] {
    const parts: Items[] = [[]];
    for (const index of items) {
      if (separators.includes(this.word(index))) parts.push([]);
      else parts.at(-1)?.push(index);
    }
    return parts;
  }

  /** The position in the file. */
  span(first: number, last = first): Span {
    const [start = 0, end = this.text.length] = [this.#tokens[first]?.start, this.#tokens[last]?.end];
    return { file: this.at.file, start: this.at.start + start, end: this.at.start + end };
  }

  textOf(items: Items): string {
    const { start, end } = this.span(items[0] ?? 0, this.last(items.at(-1) ?? 0));
    return this.text.slice(start - this.at.start, end - this.at.start);
  }

  /** The name that touches this offset in the file. */
  indexAt(offset: number): number | undefined {
    const own = offset - this.at.start;
    const index = this.#tokens.findIndex(
      ({ kind, start, end }) => start <= own && own <= end && (kind === "word" || kind === "quoted"),
    );
    return index === -1 ? undefined : index;
  }
}
