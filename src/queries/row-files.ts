import { identifier, literal } from "../base/quote.js";
import { foldName } from "../base/words.js";
import { textOf } from "../compile/render.js";
import { type Engines, readFailingRows } from "../engines/engines.js";
import { MASK } from "../governance/mask.js";
import type { FailingRows } from "../store/failing-rows.js";
import { checkColumn, FILE_COLUMN, ROW_COLUMN, rejectedColumn } from "../store/failing-rows.js";
import type { RowFile } from "../store/records/evidence.js";
import { TEXT } from "../types/engine-types.js";

interface RowFilter {
  check?: string;
  reveal?: boolean;
}

export interface FailingRow {
  check: string;
  /** Null after a step such as summarise has made new rows. */
  file: string | null;
  /** The row number, as a spreadsheet shows it. */
  row: number | null;
  /** The exact text of each value. A value that does not fit its type is shown as it was delivered. */
  values: Record<string, string | null>;
}

/** Returns a table of the rows that match `clauses`, and SQL for each column's text. */
async function readRowFile(
  engines: Engines,
  stored: FailingRows,
  file: RowFile,
  clauses: string,
  reveal = false,
): Promise<{ table: string; texts: string[] }> {
  const table = await readFailingRows(engines, stored, file, clauses);
  const types = new Map(
    (await engines.engine.describe(`from ${table}`)).map(({ name, type }) => [foldName(name), type]),
  );
  const texts = file.columns.map(({ name, masked }, index) => {
    const value = textOf(identifier(name), types.get(foldName(name)) ?? TEXT);
    const text = types.has(rejectedColumn(index)) ? `coalesce(${rejectedColumn(index)}, ${value})` : value;
    return masked && !reveal ? `case when ${text} is not null then ${literal(MASK)} end` : text;
  });
  return { table, texts };
}

/** The first `limit` rows of each check, in the order of their files. */
export async function firstFailingRows(
  engines: Engines,
  stored: FailingRows,
  files: readonly RowFile[],
  options: RowFilter,
  limit: number,
): Promise<FailingRow[]> {
  const rows: FailingRow[] = [];
  for (const file of files) {
    const order = `${FILE_COLUMN}, ${ROW_COLUMN}, ${identifier(file.columns[0]?.name ?? ROW_COLUMN)}`;
    for (const [index, check] of file.checks.entries()) {
      if ((options.check ?? check) !== check) continue;
      const first = `where ${checkColumn(index)} order by ${order} limit ${limit}`;
      const { table, texts } = await readRowFile(engines, stored, file, first, options.reveal);
      const found = await engines.engine.select<(string | null)[]>(
        `select ${[FILE_COLUMN, ROW_COLUMN, ...texts].join(", ")} from ${table}`,
      );
      for (const [name = null, row = null, ...values] of found) {
        const entries = file.columns.map((column, position) => [column.name, values[position] ?? null]);
        rows.push({ check, file: name, row: row === null ? null : Number(row), values: Object.fromEntries(entries) });
      }
    }
  }
  return rows;
}

/** A query for all the rows of the files: `check`, `file` and `row`, then every column as text. */
export async function allFailingRowsQuery(
  engines: Engines,
  stored: FailingRows,
  files: readonly RowFile[],
  options: RowFilter,
): Promise<{ query: string; order: string }> {
  const taken = new Set(files.flatMap(({ columns }) => columns.map(({ name }) => foldName(name))));
  const [check, path, row] = ["check", "file", "row"].map((name) =>
    identifier(taken.has(name) ? `dataraft_${name}` : name),
  );
  const selects = [
    `select cast(null as varchar) as ${check}, cast(null as varchar) as ${path}, cast(null as bigint) as ${row} where false`,
  ];
  for (const file of files) {
    const reasons = file.checks.map((name, index) => `case when ${checkColumn(index)} then ${literal(name)} end`);
    const wanted = file.checks.flatMap((name, index) => ((options.check ?? name) === name ? checkColumn(index) : []));
    if (!wanted.length) continue;
    const { table, texts } = await readRowFile(engines, stored, file, `where ${wanted.join(" or ")}`, options.reveal);
    const values = texts.map((text, index) => `${text} as ${identifier(file.columns[index]?.name ?? "")}`);
    const own = `concat_ws('; ', ${reasons.join(", ")}) as ${check}, ${FILE_COLUMN} as ${path}, ${ROW_COLUMN} as ${row}`;
    selects.push(`select ${own}, ${values.join(", ")} from ${table}`);
  }
  return {
    query: selects.map((select) => `(${select})`).join(" union all by name "),
    order: ` order by data.${path}, data.${row}`,
  };
}
