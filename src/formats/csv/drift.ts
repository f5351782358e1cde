// Corrects row numbers: the engine skips empty lines, but a spreadsheet counts them.
import type { Layout } from "../../ingest/layout/layout.js";
import type { ScanRequest } from "../../ingest/layout/scan.js";
import { CsvFile, driftTable } from "../scratch-table.js";
import { readText } from "../text-file.js";
import { recordsOf } from "./records.js";

/** The corrections that `Origins` needs. Undefined if the engine's row numbers are already right. */
export async function driftOf(
  request: ScanRequest,
  layout: Pick<Layout, "above">,
  delimiter: string,
): Promise<string | undefined> {
  const batches = recordsOf(readText(request.path, undefined, false, request.signal), delimiter);
  const file = new CsvFile(request.scratchFile("csv"));
  let position = 0;
  let drift = 0;
  let recorded = 0;
  for await (const batch of batches) {
    for (const row of batch) {
      position++;
      if (position <= layout.above) continue;
      if (row.length === 1) drift++;
      else if (drift > recorded) {
        file.add([String(position - drift), String(drift)]);
        recorded = drift;
      }
    }
  }
  return recorded ? driftTable(file) : undefined;
}
