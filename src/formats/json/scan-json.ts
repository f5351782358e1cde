// JSON Lines and JSON arrays.
import { cellNames, type Scan, type ScanRequest, UnreadableFile, type WantedColumn } from "../../ingest/layout/scan.js";
import { simpleTally } from "../../ingest/layout/tally.js";
import { TEXT } from "../../types/engine-types.js";
import { Undecodable } from "../text.js";
import { checkTextFile, ENCODING_REMEDY, readText } from "../text-file.js";
import { readArray, readLines } from "./objects.js";
import { TextRows } from "./text-rows.js";

const EMPTY_REMEDY = "Ask the producer for the file again. Without rows, it holds [] or, as JSON Lines, a blank line.";

/** The start of the file's text, without leading white space. */
async function startOf(request: ScanRequest): Promise<string> {
  await checkTextFile(request, EMPTY_REMEDY);
  for await (const piece of readText(request.path, request.settings.encoding, false))
    if (piece.trim()) return piece.trimStart();
  return "";
}

async function undecodable({ path, settings, signal }: ScanRequest, isArray: boolean): Promise<UnreadableFile> {
  let line = 1;
  for await (const piece of readText(path, settings.encoding, false, signal)) {
    const [before = "", after] = piece.split("\ufffd", 2);
    line += before.split("\n").length - 1;
    if (after !== undefined) break;
  }
  return new UnreadableFile(
    `has bytes that are not ${settings.encoding ?? "UTF-8"}${isArray ? ` on line ${line}` : ""}`,
    ENCODING_REMEDY,
    isArray ? undefined : line,
  );
}

/** A file without rows names no columns, so it is given the expected ones and none is reported as missing. */
function withoutRows({ wanted, settings, columns: declared }: ScanRequest): Scan {
  const guessed = settings.contract ? wanted.filter(({ required }) => required) : wanted;
  const likely: readonly WantedColumn[] = declared?.length
    ? declared.map(({ name }) => ({ name, required: true }))
    : guessed;
  // In a glob, a column that only the recipe creates would then be required of the other files too.
  const columns = settings.file?.includes("*") && likely.some(({ required }) => !required) ? [] : likely;
  const width = Math.max(0, ...columns.map(({ header }) => (typeof header === "number" ? header : 0)));
  const named = columns.flatMap(({ name, header = name }) => (typeof header === "string" ? header : []));
  const fields = [...Array<string>(width).fill(""), ...named].map((name) => ({ name, type: TEXT }));
  const nulls = cellNames(fields.length || 1).map((cell) => `cast(null as ${TEXT}) as ${cell}`);
  return { table: `(select ${nulls.join(", ")} where false)`, fields, cells: false, firstRow: 1 };
}

async function read(request: ScanRequest, isArray: boolean): Promise<TextRows> {
  const { path, settings, signal } = request;
  const rows = new TextRows(request);
  try {
    await (isArray ? readArray : readLines)(readText(path, settings.encoding, true, signal), rows);
  } catch (error) {
    throw error instanceof Undecodable ? await undecodable(request, isArray) : error;
  }
  return rows;
}

function scanOf(rows: TextRows, request: ScanRequest): Scan {
  // Other sources arrive as JSON Lines that DataRaft wrote. The blank line that it adds is not counted.
  const tally = simpleTally(rows.rows, request.settings.file ? rows.blankLines : 0);
  return { ...(rows.rows ? rows.scan() : withoutRows(request)), tally: () => tally };
}

export async function scanJsonLines(request: ScanRequest): Promise<Scan> {
  await startOf(request);
  return scanOf(await read(request, false), request);
}

function notAnArray(): UnreadableFile {
  return new UnreadableFile(
    "holds an object, not an array of rows",
    "If the rows are under one of its keys, save that array alone, as with jq .data. If the object is itself a row, put it in [ ].",
  );
}

/** Reads an array of objects, or JSON Lines with the extension .json. */
export async function scanJson(request: ScanRequest): Promise<Scan> {
  const start = await startOf(request);
  if (start.startsWith("[")) return scanOf(await read(request, true), request);
  if (!start.startsWith("{"))
    throw new UnreadableFile("does not hold a JSON array", start ? "Check the file, or set its format." : EMPTY_REMEDY);
  // In JSON Lines, the first line is a whole object. In a single document, it ends in an open bracket or a comma.
  if (/^[^\r\n]*(?<=[{[,])[ \t]*[\r\n]/.test(start) && !/^[^\r\n]*\},[ \t]*[\r\n]/.test(start)) throw notAnArray();
  const rows = await read(request, false).catch((error: unknown) => {
    const wraps = error instanceof UnreadableFile && error.row === 1 && /^[^\r\n]*":\s*\[\s*\{[^\r\n]*$/.test(start);
    throw wraps ? notAnArray() : error;
  });
  if (rows.rows === 1 && rows.firstHoldsRows) throw notAnArray();
  return scanOf(rows, request);
}
