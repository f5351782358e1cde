// Imports an ODCS property as a column. A constraint that no column setting can express becomes a rule.

import { compare, parseExact } from "../../base/exact.js";
import { findNamed } from "../../base/words.js";
import { freeName } from "../../conversion/ids.js";
import { type Notes, Untranslatable } from "../../conversion/notes.js";
import { ExactNumber, plainNumber } from "../../conversion/tree.js";
import { isNumeric, isTemporal, typesIn } from "../../types/column-type.js";
import { strftimeOf } from "./date-formats.js";
import { type DraftColumn, type DraftTable, rulesUnder, sqlName, sqlValue } from "./draft.js";
import type { Element } from "./element.js";
import { allowedValues } from "./import-enum.js";
import { columnTypeOf } from "./import-nested.js";
import { ISO_FORMATS } from "./import-types.js";
import { wholeValuePattern } from "./patterns.js";

const BOUNDS = [
  { setting: "min", inclusive: "minimum", exclusive: "exclusiveMinimum", operator: ">" },
  { setting: "max", inclusive: "maximum", exclusive: "exclusiveMaximum", operator: "<" },
];

function addRule(table: DraftTable, column: DraftColumn, kind: string, check: string): void {
  const taken = table.rules.map(({ name }) => name);
  table.rules.push({
    name: freeName(`${column.name}_${kind}`, taken),
    check,
    where: `${sqlName(column)} is not null`,
  });
}

/** Whether a column setting can hold the value. For example, 0.5 can bound an integer column but is not an integer. */
export function isValueOf(text: string, column: DraftColumn): boolean {
  const { type } = column;
  const exact = parseExact(text);
  if (!exact || (type.kind !== "integer" && type.kind !== "decimal")) return sqlValue(text, column) !== undefined;
  const surplus = exact.scale - (type.kind === "decimal" ? type.scale : 0);
  if (surplus > 0 && exact.units % 10n ** BigInt(surplus)) return false;
  const isBelow = (units: bigint): boolean => compare(exact, { units, scale: 0 }) < 0;
  return type.kind === "decimal" || (isBelow(2n ** 63n) && !isBelow(-(2n ** 63n)));
}

export function settingValue(text: string, { type }: DraftColumn): string | ExactNumber {
  return isNumeric(type) && plainNumber(text) === text ? new ExactNumber(text) : text;
}

function importBounds(table: DraftTable, column: DraftColumn, options: Element, notes: Notes): void {
  for (const { setting, inclusive, exclusive, operator } of BOUNDS) {
    // In 3.0, exclusiveMinimum is a flag on minimum.
    const isFlag = /^(true|false)$/i.test(options.peek(exclusive)?.typed ?? "");
    const isStrict = isFlag && options.flag(exclusive);
    for (const key of isFlag ? [inclusive] : [inclusive, exclusive]) {
      const text = options.text(key);
      if (text === undefined) continue;
      const excludes = isStrict || key === exclusive;
      const value = sqlValue(text, column);
      // The loader validates a setting's value, and accepts more date formats than `sqlValue`.
      if (!excludes && (value === undefined || isValueOf(text, column)))
        column.settings[setting] = settingValue(text, column);
      else if (value === undefined) notes.add("check", `${column.element.name}.${key}`, `${text} is not of its type.`);
      else {
        const check = `${sqlName(column)} ${operator}${excludes ? "" : "="} ${value}`;
        addRule(table, column, excludes ? `exclusive_${inclusive}` : inclusive, check);
      }
    }
  }
}

function multipleCheck(column: DraftColumn, text: string): string {
  const step = plainNumber(text) ?? "";
  if (!isNumeric(column.type) || !/^[\d.]*[1-9]/.test(step))
    throw new Untranslatable("It needs a numeric column and a number above zero.");
  const name = sqlName(column);
  if (column.type.kind !== "number") return `${name} % ${step} = 0`;
  // With doubles, 0.3 is not a multiple of 0.1. So the check uses a decimal, and requires that it holds every digit.
  const digits = `try_cast(${name}::varchar as decimal(38,18))`;
  return `${digits} % ${step} = 0 and ${digits}::varchar::double = ${name}`;
}

