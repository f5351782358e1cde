import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { LIMITS } from "../../src/base/limits.js";
import { nullable, Sandbox } from "../support/sandbox.js";
import { failureOf, idsOf, projectOf, serve } from "./support.js";

const TEXT = '[{"v":"é€"}]';
const WINDOWS = Buffer.from('[{"v":"\xe9\x80"}]', "latin1");
const LATIN = { "content-type": "application/json; charset=ISO-8859-1" };

test.each([
  ["a BOM", `\ufeff${TEXT}`, LATIN],
  ["gzip", gzipSync(TEXT), { "content-encoding": "gzip" }],
  ["a gzip file", gzipSync(TEXT)],
  ["UTF-16", Buffer.from(`\ufeff${TEXT}`, "utf16le")],
  ["a BOM before the spec's charset", Buffer.from(`\ufeff${TEXT}`, "utf16le").swap16(), {}, "latin1"],
  ["the server's charset", WINDOWS, LATIN],
  ["the spec's charset", TEXT, LATIN, "utf-8"],
])("reads %s", async (_, body, headers = {}, charset = undefined) => {
  const { url } = await serve(() => [200, body, headers]);
  expect(await projectOf({ http: url, charset }, { v: "string" }).accepted()).toEqual([{ v: "é€" }]);
});

test.each([
  ["<!doctype html>", "is HTML or XML"],
  ["", "is empty"],
  ["id\n1\n", "is not valid JSON"],
  ['{"data":[{"id":1}]}\n{"data":[]}', "is not valid JSON"],
  ['{"data":[{"id":1},]}', "not valid JSON (row 2 of the page)"],
  ['{"data":[{"id":1} {"id":2}]}', "not valid JSON (row 1 of the page)"],
  ['{"data":[{"id":NaN}]}', "not valid JSON (row 1 of the page)"],
  ['{"data":[{"id":1}]', "cut off"],
  ['{"data":[[1]]}', "not a JSON object"],
  ['{"data":[{"id":1}],"data":[]}', "has data twice"],
  ['{"date":[],"meta":1}', "the keys date and meta. Did you mean rows: date?"],
  ['{"data":null}', "data is null"],
  ['{"data":{"items":[]}}', "Did you mean rows: data.items?"],
  ["[]", "Remove rows"],
  [WINDOWS, "not UTF-8"],
  [Buffer.from(TEXT).subarray(0, 8), "cut off"],
  [Buffer.from([0x22, 0xff, 0x22]), "not valid in its charset", { "content-type": "text/plain; charset=gbk" }],
  [TEXT, "looks like UTF-8", LATIN],
  ["[]", "charset that is unknown", { "content-type": "text/plain; charset=none" }],
  [TEXT, "compression is damaged", { "content-encoding": "gzip" }],
])("refuses %s", async (body, expected, headers = {}) => {
  const { url } = await serve(() => [200, body, headers]);
  expect(await failureOf({ http: url, rows: "data", retries: 0, timeout: 5 })).toContain(expected);
});

test("refuses UTF-8 that the spec declares as another charset", async () => {
  const { url } = await serve(() => TEXT);
  expect(await failureOf({ http: url, charset: "windows-1252" })).toContain("looks like UTF-8, but the input");
});

test("finds the rows behind keys of the same name, and in an array", async () => {
  const { url } = await serve(() => ({ x: { "a.b": [] }, s: '"a":[', a: { b: [7, { c: [{ id: 5 }] }] } }));
  expect(await idsOf({ http: url, rows: "a.b.1.c" })).toEqual([5]);
  expect(await failureOf({ http: url })).toContain("the keys x, s and a, not an array");
});

test("an empty array has no rows", async () => {
  const { url } = await serve(() => "[ ]");
  expect(await projectOf({ http: url }, { id: "integer" }, { allow_empty: true }).accepted()).toEqual([]);
});

test("the limit on a page counts its unpacked bytes", async () => {
  const mebibyte = gzipSync(" ".repeat(1 << 20));
  const body = Buffer.concat(Array(LIMITS.pageBytes / (1 << 20) + 1).fill(mebibyte));
  const { url } = await serve(() => [200, body, { "content-encoding": "gzip" }]);
  expect(await failureOf({ http: url })).toContain("larger than 256 MiB");
});

test("gzip with a wrong checksum fails, and does not hang", async () => {
  const body = gzipSync(JSON.stringify(Array.from({ length: 100_000 }, (_, id) => ({ id }))));
  body[body.length - 6] ^= 1;
  const { url } = await serve(() => [200, body, { "content-encoding": "gzip" }]);
  expect(await failureOf({ http: url, retries: 0, timeout: 1 })).toMatch(/timed out|damaged/);
});

test("only white space outside strings goes", async () => {
  const values = ["a\\", '\\" }, {', " \t\n ", [{ a: "} ," }, [1, 2]]];
  const rows = values.map((v) => ({ v }));
  const { url } = await serve(() => JSON.stringify(rows, null, 2));
  const expected = [...rows.slice(0, 3), { v: '[{"a":"} ,"},[1,2]]' }];
  expect(await projectOf({ http: url }, { v: "string" }).accepted()).toEqual(expected);
});

test("any paging, with failures on the way, gives the rows of a file", async () => {
  const digits = fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n);
  const row = fc
    .tuple(digits, digits, fc.nat(), fc.option(fc.string({ unit: "grapheme" })), fc.constantFrom("", " "))
    .map(([id, whole, part, v, gap]) => `{"id":${gap}${id},"amount":${whole}.${part},${gap}"v":${JSON.stringify(v)}}`);
  const fault = fc.constantFrom("none", "none", "none", "status", "reset", "short");
  const page = fc.record({ rows: fc.array(row, { minLength: 1, maxLength: 5 }), fault, cut: fc.nat() });
  const columns = { id: "integer", amount: "decimal(38,12)", v: nullable("string") };
  const agrees = async (pages, byHeader) => {
    const tried = new Set();
    const { url } = await serve((path, response) => {
      const index = Number(path.slice(1));
      const { rows, fault, cut } = pages[index];
      const next = index + 1 < pages.length ? `/${index + 1}` : null;
      const body = Buffer.from(`{"data":[${rows.join(",\n")}],"next":${JSON.stringify(byHeader ? null : next)}}`);
      if (fault === "none" || tried.has(index))
        return [200, body, byHeader && next ? { link: `<${next}>; rel=next` } : {}];
      tried.add(index);
      const part = body.subarray(0, cut % body.length);
      if (fault === "reset") return void response.write(part, () => response.destroy());
      return fault === "status" ? [503] : [200, part];
    });
    const lines = pages.flatMap(({ rows }) => rows).join("\n");
    const expected = await new Sandbox().product(lines, columns, { file: "t.jsonl" }).acceptedText();
    const source = { http: url, rows: "data", next: byHeader ? undefined : "next" };
    expect(await projectOf(source, columns).acceptedText()).toBe(expected);
  };
  const paging = fc.array(page, { minLength: 1, maxLength: 4 });
  await fc.assert(fc.asyncProperty(paging, fc.boolean(), agrees), { seed: 7, numRuns: 10, endOnFailure: true });
});
