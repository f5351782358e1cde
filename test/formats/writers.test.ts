import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Archive } from "../../src/formats/xlsx/archive.js";
import { rowsOf } from "../../src/formats/xlsx/cells.js";
import { readWorkbook } from "../../src/formats/xlsx/workbook.js";
import { nullable, Sandbox } from "../support/sandbox.js";
import { sql } from "./support.js";

const TYPES = {
  s: "string",
  i: "integer",
  d: "decimal(38,10)",
  f: "decimal(4,4)",
  n: "number",
  b: "boolean",
  day: "date",
  t: "time",
  at: "timestamp",
};
const COLUMNS = {
  id: "integer",
  ...Object.fromEntries(Object.entries(TYPES).map(([name, type]) => [name, nullable(type)])),
};
const AWKWARD = [..."a é€\",;\t\n\r\\'<>&#|=+", "_x000D_", "_x0041", "]]>", "&amp;"];
const EXOTIC = [...AWKWARD, "\0", "\x01", "\x1f", "\x7f", "\u2028", "\ufeff", "\uffff", "😀", "東"];

function sample(letters) {
  const moment = fc
    .date({ min: new Date("1000-01-01"), max: new Date("9999-12-30"), noInvalidDate: true })
    .map((date) => date.toISOString());
  const whole = (bits) => fc.nat(bits).chain((n) => fc.bigInt(-(2n ** BigInt(n)), 2n ** BigInt(n) - 1n));
  const values = {
    s: fc.string({ unit: fc.constantFrom(...letters), minLength: 1 }),
    i: whole(63).map(String),
    d: whole(120).map((digits) => `${digits}e-10`),
    f: fc.integer({ min: -9999, max: 9999 }).map((digits) => `${digits}e-4`),
    n: fc.oneof(
      fc.double({ noNaN: true, noDefaultInfinity: true }),
      fc.integer().map((n) => n / 100),
      fc.integer({ min: -300, max: 300 }).map((power) => `1.25e${power}`),
    ),
    b: fc.boolean(),
    day: moment.map((text) => text.slice(0, 10)),
    t: moment.map((text) => text.slice(11, 23)),
    at: moment,
  };
  const row = fc.record(Object.fromEntries(Object.entries(values).map(([name, value]) => [name, fc.option(value)])));
  return fc.sample(row, { seed: 3, numRuns: 600 }).map((values, id) => JSON.stringify({ id, ...values }));
}

async function delivered(rows, columns, target, options) {
  const outputs = [{ id: "out", target }];
  const project = new Sandbox().product(rows.join("\n"), columns, { file: "t.jsonl", outputs, ...options });
  return [project, await project.publish()];
}

test.each([
  ["out.csv", { formulas: "keep" }],
  ["out.csv", { formulas: "keep", decimal: ",", date_format: "%d.%m.%Y", bom: true }],
  ["out.csv", { formulas: "keep", decimal: ",", delimiter: "," }],
  ["out.csv", { formulas: "keep", encoding: "windows-1252" }],
  ["out.csv", { formulas: "keep", encoding: "utf-16le", bom: true }],
  ["out.csv", { formulas: "keep", encoding: "utf-16be" }],
  ["out.tsv.gz", { formulas: "keep" }],
  ["out.jsonl", {}],
  ["out.jsonl.gz", {}],
  ["out.parquet", {}],
  ["out.xlsx", {}],
])("%s with %j reads back the same", async (file, settings) => {
  const hasCells = /csv|tsv|xlsx/.test(file);
  const rows = sample(settings.encoding === "windows-1252" ? AWKWARD : EXOTIC);
  const [project, { status }] = await delivered(rows, COLUMNS, { file, ...settings });
  expect(status).toBe("published");
  const { formulas: _, bom: __, ...source } = settings;
  if (hasCells) source.trim = false;
  const back = new Sandbox().product(readFileSync(project.path(file)), COLUMNS, { file, source });
  expect((await back.acceptedText()).split("\n")).toEqual((await project.acceptedText("t")).split("\n"));
});

test("the formula guard marks what a spreadsheet would run, and nothing else", async () => {
  const texts = ["=1+1", " =A1", "@SUM(A1)", "-cmd|x", "-5", "+44 (0) 20", "a=b"];
  const [project] = await delivered(
    texts.map((s) => JSON.stringify({ s })),
    { s: "string" },
    { file: "out.csv" },
  );
  expect(project.read("out.csv")).toBe("s\n'=1+1\n' =A1\n'@SUM(A1)\n'-cmd|x\n-5\n+44 (0) 20\na=b\n");
});

