// Parses text with a strftime format. DuckDB's parser alone is too lenient. It reads `26` as the year 26, `epoch` as
// 1900, `2026111` as the first date that fits, day 366 as 1 January of the next year, and BST as Bangladesh time.
import { escapeRegExp, literal } from "../base/quote.js";
import type { DefineValue } from "./layers.js";

export const HOUR = "(?:[01]\\d|2[0-3])";
export const OFFSET = `[+-]${HOUR}(?::?[0-5]\\d)?`;

const SHORTHANDS: Record<string, string> = {
  "%c": "%Y-%m-%d %H:%M:%S",
  "%x": "%Y-%m-%d",
  "%X": "%H:%M:%S",
  "%T": "%H:%M:%S",
};

const CODE_PATTERNS: Record<string, string> = {
  "%Y": "[1-9]\\d{3}",
  "%G": "[1-9]\\d{3}",
  "%y": "\\d\\d",
  "%M": "\\d\\d",
  "%S": "\\d\\d",
  "%g": "\\d{1,3}",
  "%f": "\\d{1,6}",
  // The engine stores microseconds, so any further digits must be zeros.
  "%n": "\\d{1,6}0{0,3}",
  "%z": `(?:[Zz]|${OFFSET})`,
  // Other abbreviations are ambiguous: each stands for more than one zone.
  "%Z": "(?:UTC|GMT)",
  "%%": "%",
};

const NUMERIC_CODE = /^%-?[YGymdjHIMSUWVuw]$/;

/** Codes that DuckDB ignores if they contradict the date, or that can overflow into another year. */
const DERIVED_CODE = /^%-?[aAjUWVuw]$/;

/** A pattern without capture groups for one format code, or for the literal text between two codes. */
function patternOf(part: string, index: number, parts: string[]): string {
  if (!part.startsWith("%")) return escapeRegExp(part).replace(/\s+/g, "\\s+");
  const codePattern = CODE_PATTERNS[part];
  if (codePattern) return codePattern;
  if (!NUMERIC_CODE.test(part)) return "\\pL+";
  if (/[uw]/.test(part)) return "\\d";
  const width = part.endsWith("j") ? 3 : 2;
  // Two numbers without a separator can be split only if they have fixed widths.
  const isNextToNumber = [parts[index - 1], parts[index + 1]].some((other) => NUMERIC_CODE.test(other ?? ""));
  return `\\d{${isNextToNumber ? width : 1},${width}}`;
}

/** Removes zeros, white space and case, so that texts can be compared however they are padded. */
function comparable(text: string): string {
  return `regexp_replace(lower(${text}), '[0\\s]', '', 'g')`;
}

export interface ParsedTime {
  /** A timestamp without a zone. Null if the text does not match the format. */
  local: string;
  /** The offset or zone as written, if the format has one. */
  offset?: string;
}

export function readFormat(text: string, format: string, define: DefineValue): ParsedTime {
  const parts: string[] = format.replace(/%./g, (code) => SHORTHANDS[code] ?? code).match(/%-?.|[^%]+/gs) ?? [];
  const patterns = parts.map(patternOf);
  const zoneAt = parts.findIndex((part) => /^%[zZ]$/.test(part));
  // The offset is captured separately, so that it is applied in the same way as an ISO offset.
  const grouped = patterns.map((codePattern, index) => (index === zoneAt ? `)(${codePattern})(` : codePattern));
  const pattern = literal(`^(${grouped.join("")})$`);
  let input = zoneAt === -1 ? text : `regexp_replace(${text}, ${pattern}, '\\1\\3')`;
  // DuckDB's nanosecond timestamps end in the year 2262, so the text is cut to microseconds.
  if (parts.includes("%n")) input = `regexp_replace(${input}, '([.,]\\d{6})0+', '\\1')`;
  const codes = parts.filter((_, index) => index !== zoneAt).map((part) => (part === "%n" ? "%f" : part));
  const inputFormat = literal(codes.join(""));
  let local = define(`case when regexp_matches(${text}, ${pattern}) then try_strptime(${input}, ${inputFormat}) end`);
  if (parts.some((part) => DERIVED_CODE.test(part)))
    local = define(
      `case when ${comparable(`strftime(${local}, ${inputFormat})`)} = ${comparable(input)} then ${local} end`,
    );
  return { local, offset: zoneAt === -1 ? undefined : `regexp_extract(${text}, ${pattern}, 2)` };
}
