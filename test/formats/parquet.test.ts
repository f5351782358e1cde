import { readFileSync } from "node:fs";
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
