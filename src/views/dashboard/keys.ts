// The user's position in the dashboard, and how each key changes it.
import type { Key } from "ink";
import type { ProductAnswers } from "../../operations/status.js";
import { PANES } from "./panes.js";

export interface Position {
  /** A product id, so that the selection does not move when products are added or removed. */
  selected?: string;
  /** Undefined while the product list is shown. */
  pane?: number;
  filter: string;
  isTyping: boolean;
  top: number;
  left: number;
}

/** How far the current screen can scroll. */
export interface Bounds {
  page: number;
  top: number;
  left: number;
}

export const START: Position = { filter: "", isTyping: false, top: 0, left: 0 };

const HORIZONTAL_STEP = 16;
const SPECIAL_KEYS = [
  ...["upArrow", "downArrow", "leftArrow", "rightArrow", "pageUp", "pageDown"],
  ...["home", "end", "return", "escape", "tab", "backspace", "delete"],
] as (keyof Key)[];
const CONTROLS: Record<string, string> = { "\r": "return", "\t": "tab", "\x7f": "delete", "\x03": "interrupt" };

/** Keys that are pressed quickly arrive as one input. Each result is a character or the name of a special key. */
export function keysOf(input: string, key: Key): string[] {
  const special = SPECIAL_KEYS.find((name) => key[name]);
  if (special) return [special === "tab" && key.shift ? "backTab" : special];
  if (key.ctrl) return input === "c" ? ["interrupt"] : [];
  return [...input].flatMap((character) => CONTROLS[character] ?? (/\p{C}/u.test(character) ? [] : character));
}

/** The products whose id contains the filter text, or that have a status equal to it. */
export function matching(products: readonly ProductAnswers[], filter: string): ProductAnswers[] {
  const wanted = filter.toLowerCase().replaceAll(" ", "_");
  return products.filter(
    ({ id, notes, ...statuses }) =>
      id.toLowerCase().includes(wanted) || Object.values(statuses).some((status) => status === wanted),
  );
}

export function clamp(value: number, max: number): number {
  return Math.max(0, Math.min(value, max));
}

export function indexOf(products: readonly ProductAnswers[], { selected }: Position): number {
  return Math.max(
    0,
    products.findIndex(({ id }) => id === selected),
  );
}

function stepOf(key: string, page: number): number {
  const forward = { downArrow: 1, j: 1, pageDown: page, " ": page, end: Infinity, G: Infinity };
  const back = { upArrow: -1, k: -1, pageUp: -page, home: -Infinity, g: -Infinity };
  return ({ ...forward, ...back } as Record<string, number>)[key] ?? 0;
}

function whileTyping(at: Position, key: string): Position | undefined {
  if (key === "return") return { ...at, isTyping: false };
  if (key === "escape") return { ...at, isTyping: false, filter: "" };
  if (key === "backspace" || key === "delete") return { ...at, filter: [...at.filter].slice(0, -1).join("") };
  return [...key].length === 1 ? { ...at, filter: at.filter + key } : undefined;
}

/** Returns the position after a key press, or undefined to quit. */
export function afterKey(
  at: Position,
  key: string,
  products: readonly ProductAnswers[],
  bounds: Bounds,
): Position | undefined {
  const typed = at.isTyping && whileTyping(at, key);
  if (typed) return typed;
  if (key === "q" || key === "interrupt") return undefined;
  if (key === "/") return { ...at, pane: undefined, isTyping: true };

  const shown = matching(products, at.filter);
  const step = stepOf(key, bounds.page);
  const moved = (by: number): string | undefined => shown[clamp(indexOf(shown, at) + by, shown.length - 1)]?.id;
  const open = (pane: number, selected = at.pane === undefined ? moved(0) : at.selected): Position =>
    selected ? { ...at, selected, pane: pane % PANES.length, isTyping: false, top: 0, left: 0 } : at;
  if (Number(key) >= 1 && Number(key) <= PANES.length) return open(Number(key) - 1);
  if (key === "tab") return open((at.pane ?? -1) + 1);
  if (key === "backTab") return open((at.pane ?? 0) + PANES.length - 1);
  if (at.pane === undefined) {
    if (key === "return") return open(0);
    return key === "escape" ? { ...at, selected: moved(0), filter: "" } : { ...at, selected: moved(step) };
  }
  if (key === "escape") return { ...at, pane: undefined };
  if (key === "n" || key === "p") return open(at.pane, moved(key === "n" ? 1 : -1));
  const sideways = ["rightArrow", "l"].includes(key)
    ? HORIZONTAL_STEP
    : ["leftArrow", "h"].includes(key)
      ? -HORIZONTAL_STEP
      : 0;
  return {
    ...at,
    top: clamp(clamp(at.top, bounds.top) + step, bounds.top),
    left: clamp(clamp(at.left, bounds.left) + sideways, bounds.left),
  };
}
