export type { FailingRow } from "../queries/row-files.js";
export { type RowsOptions, type RowsResult, rows, sampleFailingRows } from "../queries/rows.js";
