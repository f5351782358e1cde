// Parquet, and the places where the engine's reader would change a name or a value in silence.
import { readPath } from "../../base/quote.js";
import { INSTANT, TEXT } from "../../compile/engine-types.js";
import { EngineError } from "../../duckdb/engine-error.js";
import type { Engine } from "../../engine/engine.js";
import { type ColumnUse, usesOf } from "./columns.js";
import { cellNames } from "./rewrite.js";
import { type Scan, type ScanRequest, Unreadable } from "./scan.js";

/** The engine reads wider decimals as doubles. */
const WIDEST_DECIMAL = 38;

export function parquetTable(paths: readonly string[], options = ""): string {
  return `read_parquet([${paths.map(readPath).join(", ")}], hive_partitioning = false${options})`;
}

interface StoredColumn {
  /** As written: the engine renames a repeated one. */
  name: string;
  isInt96: boolean;
  isTooWide: boolean;
}

/** A column's value in SQL, and its engine type. */
type Reading = [value: string, type: string];

async function storedColumns(engine: Engine, path: string): Promise<StoredColumn[]> {
  const [, ...nodes] = await engine.select<[string, string | null, string | null, string | null]>(
    `select name, type, num_children, precision from parquet_schema(${readPath(path)}) order by column_id`,
  );
  const columns: StoredColumn[] = [];
  // The schema is a tree, listed depth first.
  let descendants = 0;
  for (const [name, type, children, precision] of nodes) {
    if (descendants) descendants--;
    else columns.push({ name, isInt96: type === "INT96", isTooWide: false });
    descendants += Number(children);
    const column = columns.at(-1);
    if (column && Number(precision) > WIDEST_DECIMAL) column.isTooWide = true;
  }
  return columns;
}

async function readingOf(
  [cell, type]: Reading,
  stored: StoredColumn,
  use: ColumnUse,
  position: number,
  holdsForSome: (condition: string) => Promise<boolean>,
): Promise<Reading> {
  if (stored.isTooWide) {
    throw new Unreadable(
      `has decimals of more than ${WIDEST_DECIMAL} digits in column ${position}, which cannot be read exactly`,
      "Ask the producer for a narrower decimal or for text, or leave the column out with extra: ignore.",
    );
  }
  // Older programs store text without saying that it is text.
  if (type === "BLOB" && use.isTyped) {
    if (!(await holdsForSome(`${cell} is not null and try(decode(${cell})) is null`))) return [`decode(${cell})`, TEXT];
    throw new Unreadable(
      `has bytes that are not UTF-8 text in column ${position}`,
      "Turn them into text in a mutate step, as with hex(x).",
    );
  }
  // Instants with nanoseconds go by their text, so that each one that would lose a digit fails its type.
  if (stored.isInt96 && type.startsWith("STRUCT(date DATE")) {
    const [day, time] = [`${cell}.date`, `${cell}.time`];
    if (await holdsForSome(`nanosecond(${time}) % 1000 <> 0`)) return [`${day} || 'T' || ${time} || 'Z'`, TEXT];
    return [`make_timestamptz(epoch_us(${day} + cast(${time} as time)))`, INSTANT];
  }
  if (type !== "TIMESTAMPTZ_NS") return [cell, type];
  const hasNanoseconds = await holdsForSome(`epoch_ns(${cell}) % 1000 <> 0`);
  return hasNanoseconds ? [`cast(${cell} as ${TEXT})`, TEXT] : [`cast(${cell} as ${INSTANT})`, INSTANT];
}

async function scanColumns(request: ScanRequest): Promise<Scan> {
  const { path, engine } = request;
  const file = parquetTable([path], ", int96_as = 'struct'");
  const described = await engine.describe(`from ${file}`);
  const columns = await storedColumns(engine, path);
  const source = `(from ${file}) as file(${cellNames(described.length).join(", ")})`;
  const holdsForSome = async (condition: string): Promise<boolean> =>
    (await engine.select(`select 1 from ${source} where ${condition} limit 1`)).length > 0;
  const uses = usesOf(
    columns.map(({ name }) => name),
    request,
  );
  const [values, fields]: [string[], Scan["fields"]] = [[], []];
  for (const [index, field] of described.entries()) {
    const [stored, use] = [columns[index], uses[index]];
    if (!stored || !use || columns.length !== described.length) throw notWhole();
    const plain: Reading = [`c${index}`, field.type];
    const [value, type] = use.isRead ? await readingOf(plain, stored, use, index + 1, holdsForSome) : plain;
    values.push(`${value} as c${index}`);
    fields.push({ name: stored.name, type });
  }
  return { table: `(select ${values.join(", ")} from ${source})`, fields, cells: false, firstRow: 1 };
}

function notWhole(): Unreadable {
  return new Unreadable("is not a whole Parquet file", "Ask the producer for it again, or set the input's format.");
}

export async function scanParquet(request: ScanRequest): Promise<Scan> {
  try {
    return await scanColumns(request);
  } catch (error) {
    if (!(error instanceof EngineError) || error.type === "Out of Memory" || /Permission denied/.test(error.raw))
      throw error;
    throw notWhole();
  }
}
