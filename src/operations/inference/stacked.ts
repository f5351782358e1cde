/**
 * Columns of one type below one another, as `col` and `cell`. The engine plans one aggregate over this far sooner than
 * one for each of some hundred columns.
 */
export function stacked(sql: string, columns: readonly (readonly [col: number, value: string])[]): string {
  const part = (position: number): string => `unnest([${columns.map((column) => column[position]).join(", ")}])`;
  return `(select ${part(0)} as col, ${part(1)} as cell from (${sql}))`;
}
