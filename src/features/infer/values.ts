// The distinct values of a file's columns, and the types that the engine can convert them to.
import { literal } from "../../base/quote.js";
import { convert } from "../../compile/convert.js";
import { NULL_MARKERS } from "../../compile/hints.js";
import { Layers } from "../../compile/layers.js";
import type { TextStyle } from "../../compile/text-style.js";
import { unpivot } from "../../compile/unpivot.js";
import type { Engine } from "../../engines/engine.js";
import type { ColumnType } from "../../types/column-type.js";
import { TEXT } from "../../types/engine-types.js";

/** A column, by its position in the file. */
export interface ColumnId {
  index: number;
  name: string;
}

/** One way to read a column. */
export interface Candidate {
  index: number;
  type: ColumnType;
  style: Pick<TextStyle, "decimal" | "thousands" | "currency" | "percent" | "format">;
}

/** The type chosen for a column. */
export interface Choice {
  type: ColumnType;
  /** The settings that are needed to read its values. */
  style?: Candidate["style"];
  note?: string;
}

export const STRING: ColumnType = { kind: "string" };

/** A sample of this size rules out most candidates. Only the rest are tested on all values. */
const SAMPLE_ROWS = 200;

export function isNullMarker(text: string): string {
  return `${text} in (${NULL_MARKERS.map(literal).join(", ")})`;
}

function distinctTexts(sql: string, indexes: readonly number[]): string {
  const cells = unpivot(
    sql,
    indexes.map((index) => [index, `c${index}`]),
  );
  return `select distinct col, cell as text from ${cells} where not ${isNullMarker("cell")}`;
}

/** Its tables have the columns `col` and `text`. They leave out nulls and null markers such as NA. */
export class Values {
  private constructor(
    readonly engine: Engine,
    private readonly zone: string,
    readonly sample: string,
    readonly all: string,
  ) {}

  /** `indexes` lists at least one column of `sql`. A column whose sample contains words is not read any further. */
  static async of(
    engine: Engine,
    sql: string,
    indexes: readonly number[],
    rows: number,
    zone: string,
  ): Promise<Values> {
    const sample = await engine.materialise(distinctTexts(`from (${sql}) limit ${SAMPLE_ROWS}`, indexes));
    if (rows <= SAMPLE_ROWS) return new Values(engine, zone, sample.name, sample.name);
    const isWord = `not regexp_matches(text, '(?i)^(\\PL*(\\pL{1,3}[\\p{Sc}\\p{Zs}]\\PL*)?\\p{Nd}|([a-z]{3,9}[.,]* ){1,2}\\d|true$|false$)')`;
    const words = (await engine.select(`select distinct col from ${sample.name} where ${isWord}`)).flat();
    const open = indexes.filter((index) => !words.includes(index));
    const kept = `select col, text from ${sample.name} where col in (${[-1, ...words].join(", ")})`;
    const all = await engine.materialise(open.length ? `${kept} union all ${distinctTexts(sql, open)}` : kept);
    return new Values(engine, zone, sample.name, all.name);
  }

  /** Maps each column to a digest of its converted values, or to null if a value does not fit. */
  async #digests(table: string, { type, style }: Candidate, indexes: number[]): Promise<Map<number, string | null>> {
    if (!indexes.length) return new Map();
    const layers = new Layers();
    const { value } = convert("text", TEXT, type, { ...style, anySpelling: true, zone: this.zone }, layers.chain());
    const from = layers.over(`(from ${table} where col in (${indexes.join(", ")}))`);
    const digest = `case when count(${value}) = count(*) then bit_xor(hash(text, ${value})) end`;
    return new Map(
      await this.engine.select<[number, string | null]>(`select col, ${digest} from ${from} group by col`),
    );
  }

  /** Returns the candidates that fit every value, in order. Two with the same digest give the same values. */
  async passing<T extends Candidate>(trials: readonly T[]): Promise<(T & { digest: string })[]> {
    const groups = new Map<string, T[]>();
    for (const trial of trials) {
      const key = JSON.stringify([trial.type, trial.style]);
      groups.set(key, [...(groups.get(key) ?? []), trial]);
    }
    const digests = new Map<T, string | null | undefined>();
    for (const [first, ...rest] of groups.values()) {
      if (!first) continue;
      const indexes = [first, ...rest].map(({ index }) => index);
      const early = await this.#digests(this.sample, first, indexes);
      const left = indexes.filter((index) => early.get(index) !== null);
      const found = this.all === this.sample ? early : await this.#digests(this.all, first, left);
      for (const trial of [first, ...rest]) digests.set(trial, found.get(trial.index));
    }
    return trials.flatMap((trial) => {
      const digest = digests.get(trial);
      return digest ? [{ ...trial, digest }] : [];
    });
  }
}
