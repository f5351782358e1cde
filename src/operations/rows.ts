export type { FailingRow } from "../queries/row-files.js";
export { RowSamples } from "../queries/row-samples.js";
export { type RowsOptions, type RowsResult, rows } from "../queries/rows.js";
