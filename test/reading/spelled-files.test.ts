// Spellings in whole inputs: every format, several files, and values that are ambiguous only beside others.
import { describe, expect, test } from "vitest";
import { rows, workbook } from "../formats/support.js";
import { checkNamed, failures, nullable, Sandbox } from "../support/sandbox.js";

const AMOUNT = "decimal(10,3)";
const COLUMNS = { k: "string", v: nullable(AMOUNT) };
const RATE = { columns: { v: { type: AMOUNT, percent: true } } };

const csv = (values) => `k;v\n${values.map((value) => `x;${value}\n`).join("")}`;
const FILES = {
  "t.csv": csv,
  "t.jsonl": (values) => values.map((v) => `${JSON.stringify({ k: "x", v })}\n`).join(""),
  "t.xlsx": (values) => workbook({ data: rows(["k", "v"], ...values.map((value) => ["x", value])) }),
};

async function project(values, { file = "t.csv", ...options } = {}) {
  return new Sandbox().product(await FILES[file](values), COLUMNS, { file, ...options });
}

async function valuesOf(values, options) {
  return (await (await project(values, options)).accepted()).map(({ v }) => v);
}

async function checked(values, options) {
  return (await project(values, options)).check();
}

describe.each(Object.keys(FILES))("in %s", (file) => {
  test("text with one reading needs no setting", async () => {
    const values = await valuesOf(["(45.10)", "1.200,50", "1,200.50", "7"], { file });
    expect(values).toEqual(["-45.100", "1200.500", "1200.500", "7.000"]);
  });

  test("1.200 is 1.2, but fails beside a decimal comma until a setting decides", async () => {
    expect(await valuesOf(["1.200", "1,300.5"], { file })).toEqual(["1.200", "1300.500"]);
    const values = ["1.200", "7,50", "(2.500)"];
    const { failed, remedy } = checkNamed(await checked(values, { file }), "type:v");
    expect([failed, remedy]).toEqual([2, expect.stringContaining('thousands: "."')]);
    expect(await valuesOf(values, { file, source: { thousands: "." } })).toEqual(["1200.000", "7.500", "-2500.000"]);
  });
});

test.each(["t.jsonl", "t.xlsx"])("a stored number in %s has one reading", async (file) => {
  expect(await valuesOf([1.234, "7,50"], { file })).toEqual(["1.234", "7.500"]);
  expect(failures(await checked([1.234, "7,50", "1.234"], { file }))).toEqual({ "type:v": 1 });
  for (const source of [RATE, { ...RATE, decimal: ",", nulls: ["-9"] }])
    expect(await valuesOf([0.125, 1, "12,5%"], { file, source })).toEqual(["0.125", "1.000", "0.125"]);
});

describe("a decimal comma makes 1.200 fail", () => {
  test("in another file of the glob", async () => {
    const sandbox = new Sandbox().product(undefined, COLUMNS, { file: "in/*.csv" });
    sandbox.write("in/a.csv", csv(["2.5", "1.200"])).write("in/b.csv", csv(["7,50"]));
    expect(failures(await sandbox.check())).toEqual({ "type:v": 1 });
    expect((await sandbox.call("rows", "t")).rows).toMatchObject([{ file: "in/a.csv", row: 3 }]);
  });

  test("however far below it is", async () => {
    const sandbox = await project(["1.200", ...Array(200_000).fill("10.25"), "7,50"]);
    expect(failures(await sandbox.check())).toEqual({ "type:v": 1 });
    expect(await sandbox.failingRows()).toEqual([["type:v", 2]]);
  });

  test("in another column, unless that has decimal points of its own", async () => {
    const columns = { v: AMOUNT, units: "integer", kg: AMOUNT };
    const sandbox = new Sandbox().product("v;units;kg\n7,50;1.000;1.200\n8;5;0.5\n", columns);
    expect(failures(await sandbox.check())).toEqual({ "type:units": 1 });
  });

  test("even if the value with the comma does not fit, or points group a larger number", async () => {
    expect(failures(await checked(["1.200", "7,12345"]))).toEqual({ "type:v": 2 });
    expect(failures(await checked(["1.200", "1.200.300"]))).toEqual({ "type:v": 1 });
  });

  test("but a null marker does not", async () => {
    expect(await valuesOf(["1.200", "-9,9"], { source: { nulls: ["-9,9"] } })).toEqual(["1.200", ""]);
  });

  test("and quarantine takes only that row", async () => {
    expect(await valuesOf(["7,50", "1.200", "1,200", "3"], { quarantine_invalid: "2 rows" })).toEqual([
      "7.500",
      "3.000",
    ]);
  });

  test("in the text that a recipe gives", async () => {
    const options = { source: { columns: { v: "string" } }, recipe: [{ mutate: { v: "replace(v, 'kg', '')" } }] };
    expect(await valuesOf(["7,50kg", "1.200,5kg"], options)).toEqual(["7.500", "1200.500"]);
    expect(failures(await checked(["7,50kg", "1.200kg"], options))).toEqual({ "type:v": 1 });
  });
});

test.each([
  [["(10.00)", "(20.50)", "(30.50)"], {}],
  [["$1,000.00", "$20.50", "$1,020.50"], { currency: "$" }],
  [["10 EUR", "20,5 EUR", "30,5 EUR"], { columns: { v: { type: AMOUNT, currency: "EUR" } } }],
  [["40%", "60%", "100%"], RATE],
])("a row of totals is found in %j", async ([first, second, total], source) => {
  const sandbox = new Sandbox().product(`${csv([first, second])}Total;${total}\n`, COLUMNS, { source });
  expect(checkNamed(await sandbox.check(), "readable").message).toContain("totals");
});

test("spellings: false reads only what is plain or declared", async () => {
  const columns = { v: AMOUNT, d: "date" };
  const sandbox = new Sandbox().product("v;d\n(5);13 Oct 2026\n7,5;2026-10-13\n$1.200;2026-10-13\n", columns, {
    source: { spellings: false },
  });
  expect(failures(await sandbox.check())).toEqual({ "type:v": 3, "type:d": 1 });
});

test.each([
  [{ columns: { k: { type: "string", percent: true } } }, "unused-setting"],
  [{ columns: { v: { type: AMOUNT, percent: true, currency: "$" } } }, "conflicting-settings"],
  [{ currency: "1" }, "invalid-value"],
])("%j is refused", async (source, code) => {
  expect(await (await project([], { source })).diagnostics()).toMatchObject([{ code }]);
});
