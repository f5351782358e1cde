import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { failures, nullable, REPOSITORY, Sandbox } from "../support/sandbox.js";
import { refusal, sql } from "./support.js";

async function product(query, columns, options) {
  const project = new Sandbox().product(undefined, columns, { file: "t.parquet", ...options });
  await sql(`copy (${query}) to '${project.path("t.parquet")}'`);
  return project;
}

/** These were written by pyarrow, with what the engine cannot write. */
function fixture(name, columns, options) {
  const data = readFileSync(`${REPOSITORY}/test/fixtures/formats/${name}.parquet`);
  return new Sandbox().product(data, columns, { file: "t.parquet", source: { extra: "ignore" }, ...options });
}

test.each([
  ["19.99::double", "decimal(6,2)", "19.99"],
  ["0.1::float", "number", "0.1"],
  ["12::double", "integer", "12"],
  ["255::utinyint", "integer", "255"],
  ["18446744073709551615::ubigint", "decimal(20,0)", "18446744073709551615"],
  ["1.10::decimal(38,2)", "string", "1.10"],
  ["timestamp_ns '2026-10-02 13:00:00.123456'", "timestamp", "2026-10-02T13:00:00.123456Z"],
  ["timestamp_ms '2026-10-02'", "date", "2026-10-02"],
  ["cast('2026-10-02 00:00:00Z' as timestamptz_ns)", "date", "2026-10-02"],
  ["{'x': [0.10000000000000000001]}", "string", '{"x":[0.10000000000000000001]}'],
  ["map {'k': 1}", "string", '{"k":1}'],
  ["encode('café\\')", "string", "café\\"],
  [`'{"a": 1.10}'::json`, "string", '{"a": 1.10}'],
  ["uuid '00000000-0000-0000-0000-000000000001'", "string", "00000000-0000-0000-0000-000000000001"],
])("%s as %s is %s", async (value, type, text) => {
  expect(await (await product(`select ${value} as a`, { a: type })).accepted()).toEqual([{ a: text }]);
});

test.each([
  ["0.1::double + 0.2", "decimal(6,2)"],
  ["1.005", "decimal(6,2)"],
  ["'nan'::double", "number"],
  ["9007199254740993", "number"],
  ["18446744073709551615::ubigint", "integer"],
  ["timestamp '2026-10-02 13:00'", "date"],
  ["date 'infinity'", "date"],
  ["[1]", "integer"],
])("%s is no %s", async (value, type) => {
  expect(failures(await (await product(`select ${value} as a`, { a: type })).check())).toEqual({ "type:a": 1 });
});

test.each([
  ["nanoseconds", "utc", "timestamp"],
  ["nanoseconds", "local", "timestamp"],
  ["nanoseconds", "clock", "time"],
  ["int96", "at", "timestamp"],
])("%s: only the value of %s that would lose digits fails", async (name, column, type) => {
  const project = fixture(name, { [column]: type });
  await project.check();
  expect(await project.failingRows()).toEqual([[`type:${column}`, 2]]);
});

test("INT96 is in UTC whatever the project's zone, over the whole calendar", async () => {
  const project = fixture("int96", { far: "timestamp" }).write("dataraft.yaml", "timezone: Europe/Berlin");
  expect(await project.acceptedText()).toBe("far\n9999-12-31T00:00:00Z\n1000-01-01T00:00:00Z\n");
});

test("a decimal that is too wide is refused, unless it is ignored", async () => {
  expect(await refusal(fixture("wide-decimal", { wide: "string" }))).toMatch(/more than 38 digits in column 2/);
  expect(await fixture("wide-decimal", { id: "integer" }).accepted()).toEqual([{ id: "1" }]);
});

test("a repeated name is refused, unless a position picks the column", async () => {
  expect(await refusal(fixture("repeated-name", { a: "integer" }))).toMatch(/same name over columns 1 and 3/);
  const source = { extra: "ignore", columns: { b: { type: "integer", header: 3 } } };
  expect(await fixture("repeated-name", { b: "integer" }, { source }).accepted()).toEqual([{ b: "2" }]);
});

test("bytes that are no text are for the recipe to convert", async () => {
  const query = "select '\\xFF'::blob as a";
  expect(await refusal(await product(query, { a: "string" }))).toMatch(/not UTF-8.*hex/);
  const recipe = [{ mutate: { a: "hex(a)" } }];
  expect(await (await product(query, { a: "string" }, { recipe })).accepted()).toEqual([{ a: "FF" }]);
});

test("a glob's files may store a column in different types", async () => {
  const project = await product("select 1::int as a", { a: nullable("decimal(6,2)") }, { file: "*.parquet" });
  for (const [name, value] of Object.entries({ u: "2.5::double", v: "'3.25'", w: "null" }))
    await sql(`copy (select ${value} as a) to '${project.path(`${name}.parquet`)}'`);
  expect(await project.acceptedText()).toBe("a\n1.00\n2.50\n3.25\n\n");
});

test.each([
  ["no bytes", () => ""],
  ["its end cut off", (data) => data.subarray(0, -20)],
  ["its middle cut out", (data) => Buffer.concat([data.subarray(0, 100), data.subarray(-2000)])],
  ["a page header overwritten", (data) => data.fill(0xff, 4, 60)],
  ["a page zeroed", (data) => data.fill(0, 4, 2000)],
])("a file with %s fails readable", async (_, damage) => {
  const project = await product("select range as a, 'SECRET' || range as b from range(5000)", {
    a: "integer",
    b: "string",
  });
  project.write("t.parquet", damage(readFileSync(project.path("t.parquet"))));
  expect(await refusal(project)).toMatch(/not a whole Parquet file|damaged/);
});

