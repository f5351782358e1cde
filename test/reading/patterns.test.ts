// A simple `pattern` is proven on a text file's bytes. That must fail the rows that the engine's own check fails.
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { literal, literalList } from "../../src/base/quote.js";
import { DuckDbEngine } from "../../src/engines/duckdb/engine.js";
import { bytesMatching } from "../../src/formats/csv/pattern-cells.js";
import { failures, nullable, Sandbox } from "../support/sandbox.js";

const ATOMS = String.raw`a B 1 - , . \. \- \d \w \s \D \b [a-z] [^a] [^\d] [a\-] [-1] [\w.] [a-] [a-z-9] [\d-a] [[:alpha:]] [] ] { (a|1) $ ^ é`;
const REPEATS = ["", "", "", "?", "*", "+", "{2}", "{1,2}", "{1,}", "{0}", "{,2}", "{01}", "+?"];
const patterns = fc
  .array(fc.tuple(fc.constantFrom(" ", ...ATOMS.split(" ")), fc.constantFrom(...REPEATS)), {
    minLength: 1,
    maxLength: 3,
  })
  .map((parts) => parts.flat().join(""));
const choices = fc.array(fc.constantFrom(...String.raw`a a1 a\. \| . a, ^a 1$ \\`.split(" "), "a ", ""), {
  minLength: 2,
  maxLength: 3,
});
const CHARACTERS = [..."aB1-,. _]{:é"];
const texts = CHARACTERS.flatMap((a) => ["", ...CHARACTERS].flatMap((b) => ["", ..."a1 "].map((c) => a + b + c)));

test("bytes that are taken as matching do match in the engine", async () => {
  const engine = await DuckDbEngine.open({ timezone: "UTC" });
  onTestFinished(() => engine.close());
  let proven = 0;
  for (const pattern of fc.sample(
    fc.oneof(
      patterns,
      choices.map((words) => words.join("|")),
    ),
    { seed: 1, numRuns: 2500 },
  )) {
    const bytes = bytesMatching(pattern, ",");
    const taken = texts.filter((text) => bytes && new RegExp(`^${bytes}$`).test(Buffer.from(text).toString("latin1")));
    if (!taken.length) continue;
    const query = `select t from unnest(${literalList(taken)}) u(t)
      where not regexp_full_match(t, ${literal(pattern)}) or t <> trim(t) or contains(t, ',')`;
    // Validation refuses a pattern that the engine cannot compile.
    const wrong = await engine.select(query).catch(() => undefined);
    expect(wrong ?? [], pattern).toEqual([]);
    if (wrong) proven++;
  }
  expect(proven).toBeGreaterThan(200);
});

const CODE = { ...nullable("string"), pattern: String.raw`CL-\d+` };
// More than is proved before the engine starts.
const clean = `n,code\n${"1,CL-12345678901234567890\n".repeat(50_000)}`;

test.each([
  ['"CL-1"', 0],
  ['""', 0],
  ["", 0],
  [" CL-1 ", 0],
  ["CL-", 1],
  ["CL-1x", 1],
  ["xCL-1", 1],
  ['"CL-1,2"', 1],
  ['"CL-1\n2"', 1],
  ["CL-١", 1],
])("a late cell %j fails %i times, alone and in a glob", async (cell, failed) => {
  const last = `2,${cell}\n`;
  for (const files of [[clean + last], [clean, `n,code\n${last}`], [`n,code\n${last}`, clean]]) {
    const project = new Sandbox().product(undefined, { n: "integer", code: CODE }, { file: "in/*.csv" });
    for (const [index, text] of files.entries()) project.write(`in/${index}.csv`, text);
    expect(failures(await project.check())).toEqual(failed ? { "pattern:code": failed } : {});
  }
});

test.each([
  [{ recipe: [{ mutate: { code: "code || 'x'" } }] }],
  [{ recipe: [{ sql: "select n, other as code, other from data" }] }],
  [{ source: { columns: { code: { header: "other" }, other: { header: "code" } } } }],
])("the pattern is checked on the values that are released: %j", async (fields) => {
  const columns = { n: "integer", code: CODE, other: "string" };
  const project = new Sandbox().product("n,code,other\n1,CL-1,x\n", columns, fields);
  expect(failures(await project.check())).toEqual({ "pattern:code": 1 });
});

test.each([
  ["a", 0],
  ['"a.b"', 0],
  [" ab", 0],
  ["a|b", 0],
  ["b", 1],
  ["axb", 1],
  ["A", 1],
])("a late cell %j fails an enum %i times", async (cell, failed) => {
  const code = { type: "string", enum: ["a", "ab", "a.b", "a|b"] };
  const project = new Sandbox().product(`n,code\n${"1234567890,ab\n".repeat(90_000)}1,${cell}\n`, {
    n: "integer",
    code,
  });
  expect(failures(await project.check())).toEqual(failed ? { "enum:code": failed } : {});
});

test("a proven pattern does not prove the column's enum", async () => {
  const columns = { n: "integer", code: { ...CODE, enum: ["CL-1"] } };
  expect(failures(await new Sandbox().product("n,code\n1,CL-2\n", columns).check())).toEqual({ "enum:code": 1 });
});

test.each([
  [["a", "é"], {}],
  [["a", "1"], { "pattern:code": 1 }],
  [["a", "a"], { unique_key: 2 }],
  [["a", "1", "1"], { "pattern:code": 2, unique_key: 2 }],
  [["a", ""], { "not_null:code": 1 }],
])("a key's pattern and its repeats are counted apart: %j", async (codes, failed) => {
  const text = `n,code\n${codes.map((code) => `1,${code}\n`).join("")}`;
  const columns = { n: "integer", code: { type: "string", pattern: String.raw`\pL` } };
  for (const key of ["code", ["n", "code"]])
    expect(failures(await new Sandbox().product(text, columns, { key }).check())).toEqual(failed);
});
