import { escapeRegExp } from "../base/quote.js";
import type { Column } from "../spec/definitions.js";

/** Above this many values, a join is quicker than comparing with each. */
export const LONG_ENUM = 20;

/** A pattern for the texts that a column's short `enum` allows. */
export function enumPattern({ type, enum: values }: Column): string | undefined {
  if (type.kind !== "string" || !values || values.length > LONG_ENUM) return undefined;
  return values.map(({ exact = "" }) => escapeRegExp(exact)).join("|");
}
