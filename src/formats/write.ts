// Writes rows to a file, for ports and for --out.
import { createReadStream, createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import type { FileStyle } from "../adapters/protocol.js";
import { unavailable } from "../base/errors.js";
import { identifier, literal } from "../base/quote.js";
import { jsonOf, textOf } from "../compile/render.js";
import { delimiterOf, isUtf8Name } from "../spec/file-format.js";
import { exactScale, TEXT } from "../types/engine-types.js";
import { escapeFormula, formulaCounts } from "./csv/formulas.js";
import { readText } from "./text-file.js";
import { RAW_LINES, rendered, type WriteRequest, type Written } from "./write-request.js";

export type WriteFormat = FileStyle["format"];

export type { WriteRequest };

async function* encoded(path: string, { settings, signal }: WriteRequest): AsyncGenerator<Buffer> {
  const { default: iconv } = await import("iconv-lite");
  const encoding = (settings.encoding ?? "utf8") as "utf8";
  const encoder = iconv.getEncoder(encoding, { addBOM: settings.bom });
  for await (const text of readText(path, undefined, true, signal)) {
    // An encoder silently writes ? for a character that it lacks, so the text must survive a round trip.
    if (
      !isUtf8Name(encoding) &&
      iconv.decode(iconv.encode(text, encoding), encoding, { stripBOM: /^utf-?(16|32)$/i.test(encoding) }) !== text
    ) {
      const remedy = "Remove the target's encoding, and set bom: true for Excel.";
      throw unavailable(`The rows hold characters that ${encoding} does not have.`, remedy);
    }
    yield Buffer.from(encoder.write(text));
  }
  yield Buffer.from(encoder.end() ?? []);
}

async function writeDelimited(request: WriteRequest, defaultDelimiter: string): Promise<Written> {
  const { engine, settings, fields } = request;
  const escapes = settings.formulas !== "keep";
  const formulas = escapes ? await formulaCounts(request) : new Map<string, number>();
  const cell = (value: string, type: string, name: string): string => {
    if (type === TEXT) return formulas.has(name) ? escapeFormula(value) : value;
    if (type === "DATE" && settings.date_format) return `strftime(${value}, ${literal(settings.date_format)})`;
    const hasPoint = type === "DOUBLE" || exactScale(type);
    return hasPoint && settings.decimal === "," ? `replace(${textOf(value, type)}, '.', ',')` : textOf(value, type);
  };
  // Column names can come from an input file's headers, so they are escaped too.
  const headers = await engine.select<[string]>(
    `select ${escapes ? escapeFormula("name") : "name"} from unnest([${fields.map(({ name }) => literal(name)).join(", ")}]) as names(name)`,
  );
  const query = `from (${rendered(request, cell)}) as data(${headers.map(([name]) => identifier(name)).join(", ")})`;
  let path = request.scratchFile("csv");
  const delimiter = delimiterOf(settings.delimiter ?? defaultDelimiter);
  const rows = await engine.write(query, path, `format csv, header true, delimiter ${literal(delimiter)}`);
  if (settings.bom || !isUtf8Name(settings.encoding)) {
    const plain = path;
    path = request.scratchFile("csv");
    await pipeline(encoded(plain, request), createWriteStream(path));
  }
  const escapedHeaders = headers.filter(([name], index) => name !== fields[index]?.name).length;
  return { path, rows, escaped: [...formulas.values()].reduce((sum, found) => sum + found, escapedHeaders) };
}

/** Numbers are written from their exact text, since the engine's JSON writer would round decimals to doubles. */
async function writeJsonLines(request: WriteRequest, quotesNumbers = false): Promise<Written> {
  const { engine, fields, query, order } = request;
  const members = fields.map(({ name, type }, index) => {
    const value = `data.${identifier(name)}`;
    const json = quotesNumbers && type !== "BOOLEAN" ? jsonOf(textOf(value, type), TEXT) : jsonOf(value, type);
    return `${literal(`${index ? "," : "{"}${JSON.stringify(name)}:`)}, coalesce(${json}, 'null')`;
  });
  const path = request.scratchFile("jsonl");
  const lines = `select concat(${members.join(", ")}, '}') from (${query}) as data${order}`;
  return { path, rows: await engine.write(lines, path, RAW_LINES), escaped: 0 };
}

/** JSON Lines that `JSON.parse` reads without losing a digit. */
export function writeTextRows(request: WriteRequest): Promise<Written> {
  return writeJsonLines(request, true);
}

/** All text is quoted, so that an empty string is not read as null and a lone `\.` does not end the data. */
async function writeCopy(request: WriteRequest): Promise<Written> {
  const path = request.scratchFile("csv");
  const texts = request.fields.flatMap(({ name, type }) => (type === TEXT ? identifier(name) : []));
  const options = `format csv, header false, new_line '\\n'${texts.length ? `, force_quote (${texts.join(", ")})` : ""}`;
  return { path, rows: await request.engine.write(rendered(request, textOf), path, options), escaped: 0 };
}

async function writeParquet(request: WriteRequest): Promise<Written> {
  const path = request.scratchFile("parquet");
  const query = rendered(request, (value) => value);
  return { path, rows: await request.engine.write(query, path, "format parquet"), escaped: 0 };
}

const WRITERS: Record<WriteFormat, (request: WriteRequest) => Promise<Written>> = {
  csv: (request) => writeDelimited(request, request.settings.decimal === "," ? ";" : ","),
  tsv: (request) => writeDelimited(request, "\t"),
  jsonl: writeJsonLines,
  copy: writeCopy,
  parquet: writeParquet,
  xlsx: async (request) => (await import("./xlsx/write-xlsx.js")).writeXlsx(request),
};

export async function writeRows(format: WriteFormat, gzip: boolean, request: WriteRequest): Promise<Written> {
  const written = await WRITERS[format](request);
  if (!gzip) return written;
  const { createGzip } = await import("node:zlib");
  const path = request.scratchFile("gz");
  await pipeline(createReadStream(written.path), createGzip(), createWriteStream(path), { signal: request.signal });
  return { ...written, path };
}
