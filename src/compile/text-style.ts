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
  /** The strftime format for the column's type. */
  format?: string;
  ambiguous?: "earlier" | "later";
  /** The text was printed from integers or decimals, so every digit is significant. */
  exact?: boolean;
  /** The values are already known to have the right type, and need no conversion. */
  isAlreadyTyped?: boolean;
  /** Use only the fast path, and raise an error for a value that it cannot convert. */
  fastPathOnly?: boolean;
  /** Few values are in the engine's own format, so trying the fast path would waste time. */
  skipFastPath?: boolean;
  /** The time zone of timestamps that have no offset. */
  zone: string;
}

/**
 * Two ways to parse text into a type. Neither may change a value. Only `exact` decides whether a value fits; `fast` is
 * a shortcut for the formats that most files use.
 */
export interface Reader {
  /** Returns a candidate value (null for null text), and the condition under which it is certainly correct. */
  fast?: (text: string, define: DefineValue) => [value: string, isCorrect: string];
  /** Null if the trimmed text is not a valid value of the type. */
  exact: (text: string, define: DefineValue) => string;
}
