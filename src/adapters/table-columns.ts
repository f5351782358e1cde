// Schema evolution for database tables: adapts the columns to a release, without changing values or dropping columns
// that others added.
import { unavailable } from "../base/errors.js";
import { identifier } from "../base/quote.js";
import { withoutSecrets } from "../base/secrets.js";
import { findNamed } from "../base/words.js";
import type { TableTargetSpec } from "../spec/schema/database.js";
import { parseType } from "../types/column-type.js";
import type { Delivery, SourceColumn } from "./protocol.js";
import { BUSINESS_DATE_COLUMN, replacedRows } from "./tables.js";

export type TableColumn = Required<SourceColumn>;

/** A column that the table has. Its `type` is a contract's type where one matches, else the database's own. */
export interface ExistingColumn extends TableColumn {
  /** Whether the column either stores each value of this contract type exactly or raises an error. */
  accepts(type: string): boolean;
  /** Its type as the database writes it. */
  sqlType: string;
  /** The SQL of its default, or of the expression that generates it. */
  initial: string | null;
}

export interface Changes {
  add: TableColumn[];
  drop: string[];
  retype: TableColumn[];
  /** Columns that someone else added. They are kept, but their values in the replaced rows would be lost. */
  foreign: ExistingColumn[];
}

const MANUAL_REMEDY = "Change the table by hand, or give the port a new one.";

/** Whether a column of type `wide` takes every value of type `narrow` unchanged. */
function canHold(wide: string, narrow: string): boolean {
  const [a, b] = [wide, narrow].map((type) => parseType(type === "integer" ? "decimal(19,0)" : type));
  if (wide === narrow || wide === "integer" || a?.kind !== "decimal" || b?.kind !== "decimal") return wide === narrow;
  return a.scale >= b.scale && a.precision - a.scale >= b.precision - b.scale;
}

/** The table's columns for this delivery. */
export function columnsFor({ mode }: TableTargetSpec, { columns }: Delivery): TableColumn[] {
  if (mode !== "append") return columns;
  if (!findNamed(columns, BUSINESS_DATE_COLUMN)) return [...columns, { name: BUSINESS_DATE_COLUMN, type: "date" }];
  const message = `append stamps each row with ${BUSINESS_DATE_COLUMN}, but the rows have a column of that name.`;
  throw unavailable(message, "Rename that column, or use mode: replace.");
}

/** A default such as `now()` or a sequence gives each row its own value, so nobody has entered that value. */
function isComputed({ initial }: ExistingColumn): boolean {
  return /\b(?!cast\b)\w+ ?\(|current_|local/i.test(
    initial?.replace(/'[^']*'|(::| as )[\w ]+(\([\d, ]+\))?/gi, "") ?? "",
  );
}

/** Throws if the rows that the delivery replaces hold values that someone has entered in a column of their own. */
export async function refuseForeignValues(
  settings: TableTargetSpec,
  table: string,
  { foreign }: Changes,
  delivery: Delivery,
  select: (query: string) => Promise<unknown[]>,
): Promise<void> {
  for (const { name, initial, sqlType } of foreign) {
    const value = identifier(name);
    // Compared as text, since not every type has `<>`.
    const isEntered = `${value} is not null${initial ? ` and cast(${value} as text) <> cast(cast(${initial} as ${sqlType}) as text)` : ""}`;
    const rows = `(select * from ${table}${replacedRows(settings, delivery)}) as replaced`;
    if (!(await select(`select 1 from ${rows} where ${isEntered} limit 1`)).length) continue;
    const found = `The table ${withoutSecrets(settings.table)} has values in ${name}`;
    const message = `${found}, a column that this port did not write. Replacing its rows would lose them.`;
    throw unavailable(message, "Move them to a table of their own, or set overwrite: true on the target.");
  }
}

/**
 * The column changes that the delivery needs. A column is never left too narrow, since the database would round values.
 * Only columns that the port wrote are dropped or retyped. With `append`, the rows of other dates must not change.
 */
export function changesFor(
  settings: TableTargetSpec,
  existing: readonly ExistingColumn[],
  delivery: Delivery,
): Changes {
  const { mode, table, overwrite } = settings;
  const wanted = columnsFor(settings, delivery);
  const written = (name: string): TableColumn[] => delivery.earlierColumns.filter((one) => one.name === name);
  const add = wanted.filter(({ name }) => !existing.some((column) => column.name === name));
  if (mode === "append" && add.some(({ name }) => name === BUSINESS_DATE_COLUMN))
    throw unavailable(
      `The table ${withoutSecrets(table)} has no column ${BUSINESS_DATE_COLUMN}, which append needs.`,
      MANUAL_REMEDY,
    );

  const retype = wanted.filter(({ name, type }) => {
    const column = existing.find((one) => one.name === name);
    if (!column || column.type === type || column.accepts(type)) return false;
    if (mode === "append") {
      if (canHold(column.type, type) || canHold(type, column.type)) return !canHold(column.type, type);
      const message = `${name} is now ${type}, but the table ${withoutSecrets(table)} has earlier dates in it as ${column.type}.`;
      throw unavailable(message, MANUAL_REMEDY);
    }
    const isOurs = written(name).some((before) => before.type === column.type);
    if (!isOurs && canHold(column.type, type)) return false;
    if (isOurs || (overwrite && parseType(column.type))) return true;
    const message = `In the table ${withoutSecrets(table)}, someone has made ${name} ${column.type}, which may change values of type ${type}.`;
    throw unavailable(message, MANUAL_REMEDY);
  });
  const others = existing.filter(({ name }) => !wanted.some((column) => column.name === name));
  const isOurs = ({ name }: TableColumn): boolean => written(name).length > 0;
  return {
    add,
    drop: others.flatMap((column) => (isOurs(column) && mode !== "append" ? column.name : [])),
    retype,
    foreign: others.filter((column) => !isOurs(column) && !isComputed(column) && !overwrite),
  };
}
