// What a manifest keeps about one date's delivery. docs/reference/anomalies.md describes each figure.

/** A masked column has only `nulls` and `distinct`, because the others say something about its values. */
export interface ColumnStatistics {
  /** A share of the rows. */
  nulls: number;
  distinct?: number;
  /** Shares of the values that are not null. `false` counts as zero. */
  zeros?: number;
  negatives?: number;
  /** The geometric mean of the absolute values, without zeros. Unlike a mean, one huge value hardly moves it. */
  magnitude?: number;
  mean_length?: number;
}

export interface Statistics {
  rows: number;
  /** The size of the sample that the other figures describe. Absent if they describe all rows. */
  sampled?: number;
  /** The share of rows that repeat another row. */
  duplicates?: number;
  columns: Record<string, ColumnStatistics>;
  /** The checks whose anomalies were not reported, because an upstream product or a release of this date had them. */
  inherited?: string[];
}

export interface Delivery {
  date: string;
  statistics: Statistics;
  /** The checks whose anomalies were accepted when it was released. */
  accepted?: readonly string[];
}
