// The terminal's alternate screen, as a stream that takes whole frames.
import { Writable } from "node:stream";

// These codes switch the alternate screen, the cursor and line wrapping.
const ENTER = "\x1b[?1049h\x1b[?25l\x1b[?7l";
const LEAVE = "\x1b[?7h\x1b[?25h\x1b[?1049l";

export class FullScreen extends Writable {
  #lines: string[] = [];
  #isOpen = true;

  constructor(private readonly terminal: NodeJS.WriteStream) {
    super({ decodeStrings: false });
    terminal.write(ENTER);
    process.on("exit", this.leave);
  }

  /** A terminal that does not know its size reports 0. */
  get columns(): number {
    return this.terminal.columns || 80;
  }

  get rows(): number {
    return this.terminal.rows || 24;
  }

  /** Only the lines that differ are drawn, so nothing flickers. */
  override _write(frame: string, _: BufferEncoding, done: () => void): void {
    if (this.#isOpen) {
      const frameLines = frame.split("\n");
      const lines = Array.from({ length: this.rows }, (__, row) => frameLines[row] ?? "");
      const changes = lines.map((line, row) => (line === this.#lines[row] ? "" : `\x1b[${row + 1};1H\x1b[2K${line}`));
      this.#lines = lines;
      this.terminal.write(changes.join(""));
    }
    done();
  }

  /** Makes the next frame redraw every line. After a resize, the terminal's contents are unknown. */
  invalidate(): void {
    this.#lines = [];
  }

  leave = (): void => {
    if (this.#isOpen) this.terminal.write(LEAVE);
    this.#isOpen = false;
  };
}
