// Where a file's bytes let the engine type it as it reads, every value is what the exact conversion gives.
import { runInNewContext } from "node:vm";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { textOf } from "../../src/compile/render.js";
import { DuckDbEngine } from "../../src/engines/duckdb/engine.js";
import { scanDelimited } from "../../src/formats/csv/delimited.js";
import { dateFormatOf, fits, formsOf } from "../../src/formats/csv/plain-cells.js";
import { parseType } from "../../src/types/column-type.js";
import { failures, nullable, Sandbox } from "../support/sandbox.js";
import { converted, joined, REJECTED, sample, withNearMisses } from "./converting.js";
import { dates, days, instants, months, numbers, times, years } from "./plain-samples.js";

const texts = fc.string({ unit: fc.constantFrom(...'ab ;\t"\né\u00a0à\u0301\u200b日'), maxLength: 4 });

async function reader(typeName, style, lineEnd = "\n") {
  const [sandbox, engine] = [new Sandbox(), await DuckDbEngine.open({ timezone: "Asia/Kathmandu" })];
  onTestFinished(() => engine.close());
  const targets = [parseType("integer"), parseType(typeName)].map((type, index) => ({
    type,
    style: { zone: "UTC", ...style, format: index ? style.format : undefined },
  }));
  const request = {
    path: sandbox.path("t.csv"),
    settings: { ...style, delimiter: ";" },
    wanted: [{ name: "n", required: true }],
    engine,
  };
  const forms = formsOf(targets[1], ";", style.nulls ?? [], dateFormatOf(targets)).filter(({ value }) => value);
  const read = async (cells) => {
    sandbox.write("t.csv", `n;v${lineEnd}${cells.map((cell) => `1;${cell}${lineEnd}`).join("")}`);
    const { table, fields, alreadyTyped } = await (await scanDelimited(request)).typed(targets);
    expect(alreadyTyped).toEqual([true, true]);
    // Stored first, as in a run: the engine would answer a cast to text with the file's own.
    const { name } = await engine.materialise(`from ${table}`);
    return (await engine.select(`select ${textOf("c1", fields[1].type)} from ${name}`)).flat();
  };
  return { forms, read };
}

