import { count } from "../base/words.js";
import type { QueryResult } from "../operations/query.js";
import { dim } from "./style.js";
import { cellOf, table } from "./table.js";

export function queryView({ columns, rows, truncated }: QueryResult): string[] {
  const right = columns.flatMap(({ type }, index) => (/^(BIGINT|DECIMAL|DOUBLE)/.test(type) ? index : []));
  const lines = table(
    columns.map(({ name }) => cellOf(name)),
    rows.map((row) => row.map((value) => cellOf(value, 80))),
    right,
  );
  return [
    ...lines,
    dim(
      truncated
        ? `Showing the first ${count(rows.length, "row")}. Increase --limit, or use --format csv to get all rows.`
        : count(rows.length, "row"),
    ),
  ];
}
