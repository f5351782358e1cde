import { literal } from "../base/quote.js";
import { DUCKDB } from "./dialect.js";
import { JSON_STRING } from "./json-text.js";
import { significantDigits } from "./read-number.js";

/** A query that finds a row if the JSON in `column` has a number that the engine's JSON functions would round. */
export function findRoundedNumber(column: string, table: string): string {
  const [text, long] = [`cast(${column} as varchar)`, String.raw`[\d.]{16,}`];
  const numbers = `select unnest(regexp_extract_all(${text}, ${literal(`${JSON_STRING}|(${long}(?:[eE][-+]?\\d+)?)`)}, 1)) as n
    from ${table} where regexp_matches(${text}, ${literal(long)}) and json_valid(${text})`;
  const digits = (number: string): string => significantDigits(number, DUCKDB);
  // Programs write a double in its shortest form, or with 16 or 17 digits.
  const spellings = ["cast(d as varchar)", "printf('%.15e', d)", "printf('%.16e', d)"].map(digits);
  return `select 1 from (select n, try_cast(n as double) as d from (${numbers}))
    where regexp_matches(n, '[.eE]') and ${digits("n")} not in (${spellings.join(", ")}) limit 1`;
}
