// CSV and TSV. A regular file goes straight to the engine's parallel reader; an irregular one is rewritten first.
import { LIMITS } from "../../base/limits.js";
import { decimalMark } from "../../compile/text-style.js";
import { checkWidth } from "../../ingest/layout/headers.js";
import {
  headerSearchRows,
  type Layout,
  type LayoutCandidate,
  PLAIN_START_ROWS,
  proposeLayout,
  sampleOf,
} from "../../ingest/layout/layout.js";
import { isBlankRow, type Row } from "../../ingest/layout/rows.js";
import { type Scan, type ScanRequest, UnreadableFile } from "../../ingest/layout/scan.js";
import { delimiterOf, formatOfInput, isUtf8Name } from "../../spec/file-format.js";
import { rewrite } from "../rewrite.js";
import { chunkDecoder } from "../text.js";
import { checkTextFile, copyToUtf8, PIECE_BYTES } from "../text-file.js";
import { withoutFooter } from "./cut-footer.js";
import { type DirectFile, directFile, directScan } from "./direct.js";
import { records, strictRecords } from "./file-records.js";
import { earlierLike, rememberHeader } from "./like-files.js";

/** `1,12,50,` under `id,amount,note` may end in a separator, or hold the amount 12,50 and no note. */
class TrailingDelimiter extends UnreadableFile {
  constructor(row: number) {
    super(
      "has rows with more cells than it has columns, and the last cell is empty",
      "If a value holds the separator, as 12,50 does, put quotes around it. If every row ends in a separator, add trailing_delimiter: true to the input.",
      row,
    );
  }
}

/** The separators to try. The first wins a tie, as in a file with one column. */
function delimitersFor({ settings, format }: ScanRequest): string[] {
  if (settings.delimiter) return [delimiterOf(settings.delimiter)];
  if ((format ?? formatOfInput(settings)) === "tsv") return ["\t", ",", ";", "|"];
  return decimalMark(settings) === "," || settings.thousands === "," ? [";", ",", "\t", "|"] : [",", ";", "\t", "|"];
}

interface Dialect {
  delimiter: string;
  layout: LayoutCandidate;
}

/** The rows that are searched for the header, up to a size limit, and the error that ended the reading, if any. */
export async function firstRows(
  request: ScanRequest,
  delimiter: string,
  maxRows = headerSearchRows(request.settings),
): Promise<{ rows: Row[]; refusal?: UnreadableFile }> {
  const { settings } = request;
  const rows: Row[] = [];
  // For a skipped row, only whether it is blank matters.
  const [blank, title]: [Row, Row] = [[], ["title"]];
  let size = 0;
  try {
    for await (const batch of records(request, delimiter, false, maxRows)) {
      for (const row of batch) {
        if (rows.length < (settings.skip ?? 0)) {
          rows.push(isBlankRow(row) ? blank : title);
          continue;
        }
        rows.push(row);
        size += row.reduce((sum, cell) => sum + cell.length + 1, 0);
        if (size > LIMITS.recordBytes) return { rows };
      }
    }
  } catch (error) {
    if (!(error instanceof UnreadableFile)) throw error;
    return { rows, refusal: error };
  }
  return { rows };
}

/** Room for `sep=;` and a separator for each column. */
const SEP_LINE_BYTES = LIMITS.columns * 2 + 64;

/** The delimiter that Excel's first line `sep=;` names. */
export function namedDelimiter(start: string): string | undefined {
  return /^\ufeff?"?sep=([^"\r\n])"?[,;\t|]*(?:[\r\n]|$)/i.exec(start)?.[1];
}

/** The layout of an ordinary file, from fewer rows. In a glob, searching each file for its header takes a large part. */
async function plainLayout(request: ScanRequest, delimiter: string): Promise<LayoutCandidate | undefined> {
  const { settings, wanted } = request;
  if (settings.skip || settings.header_rows) return undefined;
  const { rows } = await firstRows(request, delimiter, PLAIN_START_ROWS);
  const layout = rows.every(isBlankRow) ? undefined : proposeLayout(rows, 0, settings, wanted);
  return layout?.isFinal ? layout : undefined;
}

