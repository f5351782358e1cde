// Converts a product to OpenMetadata's createTable request.
import { sha256 } from "../../base/hash.js";
import { findNamed, foldName } from "../../base/words.js";
import { type ColumnType, parseType } from "../../types/column-type.js";
import type { CatalogColumn, CatalogProduct } from "../catalog.js";

/** VARCHAR would need a length. */
const DATA_TYPES: Record<ColumnType["kind"], string> = {
  string: "STRING",
  integer: "BIGINT",
  decimal: "DECIMAL",
  number: "DOUBLE",
  boolean: "BOOLEAN",
  date: "DATE",
  time: "TIME",
  timestamp: "TIMESTAMPZ",
  datetime: "DATETIME",
  json: "JSON",
  list: "ARRAY",
  struct: "STRUCT",
};

/** One part of a fully qualified name. */
export function quoted(name: string): string {
  return name.includes(".") && !/^".*"$/s.test(name) ? `"${name}"` : name;
}

const MAX_NAME_LENGTH = 256;

/** OpenMetadata refuses these in a column's name. */
const RESERVED = /::|[">\p{Cc}\u2028\u2029]/gu;

const CONNECTOR_SPELLINGS: Record<string, string> = {
  "::": "__reserved__colon__",
  ">": "__reserved__arrow__",
  '"': "__reserved__quote__",
};

/** A column as the server has it. */
export interface StoredColumn {
  name: string;
  displayName?: string;
  description?: string;
}

/** The column's name in OpenMetadata. Where a changed name would equal another of `columns`, it gets a hash. */
function columnName(name: string, columns: readonly CatalogColumn[]): string {
  const allowed = (text: string): string => text.replace(RESERVED, "_").slice(0, MAX_NAME_LENGTH).toWellFormed();
  const changed = allowed(name);
  if (changed === name) return name;
  const isTaken = columns.some((other) => other.name !== name && foldName(allowed(other.name)) === foldName(changed));
  return isTaken ? `${changed.slice(0, MAX_NAME_LENGTH - 9).toWellFormed()}_${sha256(name).slice(0, 8)}` : changed;
}

/** Finds a column in a table that DataRaft or one of OpenMetadata's own connectors created. */
export function findColumn(columns: readonly StoredColumn[], name: string): StoredColumn | undefined {
  const byConnector = name.replace(RESERVED, (text) => CONNECTOR_SPELLINGS[text] ?? text);
  return (
    findNamed(columns, byConnector) ?? columns.find(({ displayName = "" }) => foldName(displayName) === foldName(name))
  );
}

function columnOf(
  { name, type: written, nullable, description }: CatalogColumn,
  index: number,
  columns: readonly CatalogColumn[],
): StoredColumn & Record<string, unknown> {
  const stored = columnName(name, columns);
  const type = parseType(written);
  return {
    name: stored,
    displayName: stored === name ? undefined : name,
    dataType: type ? DATA_TYPES[type.kind] : "UNKNOWN",
    dataTypeDisplay: written,
    ...(type?.kind === "decimal" ? { precision: type.precision, scale: type.scale } : {}),
    ...(type?.kind === "list" ? { arrayDataType: DATA_TYPES[type.item.kind] } : {}),
    description,
    constraint: nullable ? "NULL" : "NOT_NULL",
    ordinalPosition: index + 1,
  };
}

export interface TableContent {
  description?: string;
  columns?: StoredColumn[];
}

export function tableOf({ id, description, columns, key }: CatalogProduct): TableContent & Record<string, unknown> {
  const keyColumns = key.map((name) => columnName(name, columns));
  return {
    name: id,
    description,
    columns: columns.map(columnOf),
    tableConstraints: key.length ? [{ constraintType: "PRIMARY_KEY", columns: keyColumns }] : undefined,
  };
}

/**
 * The JSON Patch that gives a stored table the wanted descriptions: a bot's PUT does not change one that exists.
 * Where the specs have none, the one that people wrote in OpenMetadata stays.
 */
export function descriptionPatch(wanted: TableContent, stored: TableContent): object[] {
  const change = (path: string, value?: string, old?: string): object[] =>
    value && value !== old ? [{ op: "add", path, value }] : [];
  const ofColumns = (stored.columns ?? []).flatMap(({ name, description }, index) =>
    change(`/columns/${index}/description`, findNamed(wanted.columns ?? [], name)?.description, description),
  );
  return [...change("/description", wanted.description, stored.description), ...ofColumns];
}
