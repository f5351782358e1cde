// Reads a strftime format. The engine's parser alone would take `26` for the year 26, `epoch` for 1900, `2026111` for
// whichever date comes first, day 366 for the next year's first, and BST for the time in Bangladesh.
import { escapeRegExp, literal } from "../base/quote.js";
import type { Let } from "./layers.js";

export const HOUR = "(?:[01]\\d|2[0-3])";
export const OFFSET = `[+-]${HOUR}(?::?[0-5]\\d)?`;

const SHORTHANDS: Record<string, string> = {
  "%c": "%Y-%m-%d %H:%M:%S",
  "%x": "%Y-%m-%d",
  "%X": "%H:%M:%S",
  "%T": "%H:%M:%S",
};

const SHAPES: Record<string, string> = {
  "%Y": "[1-9]\\d{3}",
  "%G": "[1-9]\\d{3}",
  "%y": "\\d\\d",
  "%M": "\\d\\d",
  "%S": "\\d\\d",
  "%g": "\\d{1,3}",
  "%f": "\\d{1,6}",
  // The engine holds microseconds: further digits must be zeros.
  "%n": "\\d{1,6}0{0,3}",
  "%z": `(?:[Zz]|${OFFSET})`,
  // Other abbreviations name more than one zone.
  "%Z": "(?:UTC|GMT)",
  "%%": "%",
};

const NUMERIC_CODE = /^%-?[YGymdjHIMSUWVuw]$/;

/** Codes that the engine ignores where they contradict the date, or lets run over into another year. */
const DERIVED_CODE = /^%-?[aAjUWVuw]$/;

/** A pattern for one code, or for the text between two. It has no groups. */
function shapeOf(part: string, index: number, parts: string[]): string {
  if (!part.startsWith("%")) return escapeRegExp(part).replace(/\s+/g, "\\s+");
  const shape = SHAPES[part];
  if (shape) return shape;
  if (!NUMERIC_CODE.test(part)) return "\\pL+";
  if (/[uw]/.test(part)) return "\\d";
  const width = part.endsWith("j") ? 3 : 2;
  // Where two numbers touch, only their widths tell them apart.
  const touches = [parts[index - 1], parts[index + 1]].some((other) => NUMERIC_CODE.test(other ?? ""));
  return `\\d{${touches ? width : 1},${width}}`;
}

/** What is left of a text however its numbers are padded and its words are cased. */
function gist(text: string): string {
  return `regexp_replace(lower(${text}), '[0\\s]', '', 'g')`;
}

export interface Formatted {
  /** A timestamp without a zone; null where the text does not fit the format. */
  local: string;
  /** The offset or zone as written, if the format has one. */
  offset?: string;
}

export function readFormat(text: string, format: string, define: Let): Formatted {
  const parts: string[] = format.replace(/%./g, (code) => SHORTHANDS[code] ?? code).match(/%-?.|[^%]+/gs) ?? [];
  const shapes = parts.map(shapeOf);
  const zoneAt = parts.findIndex((part) => /^%[zZ]$/.test(part));
  // The offset is taken out, so that it is applied in the same way as an ISO one.
  const grouped = shapes.map((shape, index) => (index === zoneAt ? `)(${shape})(` : shape));
  const pattern = literal(`^(${grouped.join("")})$`);
  let clock = zoneAt === -1 ? text : `regexp_replace(${text}, ${pattern}, '\\1\\3')`;
  // Read as nanoseconds, a timestamp would end in the year 2262.
  if (parts.includes("%n")) clock = `regexp_replace(${clock}, '([.,]\\d{6})0+', '\\1')`;
  const codes = parts.filter((_, index) => index !== zoneAt).map((part) => (part === "%n" ? "%f" : part));
  const clockFormat = literal(codes.join(""));
  let local = define(`case when regexp_matches(${text}, ${pattern}) then try_strptime(${clock}, ${clockFormat}) end`);
  if (parts.some((part) => DERIVED_CODE.test(part)))
    local = define(`case when ${gist(`strftime(${local}, ${clockFormat})`)} = ${gist(clock)} then ${local} end`);
  return { local, offset: zoneAt === -1 ? undefined : `regexp_extract(${text}, ${pattern}, 2)` };
}
