// The tables and columns of an import, before they are written as specs.

import { identifier, literal } from "../../base/quote.js";
import { isDate } from "../../base/time.js";
import { findNamed, foldName } from "../../base/words.js";
import { Untranslatable } from "../../conversion/notes.js";
import { type Fields, plainNumber } from "../../conversion/tree.js";
import type { ColumnType } from "../../types/column-type.js";
import type { Element } from "./element.js";

export interface DraftColumn {
  name: string;
  /** Its name in the data, if that differs. */
  physicalName?: string;
  type: ColumnType;
  /** The settings of a contract column, except the type. */
  settings: Fields;
  /** In strftime codes. */
  format?: string;
  element: Element;
}

export interface DraftTable {
  id: string;
  /** The names that the document may use for it: its name, then its physical name. */
  names: string[];
  columns: DraftColumn[];
  rules: Fields[];
  /** The settings that a DataRaft export stored under customProperties. Absent for other documents. */
  dataraftSettings?: Fields;
  /** True if it has a rule that represents the `nonempty` check. */
  needsRows?: boolean;
  lacksKeyColumn?: boolean;
  /** The product's source, if a server says where the rows are. */
  source?: Fields;
  element: Element;
}

export function tableNamed(tables: readonly DraftTable[], name: string): DraftTable | undefined {
  const isLike = ({ names }: DraftTable): boolean => names.some((other) => foldName(other) === foldName(name));
  return tables.find(({ names }) => names[0] === name) ?? tables.find(isLike);
}

export function rulesUnder(owner: Element): Element[] {
  return owner.list("quality", "name", "id", "metric", "rule");
}

export function columnNamed(table: DraftTable, name: string): DraftColumn {
  const column = findNamed(table.columns, name) ?? table.columns.find(({ physicalName }) => physicalName === name);
  if (!column) throw new Untranslatable(`${table.id} has no column ${name}.`);
  return column;
}

export function sqlName({ name }: DraftColumn): string {
  return identifier(name);
}

const TIME = /^([01]\d|2[0-3]):[0-5]\d(:[0-5]\d(\.\d{1,6})?)?$/;

/** Returns a SQL literal of the column's type, or undefined for invalid text. The engine's casts are too lenient. */
export function sqlValue(text: string, { type, settings }: DraftColumn): string | undefined {
  switch (type.kind) {
    case "string":
      return literal(text);
    case "boolean":
      return /^(true|false)$/i.test(text) ? text.toLowerCase() : undefined;
    case "date":
      return isDate(text) ? `date ${literal(text)}` : undefined;
    case "time":
      return TIME.test(text) ? `time ${literal(text)}` : undefined;
    case "datetime":
    case "timestamp": {
      const [, date = "", time = "00:00", offset] = /^(.{10})(?:[T ]([\d:.]+)(Z|[+-]\d\d:?\d\d)?)?$/.exec(text) ?? [];
      if (!isDate(date) || !TIME.test(time)) return undefined;
      const local = `${date} ${time.padEnd(8, ":00")}`;
      if (type.kind === "datetime") return offset ? undefined : `timestamp ${literal(local)}`;
      if (offset) return `timestamptz ${literal(local + offset)}`;
      return `timezone(${literal(String(settings.timezone))}, timestamp ${literal(local)})`;
    }
    case "json":
    case "list":
    case "struct":
      return undefined;
    case "integer":
    case "decimal":
    case "number":
      return plainNumber(text);
  }
}
