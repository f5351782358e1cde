// JSON text in SQL. The engine reads a JSON number as a double, so numbers are only ever handled as text.
import { literal } from "../base/quote.js";

const CHARACTERS = String.raw`(?:[^"\\]|\\.)*`;
const STRING = `"${CHARACTERS}"`;

function replaceAll(text: string, pattern: string, replacement: string): string {
  return `regexp_replace(${text}, ${literal(pattern)}, ${literal(replacement)}, 'g')`;
}

/** The engine's own test also passes NaN, Infinity and a comma before a closing bracket. */
export function isJson(text: string): string {
  const extension = String.raw`^(?:[^"]|${STRING})*(?:(?i:nan|inf)|,\s*[\]}])`;
  return `json_valid(${text}) and not regexp_matches(${text}, ${literal(extension)})`;
}

/** Removes the white space between tokens, and changes nothing else. */
export function minified(text: string): string {
  const hasSpace = `regexp_matches(${text}, ${literal(String.raw`^(?:[^"]|${STRING})*\s`)})`;
  return `case when ${hasSpace} then ${replaceAll(text, String.raw`(${STRING})|\s+`, "\\1")} else ${text} end`;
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

/** A query that finds a row if the JSON in `column` has a number that the engine's JSON functions would round. */
export function findRoundedNumber(column: string, table: string): string {
  const [text, long] = [`cast(${column} as varchar)`, String.raw`[\d.]{16,}`];
  const numbers = `select unnest(regexp_extract_all(${text}, ${literal(`${STRING}|(${long}(?:[eE][-+]?\\d+)?)`)}, 1)) as n
    from ${table} where regexp_matches(${text}, ${literal(long)}) and json_valid(${text})`;
  const digits = (number: string): string => `trim(${replaceAll(number, String.raw`[eE].*|\.`, "")}, '0')`;
  // Programs write a double in its shortest form, or with 16 or 17 digits.
  const spellings = ["cast(d as varchar)", "printf('%.15e', d)", "printf('%.16e', d)"].map(digits);
  return `select 1 from (select n, try_cast(n as double) as d from (${numbers}))
    where regexp_matches(n, '[.eE]') and ${digits("n")} not in (${spellings.join(", ")}) limit 1`;
}
