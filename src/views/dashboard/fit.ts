// Truncates and wraps lines by their display width, and keeps their styles.
import { escapeControls, printable, widthOf } from "../style.js";

interface Cell {
  text: string;
  width: number;
  /** The mark that opened its style. */
  mark: string;
}

const END_MARK = "\ufdd0";

function cellsOf(line: string): Cell[] {
  const cells: Cell[] = [];
  let mark = "";
  for (const text of escapeControls(line).replaceAll("\n", "\\n")) {
    if (text >= " " && text <= "~") cells.push({ text, width: 1, mark });
    else if (printable(text)) cells.push({ text, width: widthOf(text), mark });
    else mark = text === END_MARK ? "" : text;
  }
  return cells;
}

function textOf(cells: readonly Cell[]): string {
  return cells
    .map(({ text, mark }, index) => {
      const opening = mark === cells[index - 1]?.mark ? "" : mark;
      return `${opening}${text}${mark && mark !== cells[index + 1]?.mark ? END_MARK : ""}`;
    })
    .join("");
}

/** How many of the first cells fit. */
function countFitting(cells: readonly Cell[], width: number): number {
  let used = 0;
  const over = cells.findIndex((cell) => {
    used += cell.width;
    return used > width;
  });
  return over === -1 ? cells.length : over;
}

/** The part of a line from the column `left` on. An ellipsis shows that the line continues to the right. */
export function clipped(line: string, width: number, left = 0): string {
  const all = cellsOf(line);
  const cells = all.slice(left && countFitting(all, left));
  if (countFitting(cells, width) === cells.length) return textOf(cells);
  return `${textOf(cells.slice(0, countFitting(cells, width - 1)))}…`;
}

/** Wraps text. Continuation lines are aligned with the text that follows a label or an indent. */
export function wrapped(text: string, width: number): string[] {
  return text.split("\n").flatMap((line) => {
    const hangingIndent = Math.min(/^.{0,14}? {2,}/.exec(printable(line))?.[0].length ?? 0, Math.floor(width / 2));
    const lines: string[] = [];
    let cells = cellsOf(line);
    do {
      const indent = lines.length ? hangingIndent : 0;
      const fitCount = Math.max(1, countFitting(cells, width - indent));
      const space =
        fitCount < cells.length ? cells.slice(0, fitCount + 1).findLastIndex((cell) => cell.text === " ") : -1;
      const isAtSpace = space > hangingIndent - indent;
      lines.push(" ".repeat(indent) + textOf(cells.slice(0, isAtSpace ? space : fitCount)));
      cells = cells.slice(isAtSpace ? space + 1 : fitCount);
    } while (cells.length);
    return lines;
  });
}

/** Puts `left` and `right` at the two ends of a line. `right` is dropped if both do not fit. */
export function justified(left: string, right: string, width: number): string {
  const gap = width - widthOf(left) - widthOf(right);
  return gap > 0 ? `${left}${" ".repeat(gap)}${right}` : left;
}
