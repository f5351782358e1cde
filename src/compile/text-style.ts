import type { DefineValue } from "./layers.js";

/** How an input formats its values, and how they are to be converted. */
export interface TextStyle {
  /** The values come from cells, so empty text is null and padding is ignored. */
  cells?: boolean;
  /** If false, a string keeps its padding. */
  trim?: boolean;
  nulls?: readonly string[];
  decimal?: string;
  thousands?: string;
  /** The one currency sign or code that a number may have. */
  currency?: string;
  /** Numbers are written as percentages, and read as fractions. */
  percent?: boolean;
  /** Also read the spellings that are not declared, where a value has only one reading. */
  anySpelling?: boolean;
  /** Other values have a decimal comma, so `1.200` has two readings. */
  isPointAmbiguous?: boolean;
  /** The strftime format for the column's type. */
  format?: string;
  ambiguous?: "earlier" | "later";
  /** The text was printed from integers or decimals, so every digit is significant. */
  exact?: boolean;
  /**
   * The values are already known to have the right type, and need no conversion. With `except words`, they are texts
   * that a cast converts exactly or refuses, and words without a digit.
   */
  alreadyTyped?: boolean | "except words";
  /** Use only the fast path, and raise an error for a value that it cannot convert. */
  fastPathOnly?: boolean;
  /** Few values are in the engine's own format, so trying the fast path would waste time. */
  skipFastPath?: boolean;
  /** The time zone of timestamps that have no offset. */
  zone: string;
}

export function decimalMark({ decimal, thousands }: Pick<TextStyle, "decimal" | "thousands">): string {
  return decimal ?? (thousands === "." ? "," : ".");
}

/** No setting gives the decimal mark, so each value has to show its own. */
export function detectsDecimalMark({ anySpelling, decimal, thousands }: TextStyle): boolean {
  return Boolean(anySpelling && !decimal && !thousands);
}

/** A number such as `1.200` or `12.5` does not mean what it means in a plain file. */
export function refusesPlainNumbers(style: Pick<TextStyle, "percent" | "isPointAmbiguous">): boolean {
  return Boolean(style.percent || style.isPointAmbiguous);
}

export interface Respelled {
  /** The value in the plain spelling of its type, if it has one reading. */
  text: string;
  /** The decimal mark that the value shows, if any. Absent unless the style `detectsDecimalMark`. */
  decimalMark?: string;
}

/**
 * Two ways to parse text into a type. Neither may change a value. Only `exact` decides whether a value fits; `fast` is
 * a shortcut for the formats that most files use.
 */
export interface Reader {
  /** Returns a candidate value (null for null text), and the condition under which it is certainly correct. */
  fast?: (text: string, define: DefineValue) => [value: string, isCorrect: string];
  /** Prepares the trimmed text for `exact`. */
  respell?: (text: string, define: DefineValue) => Respelled;
  /** Null if the trimmed text is not a valid value of the type. */
  exact: (text: string, define: DefineValue) => string;
}
