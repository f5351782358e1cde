// Runs many values through one conversion, and compares the outcome with a reference.
import fc from "fast-check";
import { expect, onTestFinished } from "vitest";
import { literal } from "../../src/base/quote.js";
import { convert } from "../../src/compile/convert.js";
import { Layers } from "../../src/compile/layers.js";
import { textOf } from "../../src/compile/render.js";
import { DuckDbEngine } from "../../src/engines/duckdb/engine.js";
import { parseType } from "../../src/types/column-type.js";
import { engineType } from "../../src/types/engine-types.js";

export const REJECTED = "rejected";

export function sample(arbitrary, numRuns) {
  return fc.sample(arbitrary, { seed: 20261002, numRuns });
}

export function joined(...parts) {
  const arbitraries = parts.map((part) => (Array.isArray(part) ? fc.constantFrom(...part) : part));
  return fc.tuple(...arbitraries).map((texts) => texts.join(""));
}

/** Those texts, and near misses: each with one character put in, left out or replaced. */
export function withNearMisses(texts, characters) {
  const edit = fc.tuple(texts, fc.nat(), fc.constantFrom("", ...characters), fc.nat(1));
  const missed = edit.map(([text, at, put, cut]) => {
    const index = at % (text.length + 1);
    return text.slice(0, index) + put + text.slice(index + cut);
  });
  return fc.oneof(texts, missed);
}

/** Each text's value as text, or null, or REJECTED. The texts are first cast to the engine type `from`. */
export async function converted(texts, typeName, style = {}, from = "VARCHAR") {
  const engine = await DuckDbEngine.open({ timezone: "Asia/Kathmandu" });
  onTestFinished(() => engine.close());
  const [type, layers] = [parseType(typeName), new Layers()];
  const { value, rejected = "null" } = convert("source", from, type, { zone: "UTC", ...style }, layers.chain());
  const source = `(select cast(unnest(from_json(${literal(JSON.stringify(texts))}, '["varchar"]')) as ${from}) as source)`;
  const rows = await engine.select(
    `select ${textOf(value, engineType(type))}, ${rejected} from ${layers.over(source)}`,
  );
  expect(rows.filter(([result, text]) => result !== null && text !== null)).toEqual([]);
  return rows.map(([result, text]) => (text === null ? result : REJECTED));
}

/** Cells are also read behind a space, which no quick path takes: both paths must agree with the reference. */
export async function expectAsReference(texts, typeName, style, reference, normalise = (value) => value) {
  const cells = [...texts, ...texts.map((text) => ` ${text}`)];
  const results = await converted(cells, typeName, { cells: true, ...style });
  const wrong = cells.flatMap((cell, index) => {
    const text = cell.replace(/^[\t \u00a0\u202f]+|[\t \u00a0\u202f]+$/g, "");
    const expected = text === "" || style.nulls?.includes(text) ? null : reference(text);
    const result = results[index];
    const actual = result === null || result === REJECTED ? result : normalise(result);
    return actual === expected ? [] : [{ cell, expected, actual }];
  });
  expect(wrong.slice(0, 6)).toEqual([]);
  // A generator that gave only one kind of outcome would prove little.
  expect(results).toContain(REJECTED);
  expect(new Set(results).size).toBeGreaterThan(2);
}
