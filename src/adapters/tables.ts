// What the adapters for databases have in common.
import { unavailable } from "../base/errors.js";
import { uniqueSuffix } from "../base/files.js";
import { codeOf, literal, withBusinessDate } from "../base/quote.js";
import { withoutSecrets } from "../base/secrets.js";
import { qualified, splitTableName } from "../base/table-name.js";
import type { TableSourceSpec, TableTargetSpec } from "../spec/schema/database.js";
import type { Contents, Delivery, Repeat, SettingProblem } from "./protocol.js";

/** The column in which `append` stores each row's business date. */
export const BUSINESS_DATE_COLUMN = "business_date";

export interface TableName {
  schema?: string;
  name: string;
  sql: string;
}

export function tableName(written: string, fold?: (part: string) => string): TableName {
  const parts = splitTableName(written, fold);
  return { schema: parts.at(-2), name: parts.at(-1) ?? written, sql: qualified(parts) };
}

export function checkTable({ table, query }: TableSourceSpec): SettingProblem[] {
  if ((table === undefined) === (query === undefined)) {
    const message = table ? "This input has both a table and a query." : "This input does not say what to read.";
    return [{ key: "query", message, remedy: "Give it either table or query." }];
  }
  if (table === undefined || [1, 2].includes(splitTableName(table).length)) return [];
  const remedy = "Write name or schema.name, with double quotes around a part that has a dot in it.";
  return [{ key: "table", message: "This is not the name of a table.", remedy }];
}

export function repeatOf({ mode }: TableTargetSpec): Repeat {
  return mode === "append" ? "deduplicate" : "overwrite";
}

/** The `where` clause for the rows that this delivery writes or replaces. */
export function replacedRows({ mode }: TableTargetSpec, { businessDate }: Delivery): string {
  return mode === "append" ? rowsOfDates([businessDate]) : "";
}

export function rowsOfDates(dates: readonly string[]): string {
  return ` where ${BUSINESS_DATE_COLUMN} in (${dates.map((date) => `date ${literal(date)}`).join(", ")})`;
}

export function markIn(comment: string): string | null {
  return /dataraft:\w+/.exec(comment)?.[0] ?? null;
}

/** What a table holds. `select` runs a query in its database. */
export async function tableContents(
  { mode }: TableTargetSpec,
  table: { sql: string; comment: string; columns: readonly { name: string }[] },
  select: (query: string) => Promise<unknown[][]>,
): Promise<Contents> {
  const mark = markIn(table.comment);
  if (!mark) return { mark };
  const columns = table.columns.map(({ name }) => name);
  if (mode !== "append")
    return { mark, columns, rows: Number((await select(`select count(*) from ${table.sql}`))[0]?.[0]) };
  const isStamped = columns.includes(BUSINESS_DATE_COLUMN);
  const counts = isStamped
    ? await select(`select cast(${BUSINESS_DATE_COLUMN} as varchar), count(*) from ${table.sql} group by 1`)
    : [];
  return { mark, columns, rowsByDate: Object.fromEntries(counts.map(([date, rows]) => [date, Number(rows)])) };
}

/** The source as one query that can be used as a subquery. */
export function queryOf({ query }: TableSourceSpec, table: TableName | undefined, businessDate: string): string {
  if (query === undefined) return `select * from ${table?.sql}`;
  const dated = withBusinessDate(query, businessDate);
  return `${dated.slice(0, /;\s*$/.exec(codeOf(dated))?.index)}\n`;
}

/** A mark in the table's comment records that a port wrote it. The mark is committed together with the rows. */
export class Ownership {
  readonly mark: string;
  readonly isOurs: boolean;

  constructor(
    private readonly delivery: Delivery,
    private readonly comment: string,
  ) {
    const found = delivery.earlier.find(({ mark }) => mark && comment.includes(mark))?.mark;
    this.isOurs = found !== undefined;
    this.mark = found ?? `dataraft:${uniqueSuffix()}`;
  }

  /** Call this for a table that already exists. */
  assertMayWrite({ table, overwrite }: TableTargetSpec): void {
    if (this.isOurs || overwrite || this.delivery.redeliver) return;
    const message = this.delivery.earlier.length
      ? `The table ${withoutSecrets(table)} has lost this port's mark from its comment, so it may be someone else's.`
      : `The table ${withoutSecrets(table)} exists, and this port did not write it.`;
    throw unavailable(message, "Choose another table, or set overwrite: true on the target.");
  }

  /** Keeps the text that users added to the comment. */
  get newComment(): string {
    const { product, port } = this.delivery;
    const userText = this.comment.replace(/\s*Written by \S+ \(dataraft:\w+\)\./g, "");
    return `${userText} Written by ${product}.${port} (${this.mark}).`.trimStart();
  }
}