const CHECKSUMMED = ["v1-none", "v1-snappy", "v2-none", "v2-zstd"].map((name) => `checksums-${name}`);
const ALL_COLUMNS = { point: "string", kind: nullable("string"), amount: "integer" };

/** Each column chunk's place in the file, as the engine lists it. */
async function chunksOf(project) {
  const rows = await sql(`select row_group_id, path_in_schema, coalesce(dictionary_page_offset, data_page_offset),
    data_page_offset, total_compressed_size from parquet_metadata('${project.path("t.parquet")}')`);
  return rows.map(([group, name, start, data, size]) => ({
    group: Number(group) + 1,
    name,
    start: Number(start),
    data: Number(data),
    end: Number(start) + Number(size),
  }));
}

function flipBit(project, position, bit = 0) {
  const data = readFileSync(project.path("t.parquet"));
  data[position] ^= 1 << bit;
  return project.write("t.parquet", data);
}

test.each(CHECKSUMMED)("%s is read, until a bit of a dictionary page or a data page changes", async (name) => {
  const project = fixture(name, ALL_COLUMNS);
  expect((await project.accepted()).map(({ amount }) => Number(amount))).toEqual(
    Array.from({ length: 18 }, (_, n) => 1000 + n),
  );
  const chunks = await chunksOf(project);
  const dictionary = chunks.find(({ name, group }) => name === "kind" && group === 2);
  flipBit(project, dictionary.data - 1);
  expect(await refusal(project)).toMatch(/column 2, row group 2: a page does not match its checksum/);
  flipBit(flipBit(project, dictionary.data - 1), chunks.at(-1).end - 1);
  expect(await refusal(project)).toMatch(/column 3, row group 3: a page does not match its checksum/);
});

test("a changed bit in version 1 pages with checksums fails readable, or changes no value", async () => {
  const flips = fc.sample(fc.tuple(fc.constantFrom(...CHECKSUMMED.slice(0, 2)), fc.nat(), fc.nat(7)), {
    seed: 1,
    numRuns: 25,
  });
  const expected = await fixture(CHECKSUMMED[0], ALL_COLUMNS).acceptedText();
  for (const [name, position, bit] of flips) {
    const project = fixture(name, ALL_COLUMNS);
    flipBit(project, 4 + (position % ((await chunksOf(project)).at(-1).end - 4)), bit);
    const product = await project.check();
    if (product.status === "blocked") expect(failures(product)).toHaveProperty("readable");
    else expect(await project.acceptedText()).toBe(expected);
  }
});

test("a page header whose type is changed does not hide the page's values", async () => {
  const project = fixture("checksums-v1-none", ALL_COLUMNS);
  flipBit(project, (await chunksOf(project))[0].data + 1, 1);
  expect(await refusal(project)).toMatch(/column 1, row group 1: its pages do not hold the number of values/);
});

test("a wrong checksum matters only in a column that is read", async () => {
  const project = fixture("checksums-v1-none", { amount: "integer" });
  flipBit(project, (await chunksOf(project))[1].end - 1);
  expect(await project.accepted()).toHaveLength(18);
  const data = readFileSync(project.path("t.parquet"));
  expect(await refusal(fixture("checksums-v1-none", ALL_COLUMNS).write("t.parquet", data))).toMatch(/column 1, row/);
});

test("checksums are verified behind a long page header, and in a file without rows", async () => {
  const project = fixture("checksums-long-header", { a: "string" });
  expect(await project.accepted()).toHaveLength(2);
  expect(await refusal(flipBit(project, (await chunksOf(project))[0].end - 1))).toMatch(/checksum/);
  const empty = fixture("checksums-no-rows", { a: "integer" }, { contract: { allow_empty: true } });
  expect(await empty.accepted()).toEqual([]);
});

test.each([
  ["undecodable", "split", /uses the BYTE_STREAM_SPLIT encoding.* in column 2/],
  ["undecodable", "latin1", /text that is not UTF-8 in column 3/],
  ["undecodable", "json", /JSON value that is not valid in column 4/],
  ["undecodable", "clock", /beyond 24 hours in column 5/],
  ["undecodable", "far", /290,000 years from 1970 in column 6/],
  ["encrypted-file", "a", /is encrypted/],
  ["encrypted-column", "a", /is encrypted in column 2/],
  ["no-columns", "a", /has no columns/],
])("%s: the refusal of %s gives the true cause", async (name, column, cause) => {
  const message = await refusal(fixture(name, { [column]: "string" }));
  expect(message).toMatch(cause);
  expect(message).not.toMatch(/damaged|not a whole/);
});

test.each(["undecodable", "encrypted-column"])("the other columns of %s can be read", async (name) => {
  expect(await fixture(name, { id: "integer" }).accepted()).toEqual([{ id: "1" }]);
});

test("an unsupported codec is named, with the file of the glob that uses it", async () => {
  const project = await product("select 1 as a", { a: "integer" }, { file: "*.parquet" });
  const data = readFileSync(project.path("t.parquet"));
  // In the footer, the codec follows the column's name. Thrift writes SNAPPY as 2 and LZO as 6.
  data[data.lastIndexOf("\x01a\x15\x02") + 3] = 6;
  expect(await refusal(project.write("u.parquet", data))).toMatch(/u\.parquet uses LZO compression/);
});

test("columns may have the names that the engine and the reader use themselves", async () => {
  const columns = { c1: "integer", c0: "integer", filename: "integer", file: "integer" };
  const project = await product("select 1 as c1, 2 as c0, 3 as filename, 4 as file", columns);
  expect(await project.acceptedText()).toBe("c1,c0,filename,file\n1,2,3,4\n");
});
