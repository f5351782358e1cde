// The rows that the conformance suite writes: the limits of each type, and texts that often break formats.
import type { SourceColumn, TargetRow } from "../../adapters/protocol.js";

const VALUES: [name: string, type: string, values: (string | boolean | null)[]][] = [
  ["id", "integer", ["1", "2", "3", "4", "5", "6", "7", "8"]],
  [
    "text",
    "string",
    ["plain", "", null, ' a, "b";\tc ', "one\r\ntwo\n\\.\n", "Zoë 日本語 🦆", "00420", "\\N 'NULL' =1"],
  ],
  ["whole", "integer", ["9223372036854775807", "-9223372036854775808", null, "9007199254740993", "0"]],
  ["money", "decimal(12,2)", ["9999999999.99", "-0.01", null, "0.10"]],
  ["wide", "decimal(38,10)", ["1234567890123456789012345678.0123456789", "-0.0000000001", null]],
  ["ratio", "number", ["0.30000000000000004", "1.7976931348623157e+308", null, "5e-324", "-1.5"]],
  ["flag", "boolean", [true, false, null]],
  ["day", "date", ["0001-01-01", "9999-12-31", null, "2024-02-29"]],
  ["clock", "time", ["00:00:00", "23:59:59.999999", null]],
  ["instant", "timestamp", ["2026-10-25T00:30:00.000001Z", "1969-12-31T23:59:59Z", null, "1880-01-01T12:00:00Z"]],
];

export const COLUMNS: Required<SourceColumn>[] = VALUES.map(([name, type]) => ({ name, type }));

export const EVERY_TYPE: TargetRow[] = Array.from({ length: 8 }, (_, index) =>
  Object.fromEntries(VALUES.map(([name, , values]) => [name, values[index] ?? null])),
);

/** Rows that any target can store, so that a commit check does not fail because of a type. */
export function plainRows(first: number, length: number): TargetRow[] {
  const nulls = Object.fromEntries(COLUMNS.map(({ name }) => [name, null]));
  return Array.from({ length }, (_, index) => ({ ...nulls, id: String(first + index), text: `row ${first + index}` }));
}
