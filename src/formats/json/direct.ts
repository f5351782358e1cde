// The fast path: the engine reads a JSON file as it is, if its bytes prove that this is exact.
import { assertPresent } from "../../base/errors.js";
import { LIMITS } from "../../base/limits.js";
import { literal, readPaths } from "../../base/quote.js";
import { FILE_INDEX, readWith, type Scan, type ScanRequest } from "../../ingest/layout/scan.js";
import { isUtf8Name } from "../../spec/file-format.js";
import { engineType, TEXT } from "../../types/engine-types.js";
import { prove } from "./plain-proof.js";
import { formsOf, type KeyColumn } from "./row-grammar.js";
import { jsonTally, separatesNumbers } from "./text-rows.js";

/** The column as text, if it is one of strings that the engine converts. */
function asStrings(column: KeyColumn): KeyColumn {
  const [form] = column.typed;
  return form?.holds === "strings" ? { ...column, typed: [], text: [form] } : column;
}

function scanOf(path: string, isArray: boolean, columns: readonly KeyColumn[]): Scan {
  const read = [...columns.entries()].filter(([, { target }]) => target);
  const options = `columns = {${read.map(([, { name, typed }]) => `${literal(name)}: ${literal(typed[0]?.type ?? TEXT)}`)}},
    format = '${isArray ? "array" : "newline_delimited"}', records = true, auto_detect = false,
    compression = 'uncompressed', hive_partitioning = false, maximum_object_size = ${LIMITS.recordBytes}`;
  const values = columns.map(({ target, typed: [form] }, index) => {
    const cell = `c${index}`;
    return `${target ? (form?.value?.(cell) ?? cell) : `cast(null as ${TEXT})`} as ${cell}`;
  });
  const [selected, cells] = [[...values, FILE_INDEX], read.map(([index]) => `c${index}`)];
  const has = (column: KeyColumn, kind: string): boolean => formsOf(column).some(({ holds }) => holds === kind);
  return {
    ...readWith(
      path,
      (paths) => `(select ${selected} from read_json(${readPaths(paths)}, ${options}) as file(${cells}))`,
    ),
    fields: columns.map(({ name, target, typed }) => ({
      name,
      type: typed.length ? engineType(assertPresent(target).type) : TEXT,
    })),
    alreadyTyped: columns.map(({ typed }) => typed.length > 0),
    holds: columns.map((column) => ({ strings: has(column, "strings"), nested: has(column, "nested") })),
    cells: false,
    firstRow: 1,
  };
}

/** Undefined if the fast path cannot be used. `rewritten` reads every value as the text that the file has. */
export async function directScan(
  request: ScanRequest,
  isArray: boolean,
  rewritten: () => Promise<Scan>,
): Promise<Scan | undefined> {
  const { path, settings } = request;
  if (!isUtf8Name(settings.encoding) || settings.rows || separatesNumbers(request)) return undefined;
  const proved = await prove(request, isArray);
  if (!proved?.columns.some(({ target }) => target)) return undefined;
  const tally = jsonTally(request, proved);
  const withFallback = (columns: KeyColumn[], scan: () => Promise<Scan>): Scan => ({
    ...scanOf(path, isArray, columns),
    tally: () => tally,
    asText: rewritten,
    fallback: { isMisread: async () => false, scan },
  });
  // The engine still refuses a string with a day that the month lacks, or with a number that is too large.
  return withFallback(proved.columns, async () => withFallback(proved.columns.map(asStrings), rewritten));
}
