// Views mark styles with Unicode noncharacters, never with escape codes. This lets the printing code escape every
// control character, wherever it came from, before it turns the marks into colours.
import { eastAsianWidth } from "get-east-asian-width";

const STYLES = ["bold", "dim", "red", "green", "yellow", "cyan"] as const;
export type Style = (typeof STYLES)[number];

const FIRST_MARK = 0xfdd1;
const END_MARK = "\ufdd0";
const MARKS = /[\ufdd0-\ufdef]/g;

function styler(style: Style): (text: string) => string {
  return (text) => text && `${String.fromCharCode(FIRST_MARK + STYLES.indexOf(style))}${text}${END_MARK}`;
}

export const bold = styler("bold");
export const dim = styler("dim");
export const red = styler("red");
export const green = styler("green");
export const yellow = styler("yellow");
export const cyan = styler("cyan");

/** Replaces control and text-direction characters with visible escapes. Line breaks are kept. */
export function escapeControls(text: string): string {
  return text.replace(/(?!\n)[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (character) =>
    JSON.stringify(character)
      .slice(1, -1)
      .replace(/^[^\\]$/u, `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`),
  );
}

/** Text for a terminal or a log. Without `paint`, it has no styles. */
export function printable(text: string, paint?: (style: Style, text: string) => string): string {
  const styled = escapeControls(text).replace(
    /([\ufdd1-\ufdd6])([^\ufdd0-\ufdef]*)\ufdd0/g,
    (_, mark: string, inner: string) =>
      paint ? paint(STYLES[mark.charCodeAt(0) - FIRST_MARK] ?? "bold", inner) : inner,
  );
  return styled.replace(MARKS, "");
}

export function widthOf(text: string): number {
  const plain = printable(text);
  if (/^[ -~]*$/.test(plain)) return plain.length;
  return [...plain.replace(/[\p{Mn}\p{Cf}]/gu, "")].reduce(
    (width, character) => width + eastAsianWidth(character.codePointAt(0) ?? 0),
    0,
  );
}

const GOOD = ["completed", "published", "cached", "passed", "pass", "met", "verified", "ok"];
const WARNED = ["warning", "warn", "late", "stale", "changed", "running", "pending", "not_attempted"];
const BAD = ["blocked", "block", "failed", "error", "missing", "partial", "modified", "unreadable"];

/** A status word in the colour of its meaning. */
export function statusText(status: string, text = status.replaceAll("_", " ")): string {
  return (GOOD.includes(status) ? green : WARNED.includes(status) ? yellow : BAD.includes(status) ? red : dim)(text);
}

/** Formats a timestamp in UTC, to the second. */
export function formatTime(iso: string | null | undefined): string {
  return iso ? `${iso.slice(0, 10)} ${iso.slice(11, 19).replace(/:00$/, "")} UTC` : "";
}
