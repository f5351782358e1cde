import { LIMITS } from "../base/limits.js";
import { findNamed, number } from "../base/words.js";
import { type ColumnType, isNested, typeName, typesIn } from "../types/column-type.js";
import type { Column, Contract, Literal, Name } from "./definitions.js";
import { Diagnostics } from "./diagnostic.js";
import { checkNewColumns, readNames, readZone, reportRepeats } from "./names.js";
import { Place } from "./place.js";
import { checkRuleNames, readRules } from "./read-rule.js";
import { readType } from "./read-type.js";
import { correction } from "./remedy.js";
import type { ColumnSpec, ContractSpec } from "./schema/contract.js";

const ORDERED: ColumnType["kind"][] = [
  "integer",
  "decimal",
  "number",
  "date",
  "time",
  "datetime",
  "timestamp",
  "string",
];
const SCALAR: ColumnType["kind"][] = ["string", "boolean", ...ORDERED];

/** Settings that apply only to some types. */
const TYPES_BY_SETTING: Partial<Record<keyof ColumnSpec, ColumnType["kind"][]>> = {
  enum: SCALAR,
  references: SCALAR,
  min: ORDERED,
  max: ORDERED,
  pattern: ["string"],
  min_length: ["string"],
  max_length: ["string"],
  timezone: ["timestamp"],
};

function readColumn(name: string, spec: ColumnSpec, at: Place, diagnostics: Diagnostics): Column | undefined {
  const type = readType(spec.type, at.get("type"), diagnostics);
  if (!type) return undefined;
  for (const [setting, kinds] of Object.entries(TYPES_BY_SETTING)) {
    // A time zone also applies to the timestamps in a list or a struct.
    const types = setting === "timezone" ? typesIn(type) : [type];
    if (!(setting in spec) || types.some(({ kind }) => kinds.includes(kind))) continue;
    const remedy = `Remove it, or make ${name} a ${kinds[0]}.`;
    const message = `${setting} does not apply to the type ${typeName(type)}.`;
    diagnostics.report("unused-setting", at.get(setting).label, message, remedy);
  }
  if ((spec.min_length ?? 0) > (spec.max_length ?? Infinity)) {
    const message = "min_length is above max_length, so no value can pass.";
    diagnostics.report("conflicting-settings", at.get("min_length"), message, "Swap them.");
  }
  // Literals are only read for the types that can have them.
  if (isNested(type)) spec = { ...spec, enum: undefined, min: undefined, max: undefined, references: undefined };
  const value = (text: string, place: Place): Literal => ({ text: text.normalize("NFC"), at: place });
  const [, product, column] = /^([^.]+)\.(.+)$/.exec(spec.references ?? "") ?? [];
  return {
    name,
    type,
    nullable: spec.nullable ?? false,
    unique: spec.unique ?? false,
    enum: spec.enum?.map((text, index) => value(text, at.get("enum", index))),
    min: spec.min === undefined ? undefined : value(spec.min, at.get("min")),
    max: spec.max === undefined ? undefined : value(spec.max, at.get("max")),
    pattern: spec.pattern?.normalize("NFC"),
    minLength: spec.min_length,
    maxLength: spec.max_length,
    references: product && column ? { product, column } : undefined,
    timezone: readZone(spec.timezone, at.get("timezone"), diagnostics),
    classification: spec.classification,
    anomalies: spec.anomalies,
    at,
  };
}

/** Returns the key as its columns are spelt. `names` includes the columns whose type was refused. */
function readKey(key: Name[], names: readonly Name[], columns: readonly Column[], diagnostics: Diagnostics): string[] {
  const known = names.map(({ name }) => name);
  reportRepeats(key, "key column", diagnostics);
  for (const { name, at: place } of key) {
    const column = findNamed(columns, name);
    if (!findNamed(names, name)) {
      const remedy = correction(name, known);
      diagnostics.report("unknown-column", place, `The key ${name} is not a column.`, remedy);
    } else if (column && isNested(column.type)) {
      const message = `${name} has the type ${column.type.kind}, so it cannot be in the key.`;
      diagnostics.report("conflicting-settings", place, message, "Copy the identifying value to a column of its own.");
    } else if (column?.nullable) {
      const message = `${name} is in the key, so it cannot be null.`;
      diagnostics.report("conflicting-settings", column.at.get("nullable"), message, "Remove nullable.");
    }
  }
  return key.flatMap(({ name }) => findNamed(columns, name)?.name ?? []);
}

/** `1.10` is `1.10.0`. */
export function fullVersion(version = "1.0.0"): string {
  return version.replace(/^[\d.]+/, (core) => [...core.split("."), "0", "0"].slice(0, 3).join("."));
}

export function checkColumnCount(columns: Place, diagnostics: Diagnostics): void {
  if ((columns.entries?.size ?? 0) <= LIMITS.columns) return;
  const message = `A table can have ${number(LIMITS.columns)} columns at most.`;
  diagnostics.report("limit-exceeded", columns.label, message, "Split the table.");
}

/** Its columns are filled in when the project is analysed. It has the product's version, so that can be raised. */
export function inferredContract(version: string | undefined, { file, start, end }: Place): Contract {
  const spec = { inferred: true, version, allow_empty: true, columns: {} } as const;
  return readContract(spec, new Place(file, start, end), new Diagnostics());
}

export function readContract(spec: ContractSpec, at: Place, diagnostics: Diagnostics): Contract {
  const entries = at.get("columns").ordered(spec.columns);
  const names = entries.map(([name, , place]) => ({ name, at: place.label }));
  checkColumnCount(at.get("columns"), diagnostics);
  checkNewColumns(names, diagnostics);
  if (!entries.length && !spec.allow_extra) {
    const remedy = "List the columns, or set allow_extra: true to accept any.";
    diagnostics.report("invalid-value", at.get("columns"), "A contract needs a column.", remedy);
  }
  const columns: Column[] = [];
  const untyped: string[] = [];
  for (const [name, entry, place] of entries) {
    const column = readColumn(name, typeof entry === "string" ? { type: entry } : entry, place, diagnostics);
    if (column) columns.push(column);
    else untyped.push(name);
  }

  const key = readKey(readNames(spec.key, at.get("key")), names, columns, diagnostics);
  const rules = readRules(spec.quality, at.get("quality"), diagnostics);
  checkRuleNames(rules, diagnostics);
  const classification = spec.governance?.classification;
  return {
    version: spec.version ?? "1.0.0",
    columns,
    untyped,
    key,
    allowExtra: spec.allow_extra ?? false,
    allowEmpty: spec.allow_empty ?? false,
    rules,
    classification: classification == null ? undefined : String(classification),
    spec,
    at,
  };
}
