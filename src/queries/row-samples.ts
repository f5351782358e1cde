// The first few rows of each failed check, to show beside a run's result. The run's own engine reads them, because
// starting another takes longer than the reading.
import type { RunContext } from "../pipeline/shared/context.js";
import type { ProductReport } from "../store/records/run-report.js";
import { type FailingRow, firstFailingRows } from "./row-files.js";

const ROWS_PER_CHECK = 3;

export class RowSamples {
  /** By run, and then by product. */
  readonly byRun = new Map<string, Map<string, FailingRow[]>>();

  constructor(private readonly reveal?: boolean) {}

  readonly afterRun = async (context: RunContext, products: readonly ProductReport[]): Promise<void> => {
    const { runId, store } = context;
    const samples = new Map<string, FailingRow[]>();
    this.byRun.set(runId, samples);
    for (const { id, status, failing_rows } of products) {
      if (status === "cached") continue;
      const reading = firstFailingRows(
        context,
        store.failingRows,
        failing_rows,
        { reveal: this.reveal },
        ROWS_PER_CHECK,
      );
      // The report is printed even if the rows cannot be read.
      samples.set(id, await reading.catch(() => []));
    }
  };
}
