// Imports the ODCS library metrics as column settings or rules.

import { literal } from "../../base/quote.js";
import { Untranslatable } from "../../conversion/notes.js";
import type { Fields } from "../../conversion/tree.js";
import { isTemporal } from "../../types/column-type.js";
import { type Comparison, conditionOf, NONE, thresholdOf } from "./comparison.js";
import { columnNamed, type DraftColumn, type DraftTable, sqlName, sqlValue } from "./draft.js";
import type { Element } from "./element.js";
import { isValueOf, settingValue } from "./import-columns.js";
import { wholeValuePattern } from "./patterns.js";

export interface QualityRule {
  element: Element;
  table: DraftTable;
  /** The property that the rule belongs to, if any. */
  column?: DraftColumn;
  comparisons: Comparison[];
  isPercent: boolean;
}

export interface Translation {
  rule: Fields;
  /** Column settings that are equivalent to the rule, if it is a blocking rule. */
  settings?: Fields;
}

interface Metric {
  /** The condition that a passing row meets. */
  holds: string;
  /** SQL for the metric's value, if that is not the number of rows that fail `holds`. */
  figure?: string;
  settings?: Fields;
}

/** The metric names that ODCS 3.0 uses. */
const OLDER_NAMES = new Map([
  ["nullCheck", "nullValues"],
  ["nullCount", "nullValues"],
  ["missingCount", "missingValues"],
  ["validValues", "invalidValues"],
  ["duplicateCount", "duplicateValues"],
]);

/** A text that is not valid for the column's type matches no value. */
function isAmong(column: DraftColumn, texts: readonly string[]): string {
  const values = texts.flatMap((text) => sqlValue(text, column) ?? []);
  const unclear = texts.find((text) => isTemporal(column.type) && /\d/.test(text) && !sqlValue(text, column));
  if (unclear) throw new Untranslatable(`${unclear} is not written as in ISO 8601.`);
  return values.length ? `${sqlName(column)} in (${values.join(", ")})` : "false";
}

function invalidValues(column: DraftColumn, argument: (key: string) => Element): Metric {
  const allowed = argument("validValues").texts("validValues");
  const written = argument("pattern").text("pattern");
  const pattern = written === undefined ? undefined : wholeValuePattern(written);
  const tests = [
    allowed ? isAmong(column, allowed) : [],
    pattern === undefined ? [] : `regexp_full_match(${sqlName(column)}, ${literal(pattern)})`,
  ].flat();
  if (!tests.length) throw new Untranslatable("It has neither validValues nor a pattern.");
  const values = allowed?.every((text) => isValueOf(text, column)) ? allowed : [];
  const settings = {
    ...(allowed && { enum: values.map((text) => settingValue(text, column)) }),
    ...(pattern !== undefined && { pattern }),
  };
  const isFree = Object.keys(settings).every((key) => column.settings[key] === undefined);
  return {
    holds: `${sqlName(column)} is null or ${tests.join(" and ")}`,
    settings: isFree && (!allowed || values.length) ? settings : undefined,
  };
}

/** Each occurrence of a value after the first is one duplicate. Nulls are never duplicates. */
function duplicateValues(columns: readonly DraftColumn[]): Metric {
  const names = columns.map(sqlName).join(", ");
  const absent = columns.map((column) => `${sqlName(column)} is null`).join(" or ");
  const whole = `filter (where not (${absent}))`;
  return {
    holds: `${absent} or count(*) over (partition by ${names}) = 1`,
    figure: `(count(*) ${whole} - count(distinct (${names})) ${whole})`,
  };
}

function metricOf(name: string, { element, table, column }: QualityRule): Metric {
  const given = element.child("arguments");
  // In ODCS 3.0, arguments are written next to the rule's other keys.
  const argument = (key: string): Element => (given.peek(key) ? given : element);
  const properties = name === "duplicateValues" ? argument("properties").texts("properties") : undefined;
  let metric: Metric;
  if (properties?.length) metric = duplicateValues(properties.map((property) => columnNamed(table, property)));
  else if (!["nullValues", "missingValues", "invalidValues", "duplicateValues"].includes(name))
    throw new Untranslatable(`The metric ${name} is not one of the standard's.`);
  else if (!column) throw new Untranslatable(`It does not say which property ${name} is counted in.`);
  else if (name === "duplicateValues") metric = { ...duplicateValues([column]), settings: { unique: true } };
  else if (name === "invalidValues") metric = invalidValues(column, argument);
  else if (name === "nullValues")
    metric = { holds: `${sqlName(column)} is not null`, settings: { nullable: undefined } };
  else {
    const missing = argument("missingValues").texts("missingValues") ?? [""];
    metric = { holds: `${sqlName(column)} is not null and not (${isAmong(column, missing)})` };
  }
  const [unknown] = given.unreadKeys();
  if (unknown) throw new Untranslatable(`Its argument ${unknown} is unknown.`);
  return metric;
}

export function metricRule(written: string, quality: QualityRule): Translation {
  const { isPercent } = quality;
  const name = OLDER_NAMES.get(written) ?? written;
  if (name === "rowCount") {
    if (isPercent) throw new Untranslatable("A row count cannot be a percentage.");
    return { rule: { assert: conditionOf("count(*)", quality.comparisons) } };
  }
  const { holds, figure, settings } = metricOf(name, quality);
  const needsNoOperator = written === "validValues" || written === "nullCheck";
  const comparisons = needsNoOperator && !quality.comparisons.length ? [NONE] : quality.comparisons;
  const threshold = thresholdOf(comparisons, isPercent);
  if (threshold === "0") return { rule: { check: holds }, settings };
  if (threshold && !figure) return { rule: { check: holds, threshold } };
  const counted = figure ?? `count(*) filter (where not (${holds}))`;
  // Multiplied out, so that no division rounds. Of no rows, none is 0%.
  const assert = isPercent
    ? conditionOf(`100 * ${counted}`, comparisons, (value) => `${value} * greatest(count(*), 1)`)
    : conditionOf(counted, comparisons);
  return { rule: { assert } };
}
