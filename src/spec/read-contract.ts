import { LIMITS } from "../base/limits.js";
import { findNamed, number, suggest } from "../base/words.js";
import { type ColumnType, readType, typeName } from "./column-type.js";
import type { Column, Contract, Literal } from "./definitions.js";
import type { Diagnostics } from "./diagnostic.js";
import { checkNewColumns, readNames, readZone, reportRepeats } from "./names.js";
import type { Place } from "./place.js";
import { checkRuleNames, readRules } from "./read-rule.js";
import type { ColumnSpec, ContractSpec } from "./schema/contract.js";

const ORDERED: ColumnType["kind"][] = ["integer", "decimal", "number", "date", "time", "timestamp", "string"];

/** Settings that suit only some types. */
const SUITED_TYPES: Partial<Record<keyof ColumnSpec, ColumnType["kind"][]>> = {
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
  for (const [setting, kinds] of Object.entries(SUITED_TYPES)) {
    if (!(setting in spec) || kinds.includes(type.kind)) continue;
    const remedy = `Remove it, or make ${name} a ${kinds[0]}.`;
    diagnostics.report(at.get(setting).label, `${setting} does not apply to the type ${typeName(type)}.`, remedy);
  }
  if ((spec.min_length ?? 0) > (spec.max_length ?? Infinity)) {
    diagnostics.report(at.get("min_length"), "min_length is above max_length, so no value can pass.", "Swap them.");
  }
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
    at,
  };
}

/** `1.10` is `1.10.0`. */
export function fullVersion(version = "1.0.0"): string {
  return version.replace(/^[\d.]+/, (core) => [...core.split("."), "0", "0"].slice(0, 3).join("."));
}

export function checkColumnCount(columns: Place, diagnostics: Diagnostics): void {
  if ((columns.entries?.size ?? 0) <= LIMITS.columns) return;
  diagnostics.report(columns.label, `A table can have ${number(LIMITS.columns)} columns at most.`, "Split the table.");
}

export function readContract(spec: ContractSpec, at: Place, diagnostics: Diagnostics): Contract {
  const entries = at.get("columns").ordered(spec.columns);
  const names = entries.map(([name, , place]) => ({ name, at: place.label }));
  checkColumnCount(at.get("columns"), diagnostics);
  checkNewColumns(names, diagnostics);
  const columns: Column[] = [];
  const untyped: string[] = [];
  for (const [name, entry, place] of entries) {
    const column = readColumn(name, typeof entry === "string" ? { type: entry } : entry, place, diagnostics);
    if (column) columns.push(column);
    else untyped.push(name);
  }

  const key = readNames(spec.key, at.get("key"));
  reportRepeats(key, "key column", diagnostics);
  for (const { name, at: place } of key) {
    const column = findNamed(columns, name);
    if (!findNamed(names, name)) {
      diagnostics.report(
        place,
        `The key ${name} is not a column.`,
        suggest(
          name,
          names.map((known) => known.name),
        ),
      );
    } else if (column?.nullable) {
      diagnostics.report(column.at.get("nullable"), `${name} is in the key, so it cannot be null.`, "Remove nullable.");
    }
  }

  const rules = readRules(spec.quality, at.get("quality"), diagnostics);
  checkRuleNames(rules, diagnostics);
  const classification = spec.governance?.classification;
  return {
    version: spec.version ?? "1.0.0",
    columns,
    untyped,
    key: key.flatMap(({ name }) => findNamed(columns, name)?.name ?? []),
    allowExtra: spec.allow_extra ?? false,
    allowEmpty: spec.allow_empty ?? false,
    rules,
    classification: classification == null ? undefined : String(classification),
    spec,
    at,
  };
}
