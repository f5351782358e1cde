import { count, number } from "../base/words.js";
import type { FailingRow, RowsResult } from "../operations/rows.js";
import type { CheckResult } from "../store/records/evidence.js";
import { bold, cyan, dim, statusText } from "./style.js";
import { cellOf, indented, table } from "./table.js";

const MAX_COLUMNS = 8;

/** A wide row shows its first columns, and always the columns that the check uses. */
function shownColumns(row: FailingRow, checkedColumns: readonly string[]): string[] {
  const names = Object.keys(row.values);
  const relevant = names.filter((name) => checkedColumns.includes(name)).slice(0, MAX_COLUMNS - 1);
  const others = names.filter((name) => !relevant.includes(name)).slice(0, MAX_COLUMNS - relevant.length);
  return names.filter((name) => relevant.includes(name) || others.includes(name));
}

function rowTables(check: CheckResult, rows: readonly FailingRow[]): string[] {
  // One check can fail on two tables, as a lookup does on both its sides.
  const tables = new Map<string, FailingRow[]>();
  for (const row of rows) {
    const key = Object.keys(row.values).join();
    tables
      .set(key, tables.get(key) ?? [])
      .get(key)
      ?.push(row);
  }
  return [...tables.values()].flatMap((group) => {
    const names = group[0] ? shownColumns(group[0], check.columns ?? []) : [];
    const hasLocation = group.some(({ file }) => file);
    const cells = group.map(({ file, row, values }) => [
      ...(hasLocation ? [file ?? "", String(row ?? "")] : []),
      ...names.map((name) => cellOf(values[name] ?? null)),
    ]);
    return table(
      [...(hasLocation ? ["file", "row"] : []), ...names.map((name) => cellOf(name))],
      cells,
      hasLocation ? [1] : [],
    );
  });
}

/** Shows a check's message, its first failing rows and its remedy. `rows` may include the rows of other checks. */
export function checkView(check: CheckResult, rows: readonly FailingRow[]): string[] {
  const own = rows.filter((row) => row.check === check.name);
  const more = own.length && check.failed > own.length ? [dim(`and ${number(check.failed - own.length)} more`)] : [];
  const remedy = check.remedy && check.status !== "passed" ? [cyan(check.remedy)] : [];
  return [
    `${statusText(check.status)} ${bold(check.name)}: ${check.message}`,
    ...indented([...rowTables(check, own), ...more, ...remedy], 2),
  ];
}

export function rowsView(
  { product, run_id, checks, rows, total, written, pruned }: RowsResult,
  out?: string,
): string[] {
  const gone = pruned ? ["The failing rows of that run are no longer kept."] : [];
  if (written !== undefined) return [`Wrote ${count(written, "row")} to ${out}.`, ...gone];
  if (!run_id) return [`No run has checked ${product} yet. Run \`dataraft run ${product}\` to check it.`];
  if (!checks.length) return [`No row of ${product} failed a check in run ${run_id}.`];
  const rest =
    total > rows.length
      ? [`${number(rows.length)} of ${number(total)} are shown. Use --limit for more, or --out FILE for all.`]
      : [];
  return [
    dim(`${product}, run ${run_id}`),
    "",
    ...checks.flatMap((check) => [...checkView(check, rows), ""]),
    ...rest,
    ...gone,
  ];
}
