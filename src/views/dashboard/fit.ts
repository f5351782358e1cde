// Cuts and folds lines by the columns that they take, and keeps their styles.
import { harmless, printable, widthOf } from "../style.js";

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
  for (const text of harmless(line).replaceAll("\n", "\\n")) {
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
function fitting(cells: readonly Cell[], width: number): number {
  let used = 0;
  const over = cells.findIndex((cell) => {
    used += cell.width;
    return used > width;
  });
  return over === -1 ? cells.length : over;
}

/** The part of a line from the column `left` on. An ellipsis says that there is more to the right. */
export function clipped(line: string, width: number, left = 0): string {
  const all = cellsOf(line);
  const cells = all.slice(left && fitting(all, left));
  if (fitting(cells, width) === cells.length) return textOf(cells);
  return `${textOf(cells.slice(0, fitting(cells, width - 1)))}…`;
}

/** Prose on as many lines as it needs. They hang under the text that follows a label or an indent. */
export function folded(text: string, width: number): string[] {
  return text.split("\n").flatMap((line) => {
    const hang = Math.min(/^.{0,14}? {2,}/.exec(printable(line))?.[0].length ?? 0, Math.floor(width / 2));
    const lines: string[] = [];
    let cells = cellsOf(line);
    do {
      const indent = lines.length ? hang : 0;
      const most = Math.max(1, fitting(cells, width - indent));
      const space = most < cells.length ? cells.slice(0, most + 1).findLastIndex((cell) => cell.text === " ") : -1;
      const isAtSpace = space > hang - indent;
      lines.push(" ".repeat(indent) + textOf(cells.slice(0, isAtSpace ? space : most)));
      cells = cells.slice(isAtSpace ? space + 1 : most);
    } while (cells.length);
    return lines;
  });
}

/** At both ends of a line. `right` gives way where there is no room for both. */
export function spread(left: string, right: string, width: number): string {
  const gap = width - widthOf(left) - widthOf(right);
  return gap > 0 ? `${left}${" ".repeat(gap)}${right}` : left;
}
