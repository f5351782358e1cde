// Infers the settings and types that fit every row of a file.

import { assertPresent, DataRaftError } from "../../base/errors.js";
import { list } from "../../base/words.js";
import { convert } from "../../compile/convert.js";
import { Layers } from "../../compile/layers.js";
import { unpivot } from "../../compile/unpivot.js";
import { formatOf, formatOfInput, isDelimited, isUtf8Name } from "../../spec/file-format.js";
import type { FileInputSpec } from "../../spec/schema/input.js";
import type { LocatedFile } from "../../storage/local/locate.js";
import type { ColumnType } from "../../types/column-type.js";
import { columnTypeFor, TEXT } from "../../types/engine-types.js";
import { almostTypedColumns } from "./almost-typed.js";
import { type ColumnName, columnNames, productId } from "./names.js";
import { chooseNumbers } from "./numbers.js";
import { type InferContext, readAsText, type TextTable } from "./read-text.js";
import { chooseTimes } from "./times.js";
import { type Choice, type ColumnId, isNullMarker, STRING, Values } from "./values.js";

interface ColumnFacts extends ColumnId, ColumnName {
  /** Its engine type as read from the file. */
  from: string;
  filled: number;
  /** The null markers, such as NA, that appear in it. */
  marks: string[];
}

export interface InferredColumn extends ColumnFacts, Choice {
  nullable: boolean;
  /** The markers that are read as null in this column. */
  nulls: string[];
}

export interface Inference extends Omit<TextTable, "headers"> {
  rows: number;
  columns: InferredColumn[];
  /** Markers that are null in one column and text in another, so they cannot go in the input's `nulls`. */
  sharedMarkers: string[];
  key?: string;
}

async function settingsFor({ path }: LocatedFile, encoding: string | undefined): Promise<FileInputSpec> {
  if (!isUtf8Name(encoding) && !(await import("iconv-lite")).default.encodingExists(encoding ?? ""))
    throw new DataRaftError(
      "usage",
      `Unknown encoding ${encoding}.`,
      "Give --encoding a name such as windows-1252, macintosh or utf-16le.",
    );
  if (/\.(xls|ods|numbers)$/i.test(path))
    throw new DataRaftError("usage", `Cannot read a workbook such as ${path}.`, "Save it as .xlsx or .csv.");
  const format = formatOf(path);
  const isText = format !== "parquet" && format !== "xlsx";
  return { file: path, ...(format ? {} : { format: "csv" }), ...(encoding && isText ? { encoding } : {}) };
}

async function factsOf(
  { engine }: InferContext,
  { sql, headers, settings }: TextTable,
): Promise<[rows: number, ColumnFacts[]]> {
  const fields = await engine.describe(sql);
  const [[rows, ...filled] = []] = await engine.select(
    `select count(*), ${fields.map(({ name }) => `count(${name})`).join(", ")} from (${sql})`,
  );
  const texts = fields.flatMap(({ name, type }, index): [number, string][] => (type === TEXT ? [[index, name]] : []));
  const marks = new Map(
    texts.length
      ? await engine.select<[number, string[]]>(
          `select col, list_sort(list(distinct cell)) from ${unpivot(sql, texts)} where ${isNullMarker("cell")} group by col`,
        )
      : [],
  );
  const facts = columnNames(headers).map(({ name, header }, index) => ({
    name,
    header: settings.header === false ? undefined : header,
    index,
    from: assertPresent(fields[index]).type,
    filled: Number(filled[index]),
    marks: marks.get(index) ?? [],
  }));
  // The loader drops a column that has neither a name nor a value.
  const isKept = ({ index, filled }: ColumnFacts): boolean =>
    Boolean(filled || headers[index]?.trim() || settings.header === false);
  return [Number(rows), facts.filter(isKept)];
}

async function chooseBooleans(values: Values): Promise<[number, Choice][]> {
  // The conversion also accepts yes, y and 1, but those are just as often codes or counts.
  const found = await values.engine.select<[number]>(
    `select col from ${values.all} group by col having bool_and(strlen(text) in (4, 5) and lower(text) in ('true', 'false'))`,
  );
  const type: ColumnType = { kind: "boolean" };
  return (await values.passing(found.map(([index]) => ({ index, type, style: {} })))).map(({ index }) => [
    index,
    { type },
  ]);
}

/** Chooses the type of a column that already has a type in the file. */
async function chooseNativeType(
  { engine, timezone }: InferContext,
  sql: string,
  { index, from }: ColumnFacts,
): Promise<Choice> {
  const [type, layers] = [columnTypeFor(from), new Layers()];
  const { rejected } = convert(`c${index}`, from, type, { zone: timezone }, layers.chain());
  const [unfit] = rejected
    ? await engine.select(`select 1 from ${layers.over(`(${sql})`)} where ${rejected} is not null limit 1`)
    : [];
  return unfit
    ? { type: STRING, note: `Left as a string: some of its values are not a valid ${type.kind}.` }
    : { type };
}