test.each([
  ["integer", {}, numbers(".", 21, 1)],
  ["integer", { nulls: ["-1", "NA"] }, fc.oneof(numbers(".", 2, 1), fc.constantFrom("NA", "-1"))],
  ["decimal(5,2)", {}, numbers(".", 5, 4)],
  ["decimal(3,0)", { thousands: "," }, numbers(".", 4, 2)],
  ["decimal(2,2)", {}, numbers(".", 2, 3)],
  ["decimal(38,10)", { decimal: "," }, numbers(",", 30, 12)],
  ["number", {}, numbers(".", 12, 8)],
  ["number", { thousands: "." }, numbers(",", 12, 8)],
  ["boolean", {}, fc.constantFrom("true", "False", "TRUE", "t", "f", "0", "1", "2")],
  ["date", {}, dates],
  ["date", { format: "%d.%m.%Y" }, joined(days, ["."], months, ["."], years)],
  ["time", {}, times],
  ["timestamp", {}, instants],
  ["timestamp", { zone: "Europe/Berlin" }, instants],
  ["string", { nulls: ["a"] }, texts],
  ["string", {}, texts],
  ["string", { trim: false }, texts],
])("%s with %j", async (typeName, style, values) => {
  const padded = joined(["", " ", "   "], values, ["", " ", "  "]);
  const all = [...new Set(sample(withNearMisses(fc.oneof(values, padded), [..."0 .,_e+-x"]), 5000))];
  const [{ forms, read }, expected] = [
    await reader(typeName, style),
    await converted(all, typeName, { cells: true, ...style }),
  ];
  const cells = all.map((text, index) =>
    index % 3 && !/[;"\n]/.test(text) ? text : `"${text.replaceAll('"', '""')}"`,
  );
  for (const form of forms) {
    const taken = [...cells.keys()].filter((index) => fits(form, Buffer.from(cells[index]).toString("latin1")));
    const [good, bad] = [
      taken.filter((index) => expected[index] !== REJECTED),
      taken.filter((index) => expected[index] === REJECTED),
    ];
    expect(good.length).toBeGreaterThan(5);
    // Cells that match in two ways would keep this from ever ending.
    const row = {
      pattern: `^(?:(?:${form.pattern});)*$`,
      text: `${taken.map((index) => `${cells[index]};`).join("")}"`,
    };
    expect(
      runInNewContext(
        "new RegExp(pattern).test(Buffer.from(text).toString('latin1'))",
        { ...row, Buffer },
        { timeout: 20_000 },
      ),
    ).toBe(false);
    const values = await read(good.map((index) => cells[index]));
    expect(
      good.flatMap((index, at) =>
        values[at] === expected[index] ? [] : [[cells[index], values[at], expected[index]]],
      ),
    ).toEqual([]);
    for (const index of bad.slice(0, 40))
      await expect(read([cells[index]]), cells[index]).rejects.toHaveProperty("isDataError", true);
  }
});

const WORDS = ["tbc", "n/a", "#N/A", "?", "inf", "NaN", "Infinity", "epoch", "e", "x", "not known", "E5", "USD 1"];

test.each([
  ["integer", numbers(".", 21, 1)],
  ["decimal(5,2)", numbers(".", 5, 4)],
  ["number", numbers(".", 12, 8)],
  ["date", dates],
])("%s among words needs only a cast", async (typeName, values) => {
  const style = { cells: true, anySpelling: true, currency: "USD" };
  const form = formsOf({ type: parseType(typeName), style }, ";", []).find(({ hasWords }) => hasWords);
  const padded = joined(["", " "], fc.oneof(values, fc.constantFrom(...WORDS)), ["", " "]);
  const all = new Set(sample(withNearMisses(padded, [..."0 .,_e+-x"]), 5000));
  const cells = [...all].filter((text) => text && fits(form, text));
  expect(cells).toEqual(expect.arrayContaining(WORDS.slice(0, -2)));
  expect(await converted(cells, typeName, { alreadyTyped: "except words" })).toEqual(
    await converted(cells, typeName, style),
  );
});

// A fast path that always fell back would still give the right values.
test.each(["\n", "\r\n", "\r"])("the engine reads the rows of a regular file with the line end %j", async (lineEnd) => {
  const { read } = await reader("integer", {}, lineEnd);
  expect(await read(["1", '"2"'])).toEqual(["1", "2"]);
});

// More than is proved before the engine starts.
const CLEAN = Array.from({ length: 40_000 }, (_, id) => `${id},1.50,"a,\n""b""",2026-01-01T00:00:00Z\n`).join("");
const COLUMNS = { id: "integer", price: "decimal(5,2)", note: nullable("string"), seen: "timestamp" };

test.each([
  ["1.5,1,a,2026-01-01T00:00:00Z", { "type:id": 1 }],
  ["-1,1.005,a,2026-01-01T00:00:00Z", { "type:price": 1 }],
  ["-1,1000,a,2026-01-01T00:00:00Z", { "type:price": 1 }],
  ["-1,tbc,a,2026-01-01T00:00:00Z", { "type:price": 1 }],
  ["-1,1,a,2026-02-30T00:00:00Z", { "type:seen": 1 }],
  ["-1,1,a,2026-01-01T00:00:00Z,", { readable: 1 }],
  ["id,price,note,seen", { readable: 1 }],
])("far down a clean file, %s is found in its row", async (row, failed) => {
  const project = new Sandbox().product(`id,price,note,seen\n${CLEAN}${row}\n${CLEAN}`, COLUMNS);
  expect(failures(await project.check())).toEqual(failed);
  expect(await project.failingRows()).toEqual([[Object.keys(failed)[0], 40_002]]);
});

test("far down a clean file, other spellings and blank rows are read as they are at its top", async () => {
  const odd = "-1, 1e1 , e\u0301 ,2026-01-01 05:30:00+05:30";
  for (const rest of ["", "\n", "\n,,,\n"]) {
    const rows = await new Sandbox()
      .product(`id,price,note,seen\n0,1,,2026-01-01 00:00:00\n${CLEAN}${odd}${rest}`, COLUMNS)
      .accepted();
    expect([rows.length, rows[0].seen, rows[1].note]).toEqual([40_002, "2026-01-01T00:00:00Z", 'a,\n"b"']);
    expect(rows.at(-1)).toEqual({ id: "-1", price: "10.00", note: "é", seen: "2026-01-01T00:00:00Z" });
  }
});

test("far down a clean file, a loosened column still refuses what does not fit", async () => {
  const rows = `${CLEAN}-1, 2 ,a,2026-01-01T00:00:00Z\n${CLEAN}-2,1.005,a,2026-01-01T00:00:00Z\n`;
  const project = new Sandbox().product(`id,price,note,seen\n${rows}`, COLUMNS);
  expect(failures(await project.check())).toEqual({ "type:price": 1 });
  expect(await project.failingRows()).toEqual([["type:price", 80_003]]);
});

test("after a word, a column still refuses what does not fit, and reads other spellings", async () => {
  const rows = (last) =>
    `id,price,note,seen\n-1,tbc,a,2026-01-01T00:00:00Z\n${CLEAN}-2,${last},a,2026-01-01T00:00:00Z\n`;
  const failed = async (last) => failures(await new Sandbox().product(rows(last), COLUMNS).check())["type:price"];
  expect([await failed("1.005"), await failed("1000"), await failed("(1.50)")]).toEqual([2, 2, 1]);
});

// If a cell could match in two ways, a row that fails at its end would be tried in every combination of them.
test.each([
  ["decimal(12,4)", "1.5000", {}],
  ["decimal(12,2)", " 1.500 ", {}],
  ["integer", "-1", { nulls: ["-1"] }],
  ["integer", "", { nulls: ["", "NA"] }],
  ["integer", "NA", { nulls: ["NA", "NA"] }],
  ["string", "", {}],
  ["string", "  ", {}],
])("a wide row of %s cells like %j may end in a fault", async (type, cell, settings) => {
  const names = Array.from({ length: 80 }, (_, index) => `c${index}`);
  const row = (last) => `${names.map(() => cell)},${last}\n`;
  const columns = { ...Object.fromEntries(names.map((name) => [name, nullable(type)])), id: "integer" };
  const project = new Sandbox().product(`${names},id\n${row(1).repeat(200)}${row("x")}`, columns, {
    source: settings,
  });
  expect(failures(await project.check())).toEqual({ "type:id": 1 });
});
