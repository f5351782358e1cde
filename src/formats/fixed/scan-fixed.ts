// Fixed-width text. Each line is cut into cells, which are then handled like those of an irregular CSV file.
import { count } from "../../base/words.js";
import { rowText } from "../../ingest/layout/footer.js";
import { SAMPLE_ROWS } from "../../ingest/layout/header-row.js";
import { type Layout, leftOutAbove } from "../../ingest/layout/layout.js";
import { isBlankCell, isBlankRow, type Row } from "../../ingest/layout/rows.js";
import type { Scan, ScanRequest } from "../../ingest/layout/scan.js";
import type { CharacterSpan, ReadingSpec } from "../../spec/definitions.js";
import { records, strictRecords } from "../csv/file-records.js";
import { PAD_REMEDY, type RowProblem, type RowShape, rewrite } from "../rewrite.js";
import { checkTextFile } from "../text-file.js";

const POSITIONS_REMEDY = "Check each column's at. To leave that text out, add extra: ignore to the input.";

/** A string counts a character above U+FFFF as two, so a line that has one becomes an array. */
function charactersOf([line = ""]: Row): string | string[] {
  return /[\ud800-\udbff]/.test(line) ? [...line] : line;
}

function textAt(characters: string | string[], { start, end }: CharacterSpan): string {
  return typeof characters === "string" ? characters.slice(start, end) : characters.slice(start, end).join("");
}

/**
 * The positions outside the columns that must be blank. Text there means that a value has overflowed its column. A gap
 * that has text in every one of the first rows is a field that the spec leaves out.
 */
function paddingAround(spans: readonly CharacterSpan[], sample: readonly Row[]): CharacterSpan[] {
  const sorted = spans.toSorted((a, b) => a.start - b.start);
  const gaps = sorted.map(({ start }, index) => ({ start: sorted[index - 1]?.end ?? 0, end: start }));
  const isPadding = (gap: CharacterSpan): boolean =>
    gap.start < gap.end && sample.some((row) => isBlankCell(textAt(charactersOf(row), gap)));
  return [...gaps.filter(isPadding), { start: sorted.at(-1)?.end ?? 0, end: Infinity }];
}

function shapeOf(spans: readonly CharacterSpan[], sample: readonly Row[], settings: ReadingSpec): RowShape {
  const padding = settings.extra === "ignore" ? [] : paddingAround(spans, sample);
  const lastStart = Math.max(...spans.map(({ start }) => start));
  const width = Math.max(...spans.map(({ end }) => end));

  const problemWithLength = (line: string, length: number): RowProblem | undefined => {
    // A line may end inside its last column, since many programs drop trailing spaces.
    if (length <= lastStart)
      return { problem: `has ${count(length, "character")}, and ends before its last column`, remedy: PAD_REMEDY };
    if (length >= width || Buffer.byteLength(line) !== width || !/[^\0-\x7f]/.test(line.slice(0, lastStart)))
      return undefined;
    return {
      problem: "fits the columns if they count bytes, but they count characters",
      remedy:
        "Ask for a single-byte encoding. If the line only lacks trailing spaces, add short_rows: pad to the input.",
    };
  };

  return {
    cellsOf(row) {
      const characters = charactersOf(row);
      // The engine converts a value much faster if it has no padding.
      return spans.map((span) =>
        settings.trim === false ? textAt(characters, span) : textAt(characters, span).trim(),
      );
    },
    problemWith(row) {
      const characters = charactersOf(row);
      const tooShort = settings.short_rows !== "pad" && problemWithLength(row[0] ?? "", characters.length);
      if (tooShort) return tooShort;
      const filled = padding.find((gap) => !isBlankCell(textAt(characters, gap)));
      if (filled) {
        const position = filled.start + textAt(characters, filled).search(/\S/) + 1;
        return { problem: `has text at position ${position}, which is in no column`, remedy: POSITIONS_REMEDY };
      }
      if (spans.some((span) => !isBlankCell(textAt(characters, span)))) return undefined;
      return { problem: "has text only outside its columns", remedy: "Check each column's at." };
    },
  };
}

/** The first lines of data. */
function sampleOf(lines: Row[], { footer, skip_footer = 0 }: ReadingSpec): Row[] {
  const filled = lines.filter((line) => !isBlankRow(line));
  const pattern = footer && new RegExp(footer.normalize("NFC"));
  const footerAt = pattern ? filled.findIndex((line) => pattern.test(rowText(line, ""))) : filled.length - skip_footer;
  return footerAt > 0 ? filled.slice(0, footerAt) : filled;
}

export async function scanFixed(request: ScanRequest): Promise<Scan> {
  const { settings, wanted } = request;
  await checkTextFile(request, "Ask the producer for the file again. Without rows, it holds a blank line or a footer.");
  const skip = settings.skip ?? 0;
  const start: Row[] = [];
  for await (const batch of records(request, undefined, false, skip + SAMPLE_ROWS)) start.push(...batch);
  const spans = wanted.flatMap(({ span }) => span ?? []);
  const sample = sampleOf(start.slice(skip), settings);
  const shape = shapeOf(spans, sample, settings);
  const layout: Layout = {
    headers: spans.map(() => ""),
    above: skip,
    width: spans.length,
    fit: 1,
    leftOut: leftOutAbove(start, skip),
    sample: sample.map(shape.cellsOf),
  };
  return rewrite(strictRecords(request), layout, "", request, shape);
}
