// Moves rows between the embedded engine and the cluster, as exact text.
import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { assertPresent, DataRaftError } from "../../base/errors.js";
import { LIMITS, mebibytes } from "../../base/limits.js";
import { identifier, literal } from "../../base/quote.js";
import { number } from "../../base/words.js";
import { DUCKDB } from "../../compile/dialect.js";
import { type Flow, flowOf, freshNames, from, ORIGIN, orderClause, type StoredFlow } from "../../compile/flow.js";
import { textOf } from "../../compile/render.js";
import { copyTable } from "../../formats/csv/copy.js";
import type { Scratch } from "../../storage/local/scratch.js";
import { columnTypeFor, engineType, isNestedType, TEXT } from "../../types/engine-types.js";
import type { RowSource } from "../backend.js";
import type { Cell, LocalEngine } from "../engine.js";
import { fieldsOf, overTable } from "../materialise.js";
import type { TrinoEngine } from "./engine.js";

/** Trino accepts up to a million characters in one statement. */
const BATCH_CHARACTERS = 800_000;
/** A table this small is quicker to repeat in each statement than to store. */
const INLINE_CHARACTERS = 16_000;

async function* linesOf(pages: AsyncIterable<Cell[][]>): AsyncGenerator<string> {
  // CSV quotes a text in the same way as SQL quotes a name.
  const cell = (value: Cell): string => (value === null ? "" : identifier(String(value)));
  for await (const rows of pages) yield rows.map((row) => `${row.map(cell).join(",")}\n`).join("");
}

/** `order` is an `order by` clause over `data`. */
export async function download(
  engine: TrinoEngine,
  scratch: Scratch,
  flow: Flow,
  order = orderClause(flow),
): Promise<Flow> {
  const fields = await fieldsOf(engine, flow);
  const texts = fields.map(({ name, type }) => flow.dialect.textOf(`data.${identifier(name)}`, type));
  const path = scratch.file("csv");
  await pipeline(
    linesOf(engine.pages(`select ${texts.join(", ")} from ${from(flow)}${order}`)),
    createWriteStream(path),
  );
  const values = flow.columns.map(
    ({ name }, index) => `${DUCKDB.fromText(`c${index}`, assertPresent(fields[index]).type)} as ${identifier(name)}`,
  );
  return flowOf(`select ${values.join(", ")} from ${copyTable(path, fields.length)}`, flow.columns);
}

/** A type that the cluster has too, and that holds this one's values. */
function sharedType(type: string): string {
  if (/^(FLOAT|TIMESTAMP)$/.test(type)) return type;
  return /^TIMESTAMP(TZ)?_/.test(type) || isNestedType(type) ? TEXT : engineType(columnTypeFor(type));
}

function tooLarge(name: string): DataRaftError {
  const limits = `${number(LIMITS.uploadRows)} rows and ${mebibytes(LIMITS.uploadBytes)}`;
  const message = `${name} is too large to send to Trino with each run: the limits are ${limits}.`;
  return new DataRaftError("unavailable", message, "Load it into a table of the cluster, and make that a trino input.");
}

/** Each batch is a JSON array of rows, which Trino plans much faster than a list of values. */
function batchesOf(rows: readonly unknown[], name: string): string[] {
  const batches: string[][] = [[]];
  let size = 0;
  for (const row of rows) {
    const text = JSON.stringify(row).replaceAll("'", "\\u0027");
    if (text.length > BATCH_CHARACTERS) throw tooLarge(`A row of ${name}`);
    size += text.length + 1;
    if (size > BATCH_CHARACTERS) [size] = [text.length, batches.push([])];
    batches.at(-1)?.push(text);
  }
  return batches.map((batch) => `[${batch.join(",")}]`);
}

/** Sends an input's rows, with their origins and the texts that failed their types. */
export async function upload(
  engine: LocalEngine,
  remote: TrinoEngine,
  flow: StoredFlow,
  { product, input, origins }: RowSource,
): Promise<StoredFlow> {
  const name = input === product.source ? `The source of ${product.id}` : `The input ${input.name}`;
  if (flow.rows > LIMITS.uploadRows) throw tooLarge(name);
  const located = await origins.withDriftAdded(engine, flow);
  const types = new Map((await engine.describe(located)).map((field) => [field.name, field.type]));
  const kept = flow.hidden.filter((column) => column === ORIGIN || flow.order.some((term) => term.column === column));
  const slots = freshNames(flow, flow.columns.length);
  const rejected = flow.columns.flatMap(({ rejected }, index) =>
    rejected ? { name: assertPresent(slots[index]), type: TEXT, text: rejected.text } : [],
  );
  const columns = [...flow.columns.map((column) => column.name), ...kept].map((column) => {
    const type = assertPresent(types.get(column));
    return { name: column, type: sharedType(type), text: textOf(identifier(column), type) };
  });
  const all = [...columns, ...rejected];
  const texts = `select ${all.map(({ text }, index) => `${text} as t${index}`).join(", ")} from (${located}) as data`;
  const [[bytes] = []] = await engine.select(`select sum(strlen(concat(*columns(*)))) from (${texts})`);
  if (Number(bytes) > LIMITS.uploadBytes) throw tooLarge(name);

  const values = all.map(
    (column, index) => `${remote.dialect.fromText(`cells[${index + 1}]`, column.type)} as ${identifier(column.name)}`,
  );
  const [first = "", ...more] = batchesOf(await engine.select(texts), name).map(
    (json) =>
      `select ${values.join(", ")} from unnest(cast(json_parse(${literal(json)}) as array(array(varchar)))) as sent(cells)`,
  );
  const isSmall = !more.length && first.length < INLINE_CHARACTERS;
  const table = isSmall ? { name: `(${first})`, rows: flow.rows } : await remote.materialise(first, {}, more);
  if (table.rows !== flow.rows) throw new Error(`${flow.rows} rows were sent, but ${table.rows} arrived`);
  const uploaded: Flow = {
    ...flow,
    dialect: remote.dialect,
    sorted: false,
    hidden: [...kept, ...rejected.map((slot) => slot.name)],
    columns: flow.columns.map((column, index) => ({
      ...column,
      rejected: column.rejected && { ...column.rejected, text: assertPresent(slots[index]) },
    })),
  };
  return overTable(uploaded, table);
}
