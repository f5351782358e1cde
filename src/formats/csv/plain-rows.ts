// The fast path: the engine converts types while it reads, in the columns whose bytes prove that this is exact.
import { assertPresent } from "../../base/errors.js";
import { literal, literalList, readPath } from "../../base/quote.js";
import { decimalMark } from "../../compile/text-style.js";
import type { ColumnTarget, Scan } from "../../ingest/layout/scan.js";
import { engineType, TEXT } from "../../types/engine-types.js";
import { countedBy, type DirectFile, repeatsHeader } from "./direct.js";
import { Grammar } from "./grammar.js";
import { type CellForm, dateFormatOf, fits, formsOf } from "./plain-cells.js";
import { Proof } from "./plain-proof.js";

/**
 * This much is checked before the engine starts. The rest is checked while the engine reads, and nearly always passes.
 */
const PRECHECK_BYTES = 1 << 20;

type Targets = readonly (ColumnTarget | undefined)[];

function tableOf(
  { request, delimiter, options: dialect }: DirectFile,
  forms: readonly CellForm[],
  dateFormat?: string,
): string {
  const { path, settings } = request;
  const options = [
    `columns = {${forms.map(({ type }, index) => `c${index}: ${literal(type)}`).join(", ")}}`,
    `auto_detect = false, strict_mode = true, hive_partitioning = false, compression = 'none', quote = '"', escape = '"'`,
    dialect,
    `nullstr = ${literalList(["", ...(settings.nulls ?? [])])}, allow_quoted_nulls = true`,
    // Half the engine's usual buffer saves memory. A smaller one costs time.
    "buffer_size = 16000000",
    ...(decimalMark(settings) === "," && delimiter !== "," ? ["decimal_separator = ','"] : []),
    ...(dateFormat ? [`dateformat = ${literal(dateFormat)}`] : []),
  ];
  const values = forms.map(({ value }, index) => `${value?.(`c${index}`) ?? `c${index}`} as c${index}`);
  return `(select ${values.join(", ")} from read_csv(${readPath(path)}, ${options.join(", ")}))`;
}

/**
 * Builds a scan from the grammar's current forms. `proved` tells whether the whole file matches these or looser forms.
 */
function typedScan(
  file: DirectFile,
  textScan: Scan,
  targets: Targets,
  grammar: Grammar,
  proof: Proof,
  proved: () => Promise<boolean>,
): Scan | undefined {
  const { request, layout } = file;
  const { forms } = grammar;
  const rejectsHeader = forms.some((form, index) => form.type !== TEXT && !fits(form, layout.headers[index] ?? ""));
  // A repeated header can only be detected in text columns.
  if (!rejectsHeader && request.settings.header !== false && forms.some(({ type }) => type !== TEXT)) return undefined;
  const isLoosened = (): boolean => grammar.since(forms).length > 0;
  return {
    ...textScan,
    ...countedBy(file, proof),
    table: tableOf(file, forms, dateFormatOf(targets)),
    fields: textScan.fields.map((field, index) =>
      forms[index]?.value ? { ...field, type: engineType(assertPresent(targets[index]).type) } : field,
    ),
    settled: forms.map(({ value }) => value !== undefined),
    // The engine still refuses a day that the month lacks, and a number that is too large.
    fallback: {
      when: rejectsHeader ? undefined : repeatsHeader(layout),
      isMisread: async () => !(await proved()) || isLoosened(),
      scan: async () =>
        ((await proved()) && isLoosened() && typedScan(file, textScan, targets, grammar, proof, proved)) || textScan,
    },
  };
}

/** Undefined if the fast path cannot be used. `textScan` reads every value as text. */
export async function fastTypedScan(file: DirectFile, textScan: Scan, targets: Targets): Promise<Scan | undefined> {
  const { request, delimiter, lineEnd, offset } = file;
  const { nulls = [] } = request.settings;
  const isSimpleNull = (mark: string): boolean => /^[!#-~]*$/.test(mark) && !mark.includes(delimiter);
  if (targets.length < 2 || !",;|\t".includes(delimiter) || !nulls.every(isSimpleNull)) return undefined;
  const dateFormat = dateFormatOf(targets);
  const columns = targets.map((target) => formsOf(target, delimiter, nulls, dateFormat));
  const grammar = new Grammar(columns, delimiter, lineEnd);
  const proof = new Proof(request.path, offset, grammar, false, request.signal);
  if (!(await proof.holdsUpTo(PRECHECK_BYTES))) return undefined;
  let rest: Promise<boolean> | undefined;
  return typedScan(file, textScan, targets, grammar, proof, () => {
    rest ??= proof.holdsUpTo(Infinity);
    return rest;
  });
}
