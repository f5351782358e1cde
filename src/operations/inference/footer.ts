// Finds totals and notes below the data. Leaving out a true row is the worse mistake, so each needs evidence.
import { count } from "../../base/words.js";
import { convert } from "../../compile/convert.js";
import { TEXT } from "../../compile/engine-types.js";
import { namesOf, ORIGIN, type Stored } from "../../compile/flow.js";
import { TOTALS_LABEL } from "../../compile/hints.js";
import { Layers } from "../../compile/layers.js";
import type { Engine } from "../../engine/engine.js";
import type { Origins } from "../../engine/origins.js";
import { type Cells, columnLook, lookOf } from "./looks.js";
import { NUMBER_STYLES } from "./numbers.js";

export interface Footer {
  /** For skip_footer. */
  rows: number;
  /** Of its first row. */
  origin?: string;
  notes: string[];
}

interface Line {
  origin: string;
  /** As a spreadsheet numbers it. */
  row: number;
  /** A row that does not fit the header has its whole text in the first. */
  cells: Cells;
  isRagged: boolean;
}

const LINES_SEEN = 40;
const MOST_SUMS_TRIED = 3;
const NOTE =
  /^(\W*(sources?|notes?|quelle|hinweis|stand|remarque)\s*:|(generated|exported|printed|erstellt|end of)\s|[*#©]+\s*\p{L}+\s|\(?\d+ (rows?|records?)\b)/iu;

async function lastLines(engine: Engine, origins: Origins, flow: Stored, ragged?: string): Promise<Line[]> {
  const names = namesOf(flow);
  const last = (query: string): string => `(from (${query}) order by ${ORIGIN} desc limit ${LINES_SEEN})`;
  const lines = `select ${ORIGIN}, line as c0, true as ragged from ${last(ragged ?? `select 0 as ${ORIGIN}, '' as line limit 0`)}`;
  const ending = `from ${last(flow.sql)} union all by name ${lines}`;
  const { row, from } = await origins.locate(engine, ending, ending);
  // A row that the reader has read and yet faults is in both.
  const cells = names.map((name) => `any_value(cast(data.${name} as ${TEXT}))`);
  const found = await engine.select<[string, string, boolean | null, ...Cells]>(
    `select data.${ORIGIN}, ${row}, bool_or(ragged), ${cells.join(", ")} from ${from} group by 1, 2 order by 1`,
  );
  return found.map(([origin, at, isRagged, ...cells]) => ({ origin, row: Number(at), cells, isRagged: !!isRagged }));
}

/** Whether one of the line's numbers is the sum of the several above it, however the file writes numbers. */
async function addsUp(engine: Engine, flow: Stored, { origin, cells }: Line): Promise<boolean> {
  const numeric = cells.flatMap((cell, index) => (lookOf(cell) === "number" ? [index] : []));
  for (const index of numeric.slice(-MOST_SUMS_TRIED)) {
    const layers = new Layers();
    const styles = NUMBER_STYLES.filter(({ thousands }) => thousands);
    const tests = styles.map((style) => {
      const type = { kind: "decimal", precision: 18, scale: 4 } as const;
      const { value } = convert("text", TEXT, type, { ...style, zone: "UTC" }, layers.chain());
      const sum = (isLine: string): string => `sum(${value} * times) filter (${isLine})`;
      return `(${sum("is_line")} = ${sum("not is_line")} and ${sum("is_line")} <> 0 and sum(times) > 2)`;
    });
    const texts = `(select cast(c${index} as ${TEXT}) as text, ${ORIGIN} = ${origin} as is_line, cast(count(*) as decimal(19,0)) as times
      from (${flow.sql}) where ${ORIGIN} <= ${origin} and c${index} is not null group by all)`;
    const [[isSum] = []] = await engine.select(`select ${tests.join(" or ")} from ${layers.over(texts)}`);
    if (isSum) return true;
  }
  return false;
}

/** `doubtful`: it is labelled as a total, and nothing else says that it is one. */
async function judge(
  engine: Engine,
  flow: Stored,
  line: Line,
  before: Line[],
): Promise<"footer" | "doubtful" | "data"> {
  const { cells, isRagged } = line;
  const position = cells.findIndex(Boolean);
  const label = cells[position]?.replace(/^"/, "") ?? "";
  const isFull = (other: Line): boolean => !other.isRagged && other.cells.filter(Boolean).length > 1;
  const data = before.filter((other) => cells.length === 1 || isFull(other)).map((other) => other.cells);
  const body = data.filter((row) => !TOTALS_LABEL.test(row.find(Boolean) ?? ""));
  if (!body.length) return "data";
  const isOutOfPlace = lookOf(label) === "text" && /number|date/.test(columnLook(body, position) ?? "");
  if (TOTALS_LABEL.test(label)) {
    if (isRagged) return "footer";
    // Among subtotals, or where Total is a category, the last one is no more a footer than the others.
    if (data.some((row) => row[position] === cells[position])) return "doubtful";
    return isOutOfPlace || (await addsUp(engine, flow, line)) ? "footer" : "doubtful";
  }
  if (cells.length === 1) return NOTE.test(label) && isOutOfPlace ? "footer" : "data";
  if (position === 0 && !isFull(line)) {
    // A ragged row may be one of data that was cut short, so it must read as prose from its start.
    const isProse = /^[^,;\t|]*\p{L}[^,;\t|]* [^,;\t|]/u.test(label);
    const followsGap = line.row > (before.findLast(isFull)?.row ?? 0) + before.length - before.findLastIndex(isFull);
    const isAlone = !isRagged || !/[;\t|]|,\S/.test(label);
    return NOTE.test(label) || (isProse && isAlone && (isOutOfPlace || followsGap)) ? "footer" : "data";
  }
  const isBare = cells.every((cell) => !cell || lookOf(cell) === "number");
  return position > 0 && isBare && body.every((row) => row[0]) && (await addsUp(engine, flow, line))
    ? "footer"
    : "data";
}

function quote({ cells }: Line): string {
  const text = cells.filter(Boolean).join(" ").replace(/\s+/g, " ");
  return `"${text.length > 40 ? `${text.slice(0, 39)}…` : text}"`;
}

/** `ragged` is a query for the origin and the `line` of each row that does not fit the header. */
export async function findFooter(engine: Engine, origins: Origins, flow: Stored, ragged?: string): Promise<Footer> {
  const lines = await lastLines(engine, origins, flow, ragged);
  const lastRow = lines.at(-1)?.row ?? 0;
  const notes: string[] = [];
  let first: Line | undefined;
  for (let line = lines.pop(); line; line = lines.pop()) {
    const verdict = await judge(engine, flow, line, lines);
    if (verdict === "doubtful")
      notes.push(
        `Row ${line.row}, ${quote(line)}, is kept. If it is a total, set skip_footer: ${lastRow - line.row + 1}.`,
      );
    if (verdict !== "footer") break;
    first = line;
  }
  if (!first) return { rows: 0, notes };
  const rows = lastRow - first.row + 1;
  const note = `skip_footer leaves out ${count(rows, "row")} of totals or notes, from row ${first.row}: ${quote(first)}. Later files must end in as many.`;
  return { rows, origin: first.origin, notes: [note, ...notes] };
}
