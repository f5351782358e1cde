// Patterns for the rows of a regular text file. They run over its bytes, read as Latin-1.
import { assertPresent } from "../../base/errors.js";
import { endOf, endsOf, PARTS_PER_PATTERN, RowPattern } from "../row-pattern.js";
import { anyCell, type CellForm, fits } from "./plain-cells.js";

/** Compiling a pattern is slow, so when one row does not match, the rows after it are examined at the same time. */
const ROWS_EXAMINED = 100;
const MAX_PATTERNS = 24;
/** Rows are matched in blocks, since one call for each short row would cost more than the matching. */
export const ROWS_PER_BLOCK = 32;

/** The characters of `isBlankCell` that are not ASCII, in UTF-8. */
const WIDE_SPACE =
  "\\xc2\\xa0|\\xe1\\x9a\\x80|\\xe2\\x80[\\x80-\\x8b\\xaf]|\\xe2\\x81\\x9f|\\xe3\\x80\\x80|\\xef\\xbb\\xbf";

export class Grammar {
  readonly #blankRow: RegExp;
  #row?: RowPattern;
  #block?: RegExp;
  #patterns = 0;
  /** No cell with a `bare` pattern has been empty or in quotes. */
  #isBare = true;
  /** The forms that every row so far has matched. */
  matched: readonly CellForm[] = [];
  /** The forms in which the engine must read those rows. */
  forms: readonly CellForm[] = [];
  /** How much was matched so far, in all the files that share this grammar. */
  matchedBytes = 0;

  /** `columns` lists the forms that each column may still have. `delimiter` is escaped for a character class. */
  constructor(
    private readonly columns: CellForm[][],
    private readonly delimiter: string,
    readonly lineEnd: string,
  ) {
    const spaces = `(?:(?![${delimiter}])[\\t ]|${WIDE_SPACE})*`;
    const cell = `(?: ?"(?:[\\t ]|${WIDE_SPACE})*" *|${spaces})`;
    this.#blankRow = new RegExp(`${cell}(?:[${delimiter}]${cell})*${lineEnd}`, "y");
    this.#useFirstForms();
  }

  /** The forms that have changed since `before`. */
  since(before: readonly CellForm[]): CellForm[] {
    return before === this.forms ? [] : this.forms.filter((form, index) => form !== before[index]);
  }

  #useFirstForms(): void {
    this.matched = this.columns.map(([form]) => assertPresent(form));
    this.forms = this.matched.map((form) => form.within ?? form);
    this.#row = undefined;
    this.#block = undefined;
  }

  /** For each column, a pattern for its cell and the separator or line end after it. */
  #cells(): string[] {
    return this.matched.map(({ pattern, bare }, index) => {
      const end = index < this.columns.length - 1 ? `[${this.delimiter}]` : this.lineEnd;
      return `(?:${(this.#isBare && bare) || pattern})${end}`;
    });
  }

  /** The end of the blank row or empty line at `start`, or -1. */
  endOfBlankRow(text: string, start: number): number {
    return endOf(this.#blankRow, text, start);
  }

  /** The end of the row at `start` if it matches the current forms, or -1. */
  endOfRow(text: string, start: number): number {
    this.#row ??= new RowPattern(this.#cells());
    return this.#row.endOf(text, start);
  }

  /** The ends of the blocks that follow `start`. Each row has a visible ASCII character, and so is not blank. */
  endsOfBlocks(text: string, start: number): number[] {
    if (this.columns.length > PARTS_PER_PATTERN) return [];
    if (!this.#block) {
      const invisible = `\\t ${this.delimiter}"\\x80-\\xff`;
      const isFilled = this.#isBare && this.matched.some(({ bare }) => bare);
      const row = (isFilled ? "" : `(?=[${invisible}]*[^${invisible}\\r\\n])`) + this.#cells().join("");
      this.#block = new RegExp(`(?:${row}){${ROWS_PER_BLOCK}}`, "y");
    }
    return endsOf(this.#block, text, start);
  }

  /** Moves each column to the next form that matches its cells in the first rows. False if that does not help. */
  loosen(text: string): boolean {
    const cell = new RegExp(`(${anyCell(this.delimiter).pattern})(?:([${this.delimiter}])|${this.lineEnd})`, "gy");
    const before = this.matched;
    let cells: string[] = [];
    let examined = 0;
    for (const [, written = "", separator] of text.matchAll(cell)) {
      cells.push(written);
      if (separator) continue;
      if (cells.length !== this.columns.length) break;
      for (const [index, forms] of this.columns.entries()) {
        while (forms.length > 1 && !fits(assertPresent(forms[0]), cells[index] ?? "")) forms.shift();
      }
      cells = [];
      if (++examined === ROWS_EXAMINED) break;
    }
    this.#useFirstForms();
    if (this.matched.some((form, index) => form !== before[index])) return ++this.#patterns < MAX_PATTERNS;
    const wasBare = this.#isBare;
    this.#isBare = false;
    return wasBare;
  }
}
