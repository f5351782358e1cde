// Finds the header of a file that has no spec. The loader proposes one, and the rows below confirm or correct it.

import { assertPresent } from "../../base/errors.js";
import { EngineError } from "../../engines/engine-error.js";
import { TrailingDelimiter } from "../../formats/csv/delimited.js";
import { scanFile } from "../../formats/formats.js";
import { type Scan, type ScanRequest, UnreadableFile } from "../../ingest/layout/scan.js";
import { formatOfInput, isDelimited } from "../../spec/file-format.js";
import type { FileInputSpec } from "../../spec/schema/input.js";
import { TEXT } from "../../types/engine-types.js";
import { type Cells, guessCellKind, guessColumnKind } from "./cell-kind.js";

export type Request = Omit<ScanRequest, "wanted"> & { settings: FileInputSpec };

export interface HeaderGuess {
  /** Includes the settings that the loader needs to find this header. */
  settings: FileInputSpec;
  /** The header cells as written. A column without one has an empty string. */
  headers: string[];
  /** The rows before the first row of data, the header included. */
  above: number;
  /** The first rows of data. */
  rows: Cells[];
  cells: boolean;
  delimiter: string;
}

const DELIMITERS = [";", "\t", "|"];
const SAMPLED_ROWS = 30;
const MAX_TITLE_ROWS = 10;

async function headerFromScan({ engine, settings }: Request, scan: Scan): Promise<HeaderGuess> {
  const texts = scan.fields.map((_, index) => `nullif(trim(cast(c${index} as ${TEXT})), '')`);
  const rows = scan.cells
    ? await engine.select<Cells>(`select ${texts.join(", ")} from ${scan.table} limit ${SAMPLED_ROWS}`)
    : [];
  return {
    settings,
    headers: scan.fields.map(({ name }) => name),
    above: scan.firstRow - 1,
    rows: rows.filter((row) => row.some(Boolean)),
    cells: scan.cells,
    delimiter: scan.delimiter ?? ",",
  };
}

async function sampleFile(request: Request): Promise<HeaderGuess> {
  let scan: Scan;
  try {
    scan = await scanFile({ ...request, wanted: [] });
  } catch (error) {
    if (!(error instanceof TrailingDelimiter)) throw error;
    return sampleFile({ ...request, settings: { ...request.settings, trailing_delimiter: true } });
  }
  const head = await headerFromScan(request, scan).catch((error: unknown) => {
    if (!(error instanceof EngineError) || !scan.fallback) throw error;
  });
  // The rows have not been counted yet, so an empty result may mean that the engine dropped them.
  if (head && (!scan.fallback || head.rows.length)) return head;
  return headerFromScan(request, await assertPresent(scan.fallback).scan());
}

/** Returns undefined if the file cannot be read with these settings. */
function trySampleFile(request: Request, settings: FileInputSpec): Promise<HeaderGuess | undefined> {
  return sampleFile({ ...request, settings }).catch((error: unknown) => {
    if (error instanceof UnreadableFile) return undefined;
    throw error;
  });
}

/** A row is certainly a header if it has text above every filled column, and one column holds numbers or dates. */
function isCertainHeader({ headers, rows }: HeaderGuess): boolean {
  const kinds = headers.map((_, index) => guessColumnKind(rows, index));
  return (
    kinds.some((kind) => kind === "number" || kind === "date") &&
    kinds.every((kind, index) => !kind || guessCellKind(headers[index]) === "text")
  );
}

/** True if the header cells look like the cells below them. Years do not count, because they are common as headers. */
function headerLooksLikeData({ headers, rows }: HeaderGuess): boolean {
  const typed = headers.flatMap((header, index) => {
    const kind = guessColumnKind(rows, index);
    return kind && kind !== "text" && guessCellKind(header)
      ? [{ header, isAlike: guessCellKind(header) === kind }]
      : [];
  });
  return typed.every(({ isAlike }) => isAlike) && typed.some(({ header }) => !/^\s*(19|20)\d\d\s*$/.test(header));
}

/** Decimal commas can split the rows more evenly than the real delimiter, which makes the header look like a title. */
async function correctDelimiter(request: Request, head: HeaderGuess): Promise<HeaderGuess> {
  const { settings } = head;
  if (!isDelimited(formatOfInput(settings))) return head;
  const cells = [...head.headers, ...(head.rows[0] ?? [])];
  const suspects = isCertainHeader(head) ? head.headers : cells;
  const inCells = DELIMITERS.filter((mark) => suspects.some((cell) => cell?.includes(mark)));
  // A single column of numbers with decimal commas is split in the same way.
  const isSingleColumn =
    head.above > 1 && head.headers.length === 2 && cells.every((cell) => /^[-+\d. ]*$/.test(cell ?? ""));
  for (const delimiter of isSingleColumn ? [";"] : inCells) {
    const other = await trySampleFile(request, { ...settings, delimiter });
    if (!other?.rows.length || other.above > head.above || (other.headers.length < 2 && !isSingleColumn)) continue;
    if (isCertainHeader(other) || other.above < head.above || headerLooksLikeData(other)) return other;
  }
  return head;
}

/** A title with several cells, such as `Printed,2026-10-02`, is narrower than the data or does not fit the rows. */
function mayBeTitle({ headers, rows }: HeaderGuess): boolean {
  const last = headers.findLastIndex((header) => guessCellKind(header));
  return rows.length < 2 || rows.some((row) => row.slice(last + 1).some(Boolean));
}

async function skipTitleRows(request: Request, first: HeaderGuess): Promise<HeaderGuess> {
  let head: HeaderGuess | undefined = first;
  for (let tried = 0; head && tried < MAX_TITLE_ROWS && mayBeTitle(head); tried++) {
    const width: number = head.headers.filter((header) => guessCellKind(header)).length;
    head = await trySampleFile(request, { ...first.settings, skip: head.above });
    if (head && isCertainHeader(head) && head.headers.length > width) return head;
  }
  return first;
}

export async function findHeader(request: Request): Promise<HeaderGuess> {
  const proposed = await sampleFile(request);
  if (!proposed.cells) return proposed;
  const split = await correctDelimiter(request, proposed);
  const head = isCertainHeader(split) ? split : await skipTitleRows(request, split);
  if (!headerLooksLikeData(head)) return head;
  const above = head.above - 1;
  const settings = { ...head.settings, header: false, ...(above ? { skip: above } : {}) };
  return { ...head, settings, above, headers: head.headers.map(() => "") };
}
