import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { LIMITS } from "../../src/base/limits.js";
import { readArray, readLines } from "../../src/formats/json/objects.js";
import { UnreadableFile } from "../../src/ingest/layout/scan.js";
import { failures, nullable, Sandbox } from "../support/sandbox.js";
import { refusal } from "./support.js";

const lines = (data, columns, options) => new Sandbox().product(data, columns, { file: "t.jsonl", ...options });
const array = (data, columns, options) => lines(data, columns, { file: "t.json", ...options });

test("numbers keep every digit, also inside nested values", async () => {
  const row = '{"a":9007199254740993,"b":0.10000000000000000001,"c":1.10,"d":{"x": [1.10, "]"]},"e":true}';
  const columns = { a: "integer", b: "decimal(30,20)", c: "string", d: "string", e: "boolean" };
  const exact = [{ a: "9007199254740993", b: "0.10000000000000000001", c: "1.10", d: '{"x": [1.10, "]"]}', e: "true" }];
  expect(await lines(row, columns).accepted()).toEqual(exact);
  expect(await array(`[${row}]`, columns).accepted()).toEqual(exact);
});

test("a failing row has its line, or its position in the array", async () => {
  const project = lines('\n{"a":1}\r\n\r\n{"a":1e400}\r\n{"a":2}\n \n{"a":0.10000000000000000001}', { a: "number" });
  expect(failures(await project.check())).toEqual({ "type:a": 2 });
  expect(await project.failingRows()).toEqual([
    ["type:a", 4],
    ["type:a", 7],
  ]);
  const items = array('[\n{"a":1},\n\n{\n"a":1.5}]', { a: "integer" });
  await items.check();
  expect(await items.failingRows()).toEqual([["type:a", 2]]);
});

test("null and an absent key are null, while strings stay as they are", async () => {
  const project = lines('{"s":""}\n{"s":null}\n{}\n{"s":" x "}\n{"s":"null"}', { s: nullable("string") });
  expect(await project.acceptedText()).toBe('s\n""\n\n\n x \nnull\n');
});

test("keys are matched like headers, however late they appear", async () => {
  const data = `${'{"Policy ID":1}\n'.repeat(30_000)}{"lateNote":"x","Policy\\u0020ID":2}`;
  const rows = await lines(data, { policy_id: "integer", late_note: nullable("string") }).accepted();
  expect(rows.at(-1)).toEqual({ policy_id: "2", late_note: "x" });
});

test("decimal and thousands apply to strings alone", async () => {
  const data = '{"a":1.234,"s":1.5}\n{"a":"1.234","s":"x"}\n{"a":"1,5","s":2}\n{"a":-9.9,"s":2}';
  const source = { thousands: ".", nulls: ["-9.9"] };
  expect(await lines(data, { a: nullable("decimal(9,3)"), s: "string" }, { source }).acceptedText()).toBe(
    "a,s\n1.234,1.5\n1234.000,x\n1.500,2\n,2\n",
  );
});

test.each([
  ["a byte order mark", '\ufeff[{"a":"é"}]', {}],
  ["JSON Lines", '{"a":"é"}\r\n\r\n', {}],
  ["another encoding", Buffer.from('[{"a":"é"}]', "latin1"), { source: { encoding: "windows-1252" } }],
  ["UTF-16", Buffer.from('\ufeff[{"a":"é"}]', "utf16le"), { source: { encoding: "utf-16le" } }],
  ["gzip", gzipSync('[{"a":"é"}]'), { file: "t.json.gz" }],
])("a .json file with %s", async (_, data, options) => {
  expect(await array(data, { a: "string" }, options).accepted()).toEqual([{ a: "é" }]);
});

test("without rows, allow_empty decides", async () => {
  expect(Object.keys(failures(await array("[ ]", { a: "integer" }).check()))).toEqual(["nonempty"]);
  expect(await array("[]", { a: "integer" }, { contract: { allow_empty: true } }).acceptedText()).toBe("a\n");
});

test("without rows, an input with a contract has that contract's columns alone", async () => {
  const project = array(
    "[]",
    { k: "integer", v: "string" },
    {
      source: { contract: { columns: { k: "integer" }, allow_empty: true } },
      recipe: [{ lookup: { from: "other", by: "k" } }],
      contract: { allow_empty: true },
    },
  );
  project.product("k,v\n1,x\n", { k: "integer", v: "string" }, { id: "other" });
  expect(await project.acceptedText()).toBe("k,v\n");
});

test("a file without rows adds nothing to a glob", async () => {
  const recipe = [{ summarise: { columns: { total: "sum(cast(a as integer))" } } }];
  const project = array(undefined, { total: "integer" }, { file: "*.json", recipe });
  expect(await project.write("1.json", "[]").write("2.json", '[{"a":2}]').accepted()).toEqual([{ total: "2" }]);
});

const manyKeys = JSON.stringify(Object.fromEntries(Array.from({ length: LIMITS.columns + 1 }, (_, n) => [`k${n}`, 1])));

