// An independent pass over a file that the engine reads directly. It proves that every row is regular, finds the form
// of each column, and counts the rows. This is several times faster than checking each value in the engine.
import { isUtf8 } from "node:buffer";
import { FileBytes, WINDOW_BYTES } from "../file-bytes.js";
import { type Grammar, ROWS_PER_BLOCK } from "./grammar.js";
import type { CellForm } from "./plain-cells.js";

/** A smaller input is not worth compiling the pattern for a block. */
const SMALL_BYTES = 32 * 1024;

export interface Counts {
  rows: number;
  /** Rows that have only separators and spaces. */
  blankRows: number;
  emptyLines: number;
}

export class Proof {
  #position: number;
  /** The forms that the rows up to `#position` are known to match. */
  #forms: readonly CellForm[];
  #hasFailed = false;
  counts: Counts = { rows: 0, blankRows: 0, emptyLines: 0 };
  /** The last non-blank rows, and the number of blank rows before them. */
  #last?: Omit<Counts, "rows"> & { text: string };

  /** `start` is the offset of the first row. */
  constructor(
    private readonly path: string,
    private readonly start: number,
    private readonly grammar: Grammar,
    private readonly allowsBlankRows: boolean,
    private readonly signal?: AbortSignal,
  ) {
    this.#position = start;
    this.#forms = grammar.forms;
  }

  /** The average of the rows so far. */
  get bytesPerRow(): number {
    return (this.#position - this.start) / Math.max(1, this.counts.rows);
  }

  /** Text that ends with the last non-blank row, and the counts before that row. */
  get last(): { text: string; before: Counts } | undefined {
    if (!this.#last) return undefined;
    const { text, ...blanks } = this.#last;
    const before = { ...blanks, rows: this.counts.rows - 1 };
    return { text: Buffer.from(text, "latin1").toString(), before };
  }

  /** Counts the whole rows at the start of `text`, and returns where they end. */
  #countRows(text: string): number {
    const { grammar, counts } = this;
    let at = 0;
    let singleRowsLeft = grammar.matchedBytes + text.length < SMALL_BYTES ? Infinity : 0;
    const take = (rows: number, last: string): void => {
      counts.rows += rows;
      this.#last = { text: last, blankRows: counts.blankRows, emptyLines: counts.emptyLines };
    };
    while (at < text.length) {
      if (singleRowsLeft-- <= 0) {
        const ends = grammar.endsOfBlocks(text, at);
        if (ends.length) take(ends.length * ROWS_PER_BLOCK, text.slice(ends.at(-2) ?? at, ends.at(-1)));
        at = ends.at(-1) ?? at;
        singleRowsLeft = ROWS_PER_BLOCK;
      }
      // The window probably ends within a block. The next one holds all of it, which is quicker than single rows.
      if (text.length === WINDOW_BYTES && at > WINDOW_BYTES * 0.9) break;
      let end = grammar.endOfBlankRow(text, at);
      if (end === -1) {
        end = grammar.endOfRow(text, at);
        if (end === -1) break;
        take(1, text.slice(at, end));
      } else if (end - at === grammar.lineEnd.length) counts.emptyLines++;
      else if (this.allowsBlankRows) counts.blankRows++;
      else break;
      at = end;
    }
    return at;
  }

  /** Consumes the rows at the start of `bytes`, or loosens the grammar to match them. False if neither is possible. */
  #advance(read: string, bytes: Buffer): boolean {
    const { grammar } = this;
    // Whether zero bytes are part of a value or a sign of damage is decided when the file is rewritten.
    if (bytes.includes(0)) return false;
    const text = read.length < WINDOW_BYTES && !read.endsWith(grammar.lineEnd) ? read + grammar.lineEnd : read;
    const matched = this.#countRows(text);
    // The engine checks the encoding only of the columns that are used.
    if (!isUtf8(bytes.subarray(0, matched))) return false;
    this.#position += matched;
    grammar.matchedBytes += matched;
    return matched > 0 || grammar.loosen(text);
  }

  /** A form without a value matches all the earlier rows. Any other new form may not, so the check starts again. */
  #followGrammar(): void {
    if (this.grammar.since(this.#forms).some(({ value }) => value)) {
      this.#position = this.start;
      this.counts = { rows: 0, blankRows: 0, emptyLines: 0 };
    }
    this.#forms = this.grammar.forms;
  }

  /** Whether the rows match the grammar, which is loosened as needed. The check pauses as soon as `isEnough`. */
  async holds(isEnough = (): boolean => false): Promise<boolean> {
    const file = new FileBytes(this.path, this.signal);
    try {
      while (!this.#hasFailed && !isEnough()) {
        this.#followGrammar();
        const isAtEnd = await file.window(this.#position, (text, bytes) => {
          if (text) this.#hasFailed = !this.#advance(text, bytes);
          return !text;
        });
        if (isAtEnd) break;
      }
      return !this.#hasFailed;
    } finally {
      file.close();
      // A slice would keep its whole window in memory, for each file of a glob.
      this.#last &&= { ...this.#last, text: structuredClone(this.#last.text) };
    }
  }
}