test("a character that the encoding lacks fails the port", async () => {
  const [project, { ports }] = await delivered(
    ['{"s":"東"}'],
    { s: "string" },
    { file: "out.csv", encoding: "latin1" },
  );
  expect([ports[0].status, project.exists("out.csv")]).toEqual(["failed", false]);
});

async function cellsOf(path) {
  const archive = await Archive.open(path);
  const [book, rows] = [await readWorkbook(archive), []];
  for await (const batch of rowsOf(book, book.sheets[0])) rows.push(...batch.map(({ cells }) => cells));
  archive.close();
  return rows.map((cells) => cells.map((cell) => (cell.kind ? `${cell.kind} ${cell.text}` : cell)));
}

test("a workbook has number and date cells only where Excel holds the value", async () => {
  const rows = [
    '{"s":"=1+1","i":999999999999999,"n":0.1,"day":"1900-03-01","at":"2026-10-02T13:00:00+02:00"}',
    '{"s":"007","i":1000000000000001,"n":0.30000000000000004,"day":"1900-02-28","at":"2026-10-02T00:00:00Z"}',
  ];
  const columns = { s: "string", i: "integer", n: "number", day: "date", at: "timestamp" };
  const [project] = await delivered(rows, columns, { file: "out.xlsx" });
  expect(await cellsOf(project.path("out.xlsx"))).toEqual([
    ["s", "i", "n", "day", "at"],
    ["=1+1", "number 999999999999999", "number 0.1", "moment 1900-03-01", "2026-10-02T11:00:00Z"],
    ["007", "1000000000000001", "0.30000000000000004", "1900-02-28", "2026-10-02T00:00:00Z"],
  ]);
});

test("a workbook without rows has its header", async () => {
  const project = new Sandbox().product("a&b\n", { "a&b": "string" }, { contract: { allow_empty: true } });
  await project.check("t", { out: project.path("out.xlsx") });
  expect(await cellsOf(project.path("out.xlsx"))).toEqual([["a&b"]]);
});

test("a workbook's decimals show their scale", async () => {
  const [project] = await delivered(['{"d":1.5}'], { d: "decimal(6,3)" }, { file: "out.xlsx" });
  const [archive, codes] = [await Archive.open(project.path("out.xlsx")), []];
  await archive.read("xl/styles.xml", { open: (name, read) => name === "numFmt" && codes.push(read().formatCode) });
  archive.close();
  expect(codes).toEqual(["0.000"]);
});

test("a workbook has the same bytes in any zone", async () => {
  const project = new Sandbox().product("a\n1\n", { a: "integer" });
  await project.cli("run --out a.xlsx", { env: { TZ: "Asia/Tokyo" } });
  await project.cli("run --out b.xlsx", { env: { TZ: "America/Lima" } });
  expect(readFileSync(project.path("a.xlsx"))).toEqual(readFileSync(project.path("b.xlsx")));
});

async function counting(rows, options) {
  const project = new Sandbox().product(undefined, { a: "integer" }, { file: "t.parquet", ...options });
  await sql(`copy (select range as a from range(${rows})) to '${project.path("t.parquet")}'`);
  return project;
}

test.each(["csv", "jsonl", "xlsx"])("%s keeps the order of many rows", async (format) => {
  const project = await counting(130_000, { recipe: [{ arrange: ["a desc"] }] });
  await project.check("t", { out: project.path(`out.${format}`) });
  const back = await project
    .product(undefined, { a: "integer" }, { id: "back", file: `out.${format}` })
    .accepted("back");
  expect(back.filter(({ a }, index) => Number(a) === 129_999 - index)).toHaveLength(130_000);
});

test("what Excel would cut short is refused", async () => {
  const many = await counting(1_048_576);
  expect((await many.cli("run --out out.xlsx", { code: 3 })).said).toMatch(/1,048,576 rows of an Excel sheet/);
  const long = (text) => new Sandbox().product(`s\n${text}\n`, { s: "string" });
  await long("é".repeat(32_767)).cli("run --out out.xlsx");
  expect((await long("😀".repeat(16_384)).cli("run --out out.xlsx", { code: 3 })).said).toMatch(/32,767 characters/);
});
