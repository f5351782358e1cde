// An independent pass over a file that the engine reads directly. It proves that every row is regular, finds the form
// of each column, and counts the rows. This is several times faster than checking each value in the engine.
import { isUtf8 } from "node:buffer";
import { closeSync, openSync, readSync } from "node:fs";
import { setImmediate as pause } from "node:timers/promises";
import { type Grammar, ROWS_PER_BLOCK } from "./grammar.js";

/** Strings up to this size are cheap to allocate and collect. A file with a longer row is rewritten. */
const WINDOW_BYTES = 120 * 1024;
const WINDOWS_PER_PAUSE = 16;

export interface Counts {
  rows: number;
  /** Rows that have only separators and spaces. */
  blankRows: number;
  emptyLines: number;
}

export class Proof {
  #position: number;
  counts: Counts = { rows: 0, blankRows: 0, emptyLines: 0 };
  /** The location of the last non-blank rows, and the number of blank rows before them. */
  #last?: Omit<Counts, "rows"> & { text: string; start: number; end: number };

  /** `start` is the offset of the first row. */
  constructor(
    private readonly path: string,
    private readonly start: number,
    private readonly grammar: Grammar,
    private readonly allowsBlankRows: boolean,
    private readonly signal?: AbortSignal,
  ) {
    this.#position = start;
  }

  /** Text that ends with the last non-blank row, and the counts before that row. */
  get last(): { text: string; before: Counts } | undefined {
    if (!this.#last) return undefined;
    const { text, start, end, ...blanks } = this.#last;
    const before = { ...blanks, rows: this.counts.rows - 1 };
    return { text: Buffer.from(text.slice(start, end), "latin1").toString(), before };
  }

  /** Counts the whole rows at the start of `text`, and returns where they end. */
  #countRows(text: string): number {
    const { grammar, counts } = this;
    let at = 0;
    // A small file is not worth compiling the pattern for a block.
    let singleRowsLeft = text.length < WINDOW_BYTES ? Infinity : 0;
    const take = (end: number, rows: number): void => {
      counts.rows += rows;
      this.#last = { text, start: at, end, blankRows: counts.blankRows, emptyLines: counts.emptyLines };
    };
    while (at < text.length) {
      let end = singleRowsLeft-- > 0 ? -1 : grammar.endOfBlock(text, at);
      if (end !== -1) take(end, ROWS_PER_BLOCK);
      else {
        if (singleRowsLeft < 0) singleRowsLeft = ROWS_PER_BLOCK;
        end = grammar.endOfBlankRow(text, at);
        if (end === -1) {
          end = grammar.endOfRow(text, at);
          if (end === -1) break;
          take(end, 1);
        } else if (end - at === grammar.lineEnd.length) counts.emptyLines++;
        else if (this.allowsBlankRows) counts.blankRows++;
        else break;
      }
      at = end;
    }
    return at;
  }

  /** Consumes the rows at the start of `bytes`, or loosens the grammar to match them. False if neither is possible. */
  #advance(bytes: Buffer): boolean {
    const { grammar } = this;
    // Whether zero bytes are part of a value or a sign of damage is decided when the file is rewritten.
    if (bytes.includes(0)) return false;
    const read = bytes.toString("latin1");
    const text = read.length < WINDOW_BYTES && !read.endsWith(grammar.lineEnd) ? read + grammar.lineEnd : read;
    const matched = this.#countRows(text);
    this.#position += matched;
    // The engine checks the encoding only of the columns that are used.
    if (matched) return isUtf8(bytes.subarray(0, matched));
    const before = grammar.forms;
    if (!grammar.loosen(text)) return false;
    // The `anyCell` form matches all the earlier rows. Any other new form may not, so the check starts again.
    if (grammar.since(before).some(({ value }) => value)) {
      this.#position = this.start;
      this.counts = { rows: 0, blankRows: 0, emptyLines: 0 };
    }
    return true;
  }

  /** Whether all rows up to the offset `end` match the grammar, which is loosened as needed. */
  async holdsUpTo(end: number): Promise<boolean> {
    const buffer = Buffer.allocUnsafe(WINDOW_BYTES);
    const descriptor = openSync(this.path, "r");
    try {
      for (let windows = 1; this.#position < end; windows++) {
        const size = readSync(descriptor, buffer, 0, WINDOW_BYTES, this.#position);
        if (!size) break;
        if (!this.#advance(buffer.subarray(0, size))) return false;
        if (windows % WINDOWS_PER_PAUSE) continue;
        await pause();
        this.signal?.throwIfAborted();
      }
      return true;
    } finally {
      closeSync(descriptor);
    }
  }
}
