// Infers the settings and types that fit every row of a file.

import { assertPresent } from "../../base/errors.js";
import { list } from "../../base/words.js";
import { convert } from "../../compile/convert.js";
import { Layers } from "../../compile/layers.js";
import { unpivot } from "../../compile/unpivot.js";
import type { ColumnType } from "../../types/column-type.js";
import { columnTypeFor, TEXT } from "../../types/engine-types.js";
import { almostTypedColumns } from "./almost-typed.js";
import { type ColumnName, columnNames } from "./names.js";
import { chooseNumbers } from "./numbers.js";
import { findPersonalData } from "./personal-data.js";
import type { InferContext, TextTable } from "./read-text.js";
import { chooseTimes } from "./times.js";
import { type Choice, type ColumnId, isNullMarker, STRING, Values } from "./values.js";

interface ColumnFacts extends ColumnId, ColumnName {
  /** Its engine type as read from the file. */
  from: string;
  filled: number;
  /** The null markers, such as NA, that appear in it. */
  marks: string[];
  /** The personal data that it seems to hold. Its values must not be shown. */
  personal?: string;
}

export interface InferredColumn extends ColumnFacts, Choice {
  nullable: boolean;
  /** The markers that are read as null in this column. */
  nulls: string[];
}

export interface Inference extends TextTable {
  rows: number;
  columns: InferredColumn[];
  /** Markers that are null in one column and text in another, so they cannot go in the input's `nulls`. */
  sharedMarkers: string[];
  key?: string[];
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
  const personal = await findPersonalData(engine, sql, facts);
  return [Number(rows), facts.filter(isKept).map((column) => ({ ...column, personal: personal.get(column.index) }))];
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

async function chooseTextTypes(
  { engine, timezone }: InferContext,
  { sql, format }: TextTable,
  texts: ColumnFacts[],
  rows: number,
): Promise<Map<number, Choice>> {
  if (!texts.length) return new Map();
  const values = await Values.of(
    engine,
    sql,
    texts.map(({ index }) => index),
    rows,
    timezone,
  );
  const times = await chooseTimes(values, texts, timezone, format === "xlsx");
  const numbers = await chooseNumbers(
    values,
    texts.filter(({ index }) => !times.has(index)),
    format !== "csv" && format !== "tsv",
  );
  const chosen = new Map([...times, ...numbers, ...(await chooseBooleans(values))]);
  const untyped = texts.filter(({ index, personal }) => !chosen.has(index) && !personal);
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

/** `mayRetype` tells which text columns may get another type. A Parquet string column stays a string. */
export async function infer(
  table: TextTable,
  context: InferContext,
  mayRetype: (header: string) => boolean = () => table.format !== "parquet",
): Promise<Inference> {
  const [rows, facts] = await factsOf(context, table);
  const texts = facts.filter(
    ({ from, filled, index }) => from === TEXT && filled && mayRetype(table.headers[index] ?? ""),
  );
  const choices = await chooseTextTypes(context, table, texts, rows);
  for (const column of facts)
    if (column.from !== TEXT) choices.set(column.index, await chooseNativeType(context, table.sql, column));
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
  return { ...table, rows, columns, sharedMarkers: settled.sharedMarkers };
}