test.each([
  ["a repeated key", lines, '{"a":1}\n{"a":"SECRET","\\u0061":null}', /same key twice.*row 2/],
  ["a line that is no object", lines, '{"a":1}\n\n["SECRET"]', /not a JSON object.*row 3/],
  ["a broken line", lines, '{"a":1}\n{"a":SECRET}\n{"a":1}', /not valid JSON.*row 2/],
  ["two objects on a line", lines, '{"a":1}{"a":2}', /not valid JSON.*row 1/],
  ["half a surrogate pair", lines, '{"a":"\\ud800"}', /not valid JSON/],
  ["undecodable bytes", lines, Buffer.from('{"a":1}\n{"a":"SECRET\xe9"}', "latin1"), /not UTF-8.*row 2.*encoding/],
  ["no bytes", lines, "", /no bytes/],
  ["too many keys", lines, manyKeys, /2,000 different keys/],
  ["deep nesting", lines, `{"a":${"[".repeat(5000)}${"]".repeat(5000)}}`, /nested more than/],
  ["a long line", lines, `{"a":"${"é".repeat(LIMITS.recordBytes / 2)}"}\n`, /longer than 8 MiB/],
  ["millions of escapes", lines, `{"a":"${"\\n".repeat(4_190_000)}"}`, /millions of escapes/],
  ["a long item", array, `[{"a":"${"x".repeat(LIMITS.recordBytes * 2)}`, /longer than 8 MiB/],
  ["a cut in an item", array, '[{"a":1},{"a":"SECRET', /ends before its array is closed.*row 2/],
  ["a cut between items", array, '[{"a":1}', /ends before its array is closed/],
  ["a broken item", array, '[{"a":1},{"a":NaN}]', /not valid JSON.*row 2/],
  ["an item that is no object", array, '[{"a":1},null]', /not a JSON object.*row 2/],
  ["two arrays", array, '[{"a":1}][{"a":2}]', /after the end of its array/],
  ["a wrapper", array, '{"data":[{"a":1}]}', /an object, not an array/],
  ["an indented wrapper", array, JSON.stringify({ data: [{ a: 1 }] }, null, 2), /an object, not an array/],
  ["a long wrapper", array, `{"data":[${'{"a":1},'.repeat(1_100_000)}{}]}`, /an object, not an array/],
  ["white space alone", array, "\n", /does not hold a JSON array/],
])("refuses %s", async (_, product, data, message) => {
  expect(await refusal(product(data, { a: "string" }))).toMatch(message);
});

test("a row near the limit is read", async () => {
  const text = "abcdef\\n".repeat(LIMITS.recordBytes / 8 - 20);
  const quality = [{ check: `length(a) >= ${(text.length * 7) / 8}` }];
  const product = await lines(`{"a":"${text}"}\n{"a":["${text}"]}`, { a: "string" }, { quality }).check();
  expect([product.status, product.rows]).toEqual(["completed", 2]);
});

async function parsed(read, text, size) {
  const objects = [];
  async function* pieces() {
    for (let at = 0; at < text.length; at += size) yield text.slice(at, at + size);
  }
  const add = ({ keys, values }) => objects.push(JSON.parse(`{${keys.map((key, n) => `${key}:${values[n]}`)}}`));
  await read(pieces(), { add, flush: () => objects });
  return objects;
}

const objects = fc.array(fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 2 }), { maxKeys: 4 }), { maxLength: 5 });

test("objects are found wherever the pieces of text are cut", async () => {
  await fc.assert(
    fc.asyncProperty(objects, fc.integer({ min: 1, max: 40 }), fc.nat(2), async (rows, size, indent) => {
      const text = JSON.stringify(rows, null, indent);
      expect(await parsed(readArray, text, size)).toEqual(JSON.parse(text));
      const each = rows.map((row) => JSON.stringify(row)).join(["\n", "\r\n", "\r"][indent]);
      expect(await parsed(readLines, each, size)).toEqual(JSON.parse(text));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("a damaged array is refused, unless it is still an array of objects", async () => {
  const damage = fc.constantFrom("", ...'{}[]",:\\0-.e \n');
  await fc.assert(
    fc.asyncProperty(objects, fc.nat(), damage, async (rows, place, character) => {
      const whole = JSON.stringify(rows);
      const text = whole.slice(0, place % whole.length) + character + whole.slice((place % whole.length) + 1);
      const truth = await Promise.resolve(text)
        .then(JSON.parse)
        .catch(() => undefined);
      const isRows =
        Array.isArray(truth) && truth.every((row) => row && typeof row === "object" && !Array.isArray(row));
      if (isRows) expect(await parsed(readArray, text, 7)).toEqual(truth);
      else await expect(parsed(readArray, text, 7)).rejects.toBeInstanceOf(UnreadableFile);
    }),
    { seed: 2, numRuns: 2000 },
  );
});
