// Compares two lists of rows whose values are all in the engine's text form.

export type Row = (string | null)[];
type Values = Record<string, string | null>;

export interface RowChange {
  /** `moved` means that all rows are present, but this position has a different row. */
  change: "missing" | "unexpected" | "changed" | "moved";
  expected: Values | null;
  actual: Values | null;
  /** For a changed row, the columns that differ. */
  columns?: string[];
  /** For a moved row, its position, starting at 1. */
  position?: number;
}

/** Pairs each expected row with an actual one that agrees in these positions. Returns the pairs and what is left. */
function pair(
  expected: Row[],
  actual: Row[],
  positions: number[],
): { pairs: [Row, Row][]; expected: Row[]; actual: Row[] } {
  const keyOf = (row: Row): string => JSON.stringify(positions.map((position) => row[position]));
  const waiting = new Map<string, Row[]>();
  for (const row of actual) {
    const alike = waiting.get(keyOf(row));
    if (alike) alike.push(row);
    else waiting.set(keyOf(row), [row]);
  }
  const pairs: [Row, Row][] = [];
  const left: Row[] = [];
  for (const row of expected) {
    const partner = waiting.get(keyOf(row))?.pop();
    if (partner) pairs.push([row, partner]);
    else left.push(row);
  }
  return { pairs, expected: left, actual: [...waiting.values()].flat() };
}

/** Compares the rows as multisets. Rows that differ are paired by `key`, the positions of the key columns, if any. */
export function diffRows(
  columns: string[],
  expected: Row[],
  actual: Row[],
  key: number[],
  isOrdered: boolean,
): RowChange[] {
  const valuesOf = (row: Row): Values => Object.fromEntries(columns.map((name, index) => [name, row[index] ?? null]));
  const differing = (a: Row, b: Row): string[] => columns.filter((_, index) => a[index] !== b[index]);
  const unequal = pair(expected, actual, [...columns.keys()]);
  const keyed = key.length ? pair(unequal.expected, unequal.actual, key) : { ...unequal, pairs: [] };
  const changes: RowChange[] = [
    ...keyed.pairs.map(
      ([a, b]): RowChange => ({
        change: "changed",
        expected: valuesOf(a),
        actual: valuesOf(b),
        columns: differing(a, b),
      }),
    ),
    ...keyed.expected.map((row): RowChange => ({ change: "missing", expected: valuesOf(row), actual: null })),
    ...keyed.actual.map((row): RowChange => ({ change: "unexpected", expected: null, actual: valuesOf(row) })),
  ];
  if (changes.length || !isOrdered) return changes;
  return expected.flatMap((row, index): RowChange[] => {
    const found = actual[index] ?? [];
    return differing(row, found).length
      ? [{ change: "moved", expected: valuesOf(row), actual: valuesOf(found), position: index + 1 }]
      : [];
  });
}
