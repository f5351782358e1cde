// Suggests checks from one delivery's values. They are only comments, since the next delivery may rightly differ.
import { identifier } from "../../base/quote.js";
import { unpivot } from "../../compile/unpivot.js";
import { isNumeric } from "../../types/column-type.js";
import { TEXT } from "../../types/engine-types.js";
import type { Inference, InferredColumn } from "./infer.js";
import { mayBePersonal } from "./personal-data.js";
import type { InferContext } from "./read-text.js";
import { typedRows } from "./typed-rows.js";

export interface Suggestion {
  column: string;
  /** Settings for the contract's column. */
  settings: { enum?: string[]; min?: string; max?: string; classification?: string };
  reason: string;
}

const ENUM = { values: 12, length: 40, rowsPerValue: 3 };
/** Fewer values say little about their range. */
const RANGE_ROWS = 5;

async function suggestEnums({ engine }: InferContext, sql: string, columns: InferredColumn[]): Promise<Suggestion[]> {
  const fewIn = async (rows: string, among: InferredColumn[]): Promise<Map<number, string[]>> => {
    if (!among.length) return new Map();
    const cells = unpivot(
      rows,
      among.map(({ index }) => [index, `c${index}`]),
    );
    const counts = `select col, cell, count(*) as amount from ${cells} group by all`;
    const found = await engine.select<[number, string[]]>(
      `select col, min(cell, ${ENUM.values}) from (${counts}) group by col
      having count(*) <= ${ENUM.values} and max(length(cell)) <= ${ENUM.length} and sum(amount) >= count(*) * ${ENUM.rowsPerValue}`,
    );
    return new Map(found);
  };
  // The first rows rule out most columns cheaply.
  const likely = await fewIn(`from (${sql}) limit 10000`, columns);
  const found = await fewIn(
    sql,
    columns.filter(({ index }) => likely.has(index)),
  );
  return columns.flatMap(({ index, name }) => {
    const values = found.get(index) ?? [];
    if (values.length < 2 || values.some((value) => mayBePersonal(value) || /\p{C}/u.test(value))) return [];
    return { column: name, settings: { enum: values }, reason: "it has only these values" };
  });
}

/** The next power of ten leaves room for later values. */
function boundFor(value: number): string {
  return value ? `${value < 0 ? "-" : ""}1${"0".repeat(Math.max(0, Math.ceil(Math.log10(Math.abs(value)))))}` : "0";
}

async function suggestRanges({ engine, timezone }: InferContext, inference: Inference): Promise<Suggestion[]> {
  const { columns } = inference;
  if (!columns.length) return [];
  const ends = columns.map(({ name }) => `cast([min(${identifier(name)}), max(${identifier(name)})] as ${TEXT}[])`);
  const [ranges = []] = await engine.select<(string | null)[][]>(
    `select ${ends.join(", ")} from (${typedRows(inference, timezone).sql})`,
  );
  return columns.flatMap(({ name, type }, position) => {
    const [low, high] = ranges[position] ?? [];
    if (!low || !high || low === high || Math.max(-Number(low), Number(high)) >= 1e15) return [];
    const max = boundFor(Math.max(0, Number(high)));
    const limits =
      type.kind === "date" ? { min: `${low.slice(0, 4)}-01-01` } : { min: boundFor(Math.min(0, Number(low))), max };
    return { column: name, settings: limits, reason: `its values are from ${low} to ${high}` };
  });
}

export async function suggest(inference: Inference, context: InferContext): Promise<Suggestion[]> {
  const { columns, sql, key, headers } = inference;
  const classified = columns.flatMap(({ name, personal }) =>
    personal ? { column: name, settings: { classification: "pii" }, reason: `it may hold ${personal}` } : [],
  );
  // Without a name, nothing shows whether a column's values are personal.
  const open = columns.filter(
    ({ personal, index, name }) => !personal && headers[index]?.trim() && !key?.includes(name),
  );
  const texts = open.filter(({ type, from }) => type.kind === "string" && from === TEXT);
  const ordered = open.filter(
    ({ type, name, filled }) =>
      (isNumeric(type) || type.kind === "date") && filled >= RANGE_ROWS && !/(^|_)id$/.test(name),
  );
  const enums = await suggestEnums(context, sql, texts);
  return [...classified, ...enums, ...(await suggestRanges(context, { ...inference, columns: ordered }))];
}
