import { count, number } from "../base/words.js";
import type { FailingRow, RowsResult } from "../operations/rows.js";
import type { CheckResult } from "../store/records.js";
import { bold, cyan, dim, toned } from "./style.js";
import { cellOf, indented, table } from "./table.js";

const MOST_COLUMNS = 8;

/** A wide row shows its first columns, and always those that the check is about. */
function shownColumns(row: FailingRow, about: readonly string[]): string[] {
  const names = Object.keys(row.values);
  const relevant = names.filter((name) => about.includes(name)).slice(0, MOST_COLUMNS - 1);
  const others = names.filter((name) => !relevant.includes(name)).slice(0, MOST_COLUMNS - relevant.length);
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
    const isPlaced = group.some(({ file }) => file);
    const cells = group.map(({ file, row, values }) => [
      ...(isPlaced ? [file ?? "", String(row ?? "")] : []),
      ...names.map((name) => cellOf(values[name] ?? null)),
    ]);
    return table(
      [...(isPlaced ? ["file", "row"] : []), ...names.map((name) => cellOf(name))],
      cells,
      isPlaced ? [1] : [],
    );
  });
}

/** The rule, the count, the first rows and what to do. `rows` may hold those of other checks too. */
export function checkView(check: CheckResult, rows: readonly FailingRow[]): string[] {
  const own = rows.filter((row) => row.check === check.name);
  const more = own.length && check.failed > own.length ? [dim(`and ${number(check.failed - own.length)} more`)] : [];
  const remedy = check.remedy && check.status !== "passed" ? [cyan(check.remedy)] : [];
  return [
    `${toned(check.status)} ${bold(check.name)}: ${check.message}`,
    ...indented([...rowTables(check, own), ...more, ...remedy], 2),
  ];
}

export function rowsView(
  { product, run_id, checks, rows, total, written, pruned }: RowsResult,
  out?: string,
): string[] {
  const gone = pruned ? ["The failing rows of that run are no longer kept."] : [];
  if (written !== undefined) return [`Wrote ${count(written, "row")} to ${out}.`, ...gone];
  if (!run_id) return [`No run has checked ${product} yet. \`dataraft run ${product}\` does.`];
  if (!checks.length) return [`No row of ${product} failed a check in run ${run_id}.`];
  const rest =
    total > rows.length
      ? [`${number(rows.length)} of ${number(total)} are shown. --limit shows more, and --out FILE writes them all.`]
      : [];
  return [
    dim(`${product}, run ${run_id}`),
    "",
    ...checks.flatMap((check) => [...checkView(check, rows), ""]),
    ...rest,
    ...gone,
  ];
}
