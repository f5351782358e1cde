/**
 * Unpivots columns of one type into rows of `col` and `cell`. The engine plans one aggregate over this much faster
 * than one aggregate for each of hundreds of columns.
 */
export function unpivot(sql: string, columns: readonly (readonly [col: number, value: string])[]): string {
  const part = (position: number): string => `unnest([${columns.map((column) => column[position]).join(", ")}])`;
  return `(select ${part(0)} as col, ${part(1)} as cell from (${sql}))`;
}
