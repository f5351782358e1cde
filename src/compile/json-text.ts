// JSON text in SQL. The engine reads a JSON number as a double, so numbers are only ever handled as text.
import { literal } from "../base/quote.js";

const CHARACTERS = String.raw`(?:[^"\\]|\\.)*`;
export const JSON_STRING = `"${CHARACTERS}"`;

function replaceAll(text: string, pattern: string, replacement: string): string {
  return `regexp_replace(${text}, ${literal(pattern)}, ${literal(replacement)}, 'g')`;
}

/** The engine's own test also passes NaN, Infinity and a comma before a closing bracket. */
export function isJson(text: string): string {
  const extension = String.raw`^(?:[^"]|${JSON_STRING})*(?:(?i:nan|inf)|,\s*[\]}])`;
  return `json_valid(${text}) and not regexp_matches(${text}, ${literal(extension)})`;
}

/** Removes the white space between tokens, and changes nothing else. */
export function minified(text: string): string {
  const hasSpace = `regexp_matches(${text}, ${literal(String.raw`^(?:[^"]|${JSON_STRING})*\s`)})`;
  return `case when ${hasSpace} then ${replaceAll(text, String.raw`(${JSON_STRING})|\s+`, "\\1")} else ${text} end`;
}

/** Follows each string and key, and comes before each number, in the result of `withQuotedNumbers`. */
export const MARK = "#";

/** Turns `{"a": 1.10}` into `{"a#": "#1.10"}`, which the engine's JSON functions cannot round. */
export function withQuotedNumbers(json: string): string {
  return replaceAll(json, String.raw`"(${CHARACTERS})"|(-?\d[\d.eE+-]*)`, `"\\1${MARK}\\2"`);
}

/** The reverse of `withQuotedNumbers`. */
export function withPlainNumbers(json: string): string {
  return replaceAll(json, `("${CHARACTERS})${MARK}(")|"${MARK}([^"]*)"`, "\\1\\2\\3");
}
