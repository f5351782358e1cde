// The mustBe operators of an ODCS quality rule.
import { assertPresent } from "../../base/errors.js";
import { parseExact } from "../../base/exact.js";
import { type Notes, Untranslatable } from "../../conversion/notes.js";
import { plainNumber } from "../../conversion/tree.js";
import type { Element } from "./element.js";

export const OPERATORS = {
  mustBe: "=",
  mustNotBe: "<>",
  mustBeGreaterThan: ">",
  mustBeGreaterOrEqualTo: ">=",
  mustBeLessThan: "<",
  mustBeLessOrEqualTo: "<=",
} as const;

const RANGES = { mustBeBetween: "between", mustNotBeBetween: "not between" };

export interface Comparison {
  operator: string;
  /** SQL literals. A range has two. */
  values: string[];
}

export const NONE: Comparison = { operator: "=", values: ["0"] };

function operandOf(text: string, key: string): string {
  const value = /^(true|false)$/i.test(text) ? text.toLowerCase() : plainNumber(text);
  if (value === undefined) throw new Untranslatable(`Its ${key}, ${text}, is not a number.`);
  return value;
}

/** Returns the rule's comparisons, which must all be true. */
export function comparisonsOf(rule: Element, notes: Notes): Comparison[] {
  const single = Object.entries(OPERATORS).flatMap(([key, operator]) => {
    const text = rule.text(key);
    return text === undefined ? [] : { operator, values: [operandOf(text, key)] };
  });
  const ranges = Object.entries(RANGES).flatMap(([key, operator]) => {
    const texts = rule.texts(key);
    if (!texts) return [];
    if (texts.length !== 2) throw new Untranslatable(`Its ${key} does not have two numbers.`);
    notes.add("remark", rule.name, `The range of ${key} is assumed to include both ends.`);
    return { operator, values: texts.map((text) => operandOf(text, key)) };
  });
  return [...single, ...ranges];
}

/** `scale` converts each value before it is compared with the figure. */
export function conditionOf(figure: string, all: readonly Comparison[], scale = (value: string) => value): string {
  if (!all.length) throw new Untranslatable("It has no operator, such as mustBe.");
  return all.map(({ operator, values }) => `${figure} ${operator} ${values.map(scale).join(" and ")}`).join(" and ");
}

/** Returns the equivalent threshold for a count or a percentage of failing rows, if there is one. */
export function thresholdOf([only, other]: readonly Comparison[], isPercentage: boolean): string | undefined {
  const [text = ""] = only?.values ?? [];
  if (!only || other || !/^\d/.test(text)) return undefined;
  const { units, scale } = assertPresent(parseExact(text));
  const one = 10n ** BigInt(scale);
  if (units === 0n) return ["=", "<="].includes(only.operator) ? "0" : undefined;
  if (isPercentage) return only.operator === "<=" && units <= 100n * one ? `${text}%` : undefined;
  const rows = { "<=": units / one, "<": (units - 1n) / one }[only.operator];
  if (rows === undefined || rows >= 10n ** 15n) return undefined;
  return rows ? `${rows} ${rows === 1n ? "row" : "rows"}` : "0";
}
