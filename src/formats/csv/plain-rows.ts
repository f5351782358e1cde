// The fast path: the engine converts types while it reads, in the columns whose bytes prove that this is exact.
import { assertPresent } from "../../base/errors.js";
import { literal, literalList, readPaths } from "../../base/quote.js";
import { decimalMark } from "../../compile/text-style.js";
import {
  type ColumnTarget,
  FILE_INDEX,
  readWith,
  remembered,
  type Scan,
  type ScanRequest,
  type ScanTable,
} from "../../ingest/layout/scan.js";
import { engineType, TEXT } from "../../types/engine-types.js";
import { STRICT_CSV } from "../scratch-table.js";
import { Grammar } from "./grammar.js";
import { type CellForm, dateFormatOf, exactForms, formsOf } from "./plain-cells.js";
import { Proof } from "./plain-proof.js";

/** This much of an input is checked before the engine starts. The rest is checked while the engine reads. */
const PRECHECK_BYTES = 1 << 20;

/** The engine's threads each take one buffer at a time. */
const BUFFER = { leastBytes: 8_000_000, mostBytes: 16_000_000, wideBytes: 4_000_000, rows: 130_000 };

type Targets = readonly (ColumnTarget | undefined)[];

/** A file that the engine can read as text: the delivered one, or its rewritten copy. */
export interface RegularFile {
  request: ScanRequest;
  delimiter: string;
  lineEnd: string;
  /** The byte offset of the first row of data. */
  offset: number;
  /** Options for the engine's `read_csv`. */
  options: string;
  /** Each row starts with a cell that is no column. See `CsvFile`. */
  hasLead?: boolean;
}

/** What else a scan with these forms needs. `when` is that of its fallback. Undefined if the forms cannot be used. */
export type Completion = (
  forms: readonly CellForm[],
  proof: Proof,
) => (Pick<Scan, "tally" | "drift"> & { when?: string }) | undefined;

/**
 * Small buffers keep all threads busy to the end of a file. But a table copies the rows of a buffer once more if they
 * do not fill a row group.
 */
function bufferBytesFor({ bytesPerRow }: Proof): number {
  const bytes = Math.ceil(bytesPerRow * BUFFER.rows);
  return bytes <= BUFFER.mostBytes ? Math.max(bytes, BUFFER.leastBytes) : BUFFER.wideBytes;
}

function tableOf(file: RegularFile, forms: readonly CellForm[], bufferBytes: number, dateFormat?: string): ScanTable {
  const { path, settings } = file.request;
  const columns = forms.map(({ type }, index) => `c${index}: ${literal(type)}`);
  const options = [
    `columns = {${file.hasLead ? `lead: '${TEXT}', ` : ""}${columns.join(", ")}}`,
    STRICT_CSV,
    file.options,
    `nullstr = ${literalList(["", ...(settings.nulls ?? [])])}, allow_quoted_nulls = true`,
    `buffer_size = ${bufferBytes}`,
    ...(decimalMark(settings) === "," && file.delimiter !== "," ? ["decimal_separator = ','"] : []),
    ...(dateFormat ? [`dateformat = ${literal(dateFormat)}`] : []),
  ];
  const values = forms.map(({ value }, index) => `${value?.(`c${index}`) ?? `c${index}`} as c${index}`);
  const [selected, read] = [[...values, FILE_INDEX].join(", "), options.join(", ")];
  return readWith(path, (paths) => `(select ${selected} from read_csv(${readPaths(paths)}, ${read}))`);
}

/** The files of a glob share one grammar, so that their columns have the same forms and one scan can read them all. */
export function grammarOf({ request, delimiter, lineEnd, hasLead }: RegularFile, targets: Targets): Grammar {
  return remembered(request, JSON.stringify(["csv", delimiter, lineEnd, hasLead, targets]), () => {
    const [nulls, dateFormat] = [request.settings.nulls ?? [], dateFormatOf(targets)];
    const columns = targets.map((target) => formsOf(target, delimiter, nulls, dateFormat));
    return new Grammar(hasLead ? [[{ pattern: "", type: TEXT }], ...columns] : columns, delimiter, lineEnd);
  });
}

/** Whether a column of numbers or times is read as text, although no setting gives it another spelling. */
function isOdd(target: ColumnTarget | undefined, form: CellForm | undefined, delimiter: string): boolean {
  if (!target || form?.value || !exactForms(target).length) return false;
  const { thousands, currency } = target.style;
  return !thousands && !currency && decimalMark(target.style) !== delimiter;
}

/** Undefined if the fast path cannot be used. `textScan` reads every value as text. */
export async function fastTypedScan(
  file: RegularFile,
  textScan: Scan,
  targets: Targets,
  complete: Completion = () => ({}),
): Promise<Scan | undefined> {
  const { request, delimiter } = file;
  const { nulls = [] } = request.settings;
  const isSimpleNull = (mark: string): boolean => /^[!#-~]*$/.test(mark) && !mark.includes(delimiter);
  if (targets.length < 2 || !",;|\t".includes(delimiter) || !nulls.every(isSimpleNull)) return undefined;
  const grammar = grammarOf(file, targets);
  const proof = new Proof(request.path, file.offset, grammar, false, request.signal);

  const withCurrentForms = (): Scan | undefined => {
    const before = grammar.forms;
    const forms = before.slice(-targets.length);
    const rest = complete(forms, proof);
    if (!rest) return undefined;
    const { when, ...counted } = rest;
    const isLoosened = (): boolean => grammar.since(before).length > 0;
    return {
      ...textScan,
      ...counted,
      ...tableOf(
        file,
        forms,
        remembered(request, "csv buffer", () => bufferBytesFor(proof)),
        dateFormatOf(targets),
      ),
      fields: textScan.fields.map((field, index) =>
        forms[index]?.value ? { ...field, type: engineType(assertPresent(targets[index]).type) } : field,
      ),
      alreadyTyped: forms.map(({ value, hasWords }) => (hasWords ? "except words" : value !== undefined)),
      hasOddValues: targets.some((target, index) => isOdd(target, forms[index], delimiter)),
      matchesPattern: (index) => Boolean(grammar.matched.at(index - targets.length)?.within),
      asText: async () => textScan,
      // The engine still refuses a day that the month lacks, and a number that is too large.
      fallback: {
        when,
        isMisread: async () => !(await proof.holds(isLoosened)) || isLoosened(),
        scan: async () => {
          if (!(await proof.holds())) return textScan;
          return isLoosened() ? (withCurrentForms() ?? textScan) : { ...textScan, hasOddValues: true };
        },
      },
    };
  };
  return (await proof.holds(() => grammar.matchedBytes >= PRECHECK_BYTES)) ? withCurrentForms() : undefined;
}