async function chooseTypes(
  context: InferContext,
  { sql, settings }: TextTable,
  facts: ColumnFacts[],
  rows: number,
): Promise<Map<number, Choice>> {
  const { engine, timezone } = context;
  const format = formatOfInput(settings);
  const nativeTypes = new Map<number, Choice>();
  for (const column of facts)
    if (column.from !== TEXT) nativeTypes.set(column.index, await chooseNativeType(context, sql, column));
  // A Parquet string column stays a string.
  const texts = facts.filter(({ from, filled }) => from === TEXT && filled && format !== "parquet");
  if (!texts.length) return nativeTypes;
  const values = await Values.of(
    engine,
    sql,
    texts.map(({ index }) => index),
    rows,
    timezone,
  );
  const times = await chooseTimes(values, texts, timezone);
  const numbers = await chooseNumbers(
    values,
    texts.filter(({ index }) => !times.has(index)),
    !isDelimited(format),
  );
  const chosen = new Map([...nativeTypes, ...times, ...numbers, ...(await chooseBooleans(values))]);
  const untyped = texts.filter(({ index }) => !chosen.has(index));
  return new Map([...chosen, ...(await almostTypedColumns(values, untyped))]);
}

/** Shared markers need a recipe, whose output loses the input's formats. A column that needs both stays a string. */
function resolveSharedMarkers(given: (ColumnFacts & Choice)[]): {
  columns: (ColumnFacts & Choice)[];
  sharedMarkers: string[];
} {
  const marksIn = (isText: boolean): string[] =>
    given.flatMap(({ type, marks }) => ((type.kind === "string") === isText ? marks : []));
  const sharedMarkers = [...new Set(marksIn(false))].filter((mark) => marksIn(true).includes(mark));
  const conflicted = given.find(
    ({ style, marks }) => Object.keys(style ?? {}).length && marks.some((mark) => sharedMarkers.includes(mark)),
  );
  if (!conflicted) return { columns: given, sharedMarkers };
  const settings = Object.entries(conflicted.style ?? {}).map(
    ([name, value]) => `${name === "format" ? `${conflicted.type.kind}_format` : name}: "${value}"`,
  );
  const reason = `Left as a string: nulls: ${JSON.stringify(conflicted.marks)} would also apply to text columns.`;
  const note = `${reason} If that is right, set it, with ${list(settings)} and the type ${conflicted.type.kind}.`;
  return resolveSharedMarkers(
    given.map((column) => (column === conflicted ? { ...conflicted, type: STRING, style: undefined, note } : column)),
  );
}

/** A later column such as customer_id is probably a foreign key that is unique only by chance, so it is not chosen. */
async function findKey(
  { engine }: InferContext,
  id: string,
  { sql, rows, columns }: Inference,
): Promise<string | undefined> {
  const own = ["id", `${id}_id`, `${id.replace(/ies$/, "y").replace(/s$/, "")}_id`];
  const column =
    columns.find(({ name }) => own.includes(name)) ??
    columns.slice(0, 1).find(({ name }) => /(_id|_key|uuid)$/.test(name));
  if (!column || rows < 2 || column.nullable || column.marks.length || Object.keys(column.style ?? {}).length)
    return undefined;
  if (column.type.kind !== "integer" && column.type.kind !== "string") return undefined;
  const value = column.type.kind === "integer" ? `cast(c${column.index} as bigint)` : `c${column.index}`;
  return (await engine.isDistinct(`select ${value} as id from (${sql})`, ["id"], rows)) ? column.name : undefined;
}

export async function infer(
  file: LocatedFile,
  encoding: string | undefined,
  context: InferContext,
): Promise<Inference> {
  const table = await readAsText(file, await settingsFor(file, encoding), context);
  const [rows, facts] = await factsOf(context, table);
  const choices = await chooseTypes(context, table, facts, rows);
  const settled = resolveSharedMarkers(
    facts.map((column) => {
      const { type = STRING, style, note } = choices.get(column.index) ?? {};
      return { ...column, type, style, note };
    }),
  );
  const columns = settled.columns.map((column) => {
    const nulls = column.type.kind === "string" ? [] : column.marks;
    return { ...column, nulls, nullable: column.filled < rows || nulls.length > 0 };
  });
  const inference = { ...table, rows, columns, sharedMarkers: settled.sharedMarkers };
  return { ...inference, key: await findKey(context, productId(file.path), inference) };
}
