// The files of a glob nearly always start with the same header. Searching each of them for it would take longer than
// reading a small file.
import { ROWS_AFTER_A_MATCH } from "../../ingest/layout/header-row.js";
import { isBlankCell } from "../../ingest/layout/rows.js";
import type { ScanRequest } from "../../ingest/layout/scan.js";
import { TEXT } from "../../types/engine-types.js";
import { FileBytes } from "../file-bytes.js";
import type { DirectFile } from "./direct.js";
import type { Grammar } from "./grammar.js";
import { grammarOf } from "./plain-rows.js";

const KEY = "csv header";

interface Earlier {
  file: DirectFile;
  /** The first line, as Latin-1. */
  header: string;
  grammar: Grammar;
}

/** Remembers a file whose first line is a header with all the required names. `start` is its first bytes. */
export function rememberHeader(file: DirectFile, start: Buffer): void {
  const { request, layout, offset } = file;
  if (!request.targetsOf || !layout.isComplete || layout.above !== 1 || layout.headers.some(isBlankCell)) return;
  const grammar = grammarOf(file, request.targetsOf(layout.headers, layout.above));
  request.learnt?.set(KEY, { file, header: start.toString("latin1", 0, offset), grammar } satisfies Earlier);
}

/** Rows with valid numbers or times cannot be a second header, or a better one. */
function hasTypedRows(text: string, { header, grammar }: Earlier): boolean {
  let at = header.length;
  for (let row = 0; row < ROWS_AFTER_A_MATCH && at !== -1 && at < text.length; row++) at = grammar.endOfRow(text, at);
  return at !== -1 && grammar.forms.some(({ type }) => type !== TEXT);
}

/** The earlier file of the input that has the same layout, if there is one. */
export async function earlierLike({ path, learnt, signal }: ScanRequest): Promise<DirectFile | undefined> {
  const earlier = learnt?.get(KEY) as Earlier | undefined;
  if (!earlier) return undefined;
  const bytes = new FileBytes(path, signal);
  try {
    const isAlike = await bytes.window(0, (text) => text.startsWith(earlier.header) && hasTypedRows(text, earlier));
    return isAlike ? earlier.file : undefined;
  } finally {
    bytes.close();
  }
}
