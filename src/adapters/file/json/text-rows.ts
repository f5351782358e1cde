// Writes a file's objects again with every value as a string, which the engine reads exactly and in parallel.
import { appendFileSync } from "node:fs";
import { LIMITS } from "../../../base/limits.js";
import { literal, readPath } from "../../../base/quote.js";
import { number } from "../../../base/words.js";
import { TEXT } from "../../../compile/engine-types.js";
import { decimalMark } from "../../../compile/read-number.js";
import { usesOf } from "../columns.js";
import { CsvFile, cellNames } from "../rewrite.js";
import { type Scan, type ScanRequest, Unreadable } from "../scan.js";
import type { ObjectSink } from "./objects.js";
import type { Members } from "./syntax.js";

/** The engine's own limit, which sizes its buffers; it is raised only for a file that needs it. */
const USUAL_OBJECT_BYTES = 16 * 1024 * 1024;

interface Column {
  name: string;
  index: number;
  /** As the last row that had it wrote it, with its quotes. */
  key: string;
  lastRow: number;
  /** How its member starts in the new file. */
  opening: string;
}

export class TextRows implements ObjectSink {
  rows = 0;
  /** The first row has a list of objects in it, as a document that wraps its rows has. */
  firstHoldsRows = false;
  readonly #columns = new Map<string, Column>();
  /** By position in the last row: most rows have the keys of the one before. */
  readonly #recent: Column[] = [];
  readonly #path: string;
  readonly #drifts: CsvFile;
  /** `decimal` is about strings. Under a comma, JSON's own fractions travel apart, as n0, n1, ... */
  readonly #hasComma: boolean;
  #drift = 0;
  #pending = "";
  #longest = 0;

  constructor(private readonly request: ScanRequest) {
    this.#path = request.scratchFile("jsonl");
    this.#drifts = new CsvFile(request.scratchFile("csv"));
    this.#hasComma = decimalMark(request.settings) === ",";
  }

  #columnOf(key: string, row: number): Column {
    const name: string = key.includes("\\") ? JSON.parse(key) : key.slice(1, -1);
    let column = this.#columns.get(name);
    if (!column) {
      const index = this.#columns.size;
      if (index === LIMITS.columns) {
        const message = `has more than ${number(LIMITS.columns)} different keys, which is the limit`;
        throw new Unreadable(message, "Ask the producer for rows whose keys are column names, not values.", row);
      }
      column = { name, index, key, lastRow: 0, opening: `"c${index}":` };
      this.#columns.set(name, column);
    }
    return column;
  }

  add({ keys, values }: Members, row: number): void {
    let line = "";
    for (let position = 0; position < keys.length; position++) {
      const key = keys[position] ?? "";
      const value = values[position] ?? "";
      let column = this.#recent[position];
      if (column?.key !== key) column = this.#recent[position] = this.#columnOf(key, row);
      if (column.lastRow === row)
        throw new Unreadable("has the same key twice in one object", "Remove or rename one of them.", row);
      column.lastRow = row;
      const first = value[0];
      if (first === "n") continue;
      if (line) line += ",";
      if (first === '"') line += column.opening + value;
      else if (first === "{" || first === "[") line += column.opening + JSON.stringify(value);
      else if (this.#hasComma && value.includes(".")) line += `"n${column.index}":"${value}"`;
      else line += `${column.opening}"${value}"`;
    }
    this.#pending += `{${line}}\n`;
    this.#longest = Math.max(this.#longest, line.length);
    if (++this.rows === 1) this.firstHoldsRows = values.some((value) => /^\[\s*[{\]]/.test(value));
    if (row - this.rows > this.#drift) {
      this.#drift = row - this.rows;
      this.#drifts.add([String(this.rows), String(this.#drift)]);
    }
  }

  flush(): void {
    appendFileSync(this.#path, this.#pending);
    this.#pending = "";
    if (this.#drift) this.#drifts.flush();
  }

  scan(): Scan {
    this.flush();
    const headers = [...this.#columns.keys()];
    const cells = cellNames(Math.max(headers.length, 1));
    const names = this.#hasComma ? cells.flatMap((cell, index) => [cell, `n${index}`]) : cells;
    let table = `read_json(${readPath(this.#path)}, columns = {${names.map((name) => `${name}: '${TEXT}'`).join(", ")}},
      format = 'newline_delimited', records = true, auto_detect = false, compression = 'uncompressed',
      hive_partitioning = false, maximum_object_size = ${Math.max(USUAL_OBJECT_BYTES, this.#longest * 3 + 16)})`;
    if (this.#hasComma && headers.length) {
      const marks = ["''", ...(this.request.settings.nulls ?? []).map(literal)].join(", ");
      const values = usesOf(headers, this.request).map(({ isNumeric }, index) => {
        const own = `n${index}`;
        const spelled = `case when ${own} in (${marks}) then ${own} else replace(${own}, '.', ',') end`;
        return `coalesce(c${index}, ${isNumeric ? spelled : own}) as c${index}`;
      });
      table = `(select ${values.join(", ")} from ${table})`;
    }
    const drift = async (): Promise<string | undefined> =>
      this.#drift
        ? `(select cast("at" as bigint) as "at", cast(drift as bigint) as drift from ${this.#drifts.table(["at", "drift"])})`
        : undefined;
    return { table, fields: headers.map((name) => ({ name, type: TEXT })), cells: false, firstRow: 1, drift };
  }
}
