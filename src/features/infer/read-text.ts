// Reads a whole file as text with the ordinary loader, and leaves out its footer.

import { assertPresent, DataRaftError } from "../../base/errors.js";
import { ORIGIN } from "../../compile/flow.js";
import { Origins } from "../../engines/origins.js";
import type { ExpectedColumn } from "../../ingest/layout/expectation.js";
import { UnreadableFile } from "../../ingest/layout/scan.js";
import { type LoadContext, loadFiles } from "../../ingest/load.js";
import { fileInput } from "../../project/given-inputs.js";
import { Place } from "../../spec/place.js";
import type { FileInputSpec } from "../../spec/schema/input.js";
import type { LocatedFile } from "../../storage/local/locate.js";
import { findFooter } from "./footer.js";
import { findHeader, type HeaderGuess } from "./header.js";

export type InferContext = Omit<LoadContext, "origins">;

export interface TextTable extends Pick<HeaderGuess, "settings" | "headers"> {
  /** A query whose columns are c0, c1, ... */
  sql: string;
  notes: string[];
  /** Why some rows could not be read. They are not in `sql`. */
  ragged?: DataRaftError;
}

/** Rewords the loader's remedies, which refer to a spec that does not exist yet. */
function unreadable(file: string, problem: string, remedy: string): DataRaftError {
  let advice = remedy.replace(/,? or set the input's format| If the last rows are totals.*/, "");
  if (/\bRemove\b.*encoding/.test(remedy)) advice = "Leave out --encoding.";
  else if (/encoding: /.test(remedy)) {
    const encoding = /encoding: ([\w-]+)/.exec(remedy)?.[1];
    const others = encoding === "windows-1252" ? " (Excel on Windows) or --encoding macintosh" : "";
    advice = `Name its encoding, such as --encoding ${encoding}${others}, or save the file as UTF-8.`;
  } else if (advice.includes("input")) advice += " For that, write the spec by hand.";
  return new DataRaftError(
    "refused",
    `${file} ${problem.replace("the input says encoding:", "--encoding is")}.`,
    advice,
  );
}

const TRAILING_NOTE =
  "Every row has an empty cell after the last column, and trailing_delimiter leaves it out. Check that no value contains the delimiter, as 12,50 does.";

function headerNotes({ settings, above, cells }: HeaderGuess): string[] {
  if (settings.header === false)
    return [`Row ${above + 1} looks like data, so it is not used as a header. Give the columns their names.`];
  return cells && above > 1 ? [`The header is in row ${above}. The rows above it are left out.`] : [];
}

export async function readAsText(file: LocatedFile, given: FileInputSpec, context: InferContext): Promise<TextTable> {
  const head = await findHeader({ ...context, path: file.path, settings: given }).catch((error: unknown) => {
    if (!(error instanceof UnreadableFile)) throw error;
    throw unreadable(file.name, `${error.message}${error.row ? ` (row ${error.row})` : ""}`, error.remedy);
  });
  const { settings, headers } = head;
  if (!headers.length) throw unreadable(file.name, "has no columns", "Choose a file with at least one row.");
  const expected = headers.map(
    (_, index): ExpectedColumn => ({
      name: `c${index}`,
      header: index + 1,
      required: true,
      declared: true,
      inEveryFile: true,
      recomputed: false,
      masked: false,
    }),
  );
  const at = new Place({ path: file.name, text: "" }, 0, 0);
  // Columns are selected by position, so the loader cannot find the header by name and needs `skip`.
  const stated = head.cells && settings.header !== false ? { ...settings, skip: head.above - 1 } : settings;
  // Totals are detected below, together with any notes that follow them.
  const input = fileInput({ name: "source", columns: [], at }, { ...stated, check_totals: false });
  const origins = new Origins();
  const { flow, faults } = await loadFiles([file], input, expected, { ...context, origins });
  const [fault] = faults;
  const refusal =
    fault &&
    unreadable(file.name, fault.ragged ? `cannot be read whole: ${fault.problem}` : fault.problem, fault.remedy);
  if (!flow) throw assertPresent(refusal);

  const raggedRows = faults.flatMap(({ rows }) => rows ?? []).join(" union all ") || undefined;
  const footer = head.cells ? await findFooter({ engine: context.engine, flow, head }, origins, raggedRows) : undefined;
  const above = footer?.origin ? ` where ${ORIGIN} < ${footer.origin}` : "";
  const [raggedLine] = raggedRows ? await context.engine.select(`from (${raggedRows})${above} limit 1`) : [];
  return {
    settings: { ...settings, ...footer?.settings },
    headers,
    sql: `select * exclude (${ORIGIN}) from (${flow.sql})${above}`,
    notes: [...headerNotes(head), ...(settings.trailing_delimiter ? [TRAILING_NOTE] : []), ...(footer?.notes ?? [])],
    ragged: raggedLine && refusal,
  };
}