async function findDialect(request: ScanRequest, start: Buffer): Promise<Dialect> {
  const { settings, wanted } = request;
  const named = namedDelimiter((await chunkDecoder(settings.encoding, false))(start.subarray(0, SEP_LINE_BYTES)));
  const candidates = named && !settings.delimiter ? [named] : delimitersFor(request);
  let best: Dialect | undefined;
  let refusal: UnreadableFile | undefined;
  const present = candidates.filter((candidate, index) => !index || start.includes(candidate));
  for (const delimiter of present) {
    const plain = present.length === 1 && !named && (await plainLayout(request, delimiter));
    if (plain) {
      best = { delimiter, layout: plain };
      break;
    }
    // A quote that is invalid with one separator may be valid with another, so errors wait until the whole file is
    // read.
    const first = await firstRows(request, delimiter);
    refusal ??= first.refusal;
    try {
      const layout = proposeLayout(first.rows, named ? 1 : 0, settings, wanted);
      if (!best || layout.fit > best.layout.fit) best = { delimiter, layout };
    } catch (error) {
      if (!(error instanceof UnreadableFile)) throw error;
      refusal ??= error;
    }
  }
  if (!best) throw refusal;
  // Only strict decoding can tell invalid bytes from a replacement character that is really in the file.
  if (best.layout.headers.some((header) => header.includes("\ufffd"))) await rewritten(request, best);
  if (best.layout.ambiguity) throw best.layout.ambiguity;
  if (best.layout.hasTrailingDelimiter && !settings.trailing_delimiter)
    throw new TrailingDelimiter(best.layout.above + 1);
  checkWidth(best.layout.headers.length, best.layout.above || undefined);
  return best;
}

function rewritten(request: ScanRequest, { delimiter, layout }: { delimiter: string; layout: Layout }): Promise<Scan> {
  return rewrite(strictRecords(request, delimiter), layout, delimiter, request);
}

function scanLike(earlier: DirectFile, request: ScanRequest): Scan {
  const { layout, delimiter } = earlier;
  const sample = async (): Promise<Row[]> => sampleOf((await firstRows(request, delimiter)).rows.slice(layout.above));
  return directScan({ ...earlier, request, sample }, async () =>
    rewritten(request, { delimiter, layout: { ...layout, sample: await sample() } }),
  );
}

export async function scanDelimited(request: ScanRequest): Promise<Scan> {
  const { settings } = request;
  const earlier = isUtf8Name(settings.encoding) && (await earlierLike(request));
  if (earlier) return scanLike(earlier, request);
  const bytes = await checkTextFile(
    request,
    "Ask the producer for the file again. Even a file without rows has a header.",
  );
  const converted = isUtf8Name(settings.encoding) ? undefined : await copyToUtf8(request);
  if (converted) return scanDelimited(converted);
  const dialect = await findDialect(request, bytes.subarray(0, PIECE_BYTES));
  const direct = (start: Buffer): DirectFile | undefined =>
    directFile(request, dialect.layout, dialect.delimiter, start);
  // The first line is nearly always the header, and is much quicker to search.
  const file = direct(bytes.subarray(0, bytes.indexOf("\n") + 1)) ?? direct(bytes);
  const rewriting = (): Promise<Scan> => rewritten(request, dialect);
  if (!file) return rewriting();
  if (!settings.footer && !settings.skip_footer) {
    rememberHeader(file, bytes);
    return directScan(file, rewriting);
  }
  const cut = file.layout.width > 1 && (await withoutFooter(file));
  return cut ? directScan({ ...file, request: { ...request, path: cut.path }, end: cut.end }, rewriting) : rewriting();
}