function importFormat(table: DraftTable, column: DraftColumn, format: string, notes: Notes): void {
  const name = `${column.element.name}.format`;
  if (ISO_FORMATS.get(format) === column.type.kind) return;
  const [, sign, bits] = /^([iu])(8|16|32|64|128)$/.exec(format) ?? [];
  if (isTemporal(column.type)) {
    column.format = strftimeOf(format);
    if (!column.format) notes.add("check", name, `No strftime format means the same as ${format}.`);
  } else if (bits && isNumeric(column.type)) {
    if (format === "i64" || format === "i128") return;
    const size = 2n ** BigInt(bits);
    const range = sign === "u" ? `0 and ${size - 1n}` : `${-size / 2n} and ${size / 2n - 1n}`;
    addRule(table, column, format, `${sqlName(column)} ${format === "u128" ? ">= 0" : `between ${range}`}`);
  } else if (format === "f32") notes.add("detail", name, "A number is a double here.");
  else if (format !== "f64") notes.add("check", name, `No check tests for ${format}. A pattern can.`);
}

function importOptions(table: DraftTable, column: DraftColumn, options: Element, notes: Notes): void {
  const { settings, element } = column;
  if (typesIn(column.type).some(({ kind }) => kind === "timestamp"))
    settings.timezone = options.text("defaultTimezone") ?? settings.timezone ?? "UTC";
  importBounds(table, column, options, notes);
  for (const [key, setting] of Object.entries({ minLength: "min_length", maxLength: "max_length" })) {
    const text = options.text(key);
    if (text !== undefined) settings[setting] = /^\d+$/.test(text) ? new ExactNumber(text) : text;
  }
  const [pattern, step, format] = ["pattern", "multipleOf", "format"].map((key) => options.text(key));
  if (pattern !== undefined)
    settings.pattern = notes.attempt("check", `${element.name}.pattern`, () => wholeValuePattern(pattern));
  if (step !== undefined) {
    const check = notes.attempt("check", `${element.name}.multipleOf`, () => multipleCheck(column, step));
    if (check) addRule(table, column, "multiple_of", check);
  }
  if (format) importFormat(table, column, format, notes);
  for (const key of options.unreadKeys().filter((other) => !/timezone$/i.test(other))) {
    options.take(key);
    notes.add("check", `${element.name}.${key}`, "No column setting can express this.");
  }
}

/** datacontract-cli marks personal data with a custom property, and that must keep its values out of messages too. */
function classificationOf(element: Element): string | undefined {
  const classification = element.text("classification");
  if (classification || !/^true$/i.test(element.peekCustom("pii")?.typed ?? "")) return classification || undefined;
  element.takeCustom("pii");
  return "pii";
}

/** Adds the column to its table. */
export function importColumn(table: DraftTable, element: Element, notes: Notes): void {
  const name = element.text("name")?.normalize("NFC");
  const earlier = name && findNamed(table.columns, name);
  if (!name || earlier) {
    // Names are case-insensitive, so the rules of `ID` would otherwise be applied to `id`.
    const reason = earlier
      ? `There is already a column ${earlier.name}, and names are case-insensitive.`
      : "It has no name.";
    notes.add("column", element.name, reason);
    for (const rule of rulesUnder(element)) notes.add("check", rule.name, "Its column is not carried over.");
    table.lacksKeyColumn ||= element.flag("primaryKey");
    element.markAllRead();
    return;
  }
  const options = element.child("logicalTypeOptions");
  const physicalName = element.text("physicalName");
  const isNeeded = [element.flag("required"), element.flag("primaryKey")].includes(true);
  const column: DraftColumn = {
    name,
    physicalName: physicalName === name ? undefined : physicalName,
    type: columnTypeOf(element, options, notes),
    settings: {
      // These come first, so that standard ODCS fields override them.
      ...element.dataraftSettings(),
      nullable: isNeeded ? undefined : true,
      unique: element.flag("unique") || undefined,
      description: element.text("description"),
      classification: classificationOf(element),
    },
    element,
  };
  table.columns.push(column);
  const allowed = allowedValues(element, options);
  if (allowed) column.settings.enum = allowed.map((text) => settingValue(text, column));
  importOptions(table, column, options, notes);
}
