// Exports a contract column as an ODCS property.

import type { Notes } from "../../conversion/notes.js";
import { ExactNumber, type Fields, plainNumber, unlessEmpty } from "../../conversion/tree.js";
import type { Column, Contract, Literal } from "../../spec/definitions.js";
import { type ColumnType, isNested, isNumeric, typeName, typesIn } from "../../types/column-type.js";
import { customProperties } from "./element.js";
import type { Server } from "./export-source.js";
import { anchoredPattern } from "./patterns.js";

export interface ColumnContext {
  id: string;
  contract: Contract;
  /** The project's time zone. */
  timezone: string;
  server?: Server;
  notes: Notes;
}

const SHORTHAND_REFERENCE = /^[A-Za-z_]\w*\.[A-Za-z_]\w*$/;

function typedValue({ text, exact = text }: Literal, { type }: Column): unknown {
  if (isNumeric(type)) return new ExactNumber(plainNumber(text) ?? exact);
  return type.kind === "boolean" ? exact === "true" : exact;
}

function typeOptions({ kind }: ColumnType): Fields {
  // Without a format, an ODCS integer has 32 bits.
  if (kind === "integer") return { format: "i64" };
  return kind === "datetime" ? { timezone: false } : {};
}

function partOf(type: ColumnType): Fields {
  return { ...typeFields(type), logicalTypeOptions: unlessEmpty(typeOptions(type)) };
}

function typeFields(type: ColumnType): Fields {
  switch (type.kind) {
    case "decimal":
      return { logicalType: "number", physicalType: typeName(type).toUpperCase() };
    case "datetime":
      return { logicalType: "timestamp" };
    case "json":
      return { logicalType: "object", physicalType: "JSON" };
    case "list":
      return { logicalType: "array", items: partOf(type.item) };
    case "struct":
      return {
        logicalType: "object",
        properties: type.fields.map((field) => ({ name: field.name, ...partOf(field.type) })),
      };
    case "string":
    case "integer":
    case "number":
    case "boolean":
    case "date":
    case "time":
    case "timestamp":
      return { logicalType: type.kind };
  }
}

export function propertyOf(column: Column, { id, contract, timezone, server, notes }: ColumnContext): Fields {
  const { name, type, references } = column;
  const [minimum, maximum] = [column.min, column.max].map((bound) => bound && typedValue(bound, column));
  const isText = type.kind === "string";
  const pattern = column.pattern === undefined ? undefined : anchoredPattern(column.pattern);
  const reference = references && `${references.product}.${references.column}`;
  const isRelated = SHORTHAND_REFERENCE.test(reference ?? "");
  const hasNestedInstants = isNested(type) && typesIn(type).some(({ kind }) => kind === "timestamp");
  const dataraftOnly = {
    min: isText ? minimum : undefined,
    max: isText ? maximum : undefined,
    pattern: pattern ? undefined : column.pattern,
    references: isRelated ? undefined : reference,
    timezone: hasNestedInstants ? (column.timezone ?? timezone) : undefined,
  };
  for (const [setting, value] of Object.entries(dataraftOnly)) {
    if (value !== undefined)
      notes.add(
        "remark",
        `${id}.${name}.${setting}`,
        "ODCS cannot express this setting, so only DataRaft enforces it.",
      );
  }
  const position = contract.key.indexOf(name) + 1;
  const validValues = column.enum?.map((value) => typedValue(value, column));
  return {
    name,
    description: column.at.child("description")?.typed,
    ...typeFields(type),
    logicalTypeOptions: unlessEmpty({
      format: server?.formats.get(name),
      ...typeOptions(type),
      ...(!isText && { minimum, maximum }),
      minLength: column.minLength,
      maxLength: column.maxLength,
      pattern,
      defaultTimezone: type.kind === "timestamp" ? (server?.zones.get(name) ?? column.timezone ?? timezone) : undefined,
    }),
    required: !column.nullable,
    unique: column.unique || undefined,
    ...(position && { primaryKey: true, primaryKeyPosition: position }),
    classification: column.classification,
    relationships: isRelated ? [{ type: "foreignKey", to: reference }] : undefined,
    quality: validValues && [
      { type: "library", metric: "invalidValues", arguments: { validValues }, mustBe: 0, severity: "error" },
    ],
    customProperties: customProperties({ ...dataraftOnly, anomalies: column.anomalies }),
  };
}
