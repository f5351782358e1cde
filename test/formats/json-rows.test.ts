import fc from "fast-check";
import { expect, test } from "vitest";
import { readWrappedArray } from "../../src/formats/json/wrapped.js";
import { UnreadableFile } from "../../src/ingest/layout/scan.js";
import { nullable, Sandbox } from "../support/sandbox.js";
import { refusal } from "./support.js";

const json = (data, source, columns = { a: "string" }) =>
  new Sandbox().product(data, columns, { file: "t.json", source });

test("rows are read from under a key, and counted", async () => {
  const project = json('{"n": [{"a": 0}], "data": {"items": [\n{"a": 1.10},\n{"a": 2}\n]}, "next": null}', {
    rows: "data.items",
  });
  expect(await project.acceptedText()).toBe("a\n1.10\n2\n");
  expect((await project.check()).inputs[0].files[0].rows).toBe(2);
});

test.each([
  ["a wrong path", '{"date": [{"a": "SECRET"}]}', /no array at data.*Did you mean rows: date\?/],
  ["null in place of the rows", '{"data": null, "error": "SECRET"}', /data is null/],
  ["a plain array", '[{"a": 1}]', /Remove rows if the file itself/],
  ["a cut in the rows", '{"data": [{"a": 1}, {"a"', /ends before its array is closed \(row 2\)/],
  ["a cut after the rows", '{"data": [{"a": 1}], "n', /not one whole JSON document/],
  ["a broken string before the rows", '{"n": ["SECRET\n], "data": [{"a": 1}]}', /not one whole JSON document/],
  ["a second document", '{"data": [{"a": 1}]}\n{"data": [{"a": 2}]}', /not one whole JSON document/],
  ["the key twice", '{"data": [{"a": 1}], "data": [{"a": 2}]}', /has data twice/],
])("refuses %s", async (_, data, message) => {
  expect(await refusal(json(data, { rows: "data" }))).toMatch(message);
});

const feature = '{"type":"Feature","properties":{"a":"SECRET"},"geometry":null}';

test.each([
  ["a feature on the first line", `{"type":"FeatureCollection","features":[${feature},\n${feature}]}`, "features"],
  ["commas that start lines", `{"type":"FeatureCollection"\n,"features":[${feature}\n,${feature}]}`, "features"],
  ["a long first line", `{"features":[${`${feature},`.repeat(2000)}\n${feature}]}`, "features"],
  ["a deeper key", '{"errors":[],"result":{"items":[{"a":1}]}}', "result.items"],
  ["two arrays", '{"x":[{"a":1}],"y":[{"a":1}]}', "x or rows: y"],
])("without rows, a document with %s names the setting", async (_, data, path) => {
  expect(await refusal(json(data))).toContain(`holds an object, not an array of rows. Add rows: ${path} to the input.`);
});

test("a first line that lacks its closing brace is still invalid JSON Lines", async () => {
  expect(await refusal(json('{"a":1\n{"a":2}\n'))).toMatch(/not valid JSON \(row 1\)/);
});

test("keys that differ only in case are one column, unless a row has both", async () => {
  const columns = { amount: nullable("decimal(5,2)"), b: nullable("string") };
  const data = '[{"Amount":1.5},{"amount":"2,5","b":"x"},{"B":"y","AMOUNT":3.25}]';
  expect(await json(data, { decimal: "," }, columns).acceptedText()).toBe("amount,b\n1.50,\n2.50,x\n3.25,y\n");
  expect(await refusal(json('[{"a":1},{"a":1,"A":2}]'))).toMatch(/same name over columns 1 and 2/);
  expect(await json('[{"a":1,"x":1,"X":2}]', { extra: "ignore" }).acceptedText()).toBe("a\n1\n");
});

async function rowsOf(text, size) {
  const found = [];
  async function* pieces() {
    for (let at = 0; at < text.length; at += size) yield text.slice(at, at + size);
  }
  const add = ({ keys, values }) => found.push(JSON.parse(`{${keys.map((key, n) => `${key}:${values[n]}`)}}`));
  await readWrappedArray(pieces(), { add, flush: () => found }, "in.rows");
  return found;
}

test("the rows are found wherever the text is split, and a document that is cut short is refused", async () => {
  const value = fc.jsonValue({ maxDepth: 2 });
  const rows = fc.array(fc.dictionary(fc.string(), value, { maxKeys: 3 }), { maxLength: 4 });
  const document = fc.record({ rows: value, in: fc.record({ a: value, rows, z: value }), z: value });
  await fc.assert(
    fc.asyncProperty(document, fc.integer({ min: 1, max: 40 }), fc.nat(2), fc.nat(), async (all, size, indent, cut) => {
      const text = JSON.stringify(all, null, indent);
      expect(await rowsOf(text, size)).toEqual(JSON.parse(text).in.rows);
      await expect(rowsOf(text.slice(0, cut % text.length), size)).rejects.toBeInstanceOf(UnreadableFile);
    }),
    { seed: 1, numRuns: 300 },
  );
});
