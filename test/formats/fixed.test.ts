import fc from "fast-check";
import { expect, test } from "vitest";
import { failures, nullable, Sandbox } from "../support/sandbox.js";
import { refusal } from "./support.js";

const COLUMNS = { id: "integer", name: nullable("string"), amount: nullable("decimal(6,2)") };
const AT = { id: { at: "1-2" }, name: { at: "3-7" }, amount: { at: "9-14" } };
const fixed = (data, source, fields) =>
  new Sandbox().product(data, COLUMNS, {
    file: "t.dat",
    source: { format: "fixed", columns: AT, ...source },
    ...fields,
  });

test("lines are cut by character, and quotes and commas are text", async () => {
  const project = fixed('\ufeff01"a,b   12.50\r\n\r\n02é😀     -7.25\r\n03      1');
  expect(await project.acceptedText()).toBe('id,name,amount\n1,"""a,b",12.50\n2,é😀,-7.25\n3,,1.00\n');
});

test("titles, blank lines and the footer are counted, and a failing row has its line", async () => {
  const project = fixed("REPORT\n01a      12.50\n\n0xb       7.25\nTRAILER 2\n", { skip: 1, footer: "^TRAILER 2" });
  const product = await project.check();
  expect(product.inputs[0].files[0]).toMatchObject({ rows: 2, left_out: { titles: 1, blank: 1, footer: 1 } });
  expect(await project.failingRows()).toEqual([["type:id", 4]]);
});

test.each([
  ["a line that ends before the last column", "01a\n", /row 2 has 3 characters.*short_rows: pad/],
  ["a value that overflows to the left", "01a    1234.50\n", /row 2 has text at position 8.*extra: ignore/],
  ["a value that overflows to the right", "01a      12.505\n", /row 2 has text at position 15/],
  ["columns that are aligned by bytes", "01é    100.00\n", /row 2 fits the columns if they count bytes/],
  ["another encoding", Buffer.from("01\xe9      12.50\n", "latin1"), /not UTF-8 \(row 2\).*encoding/],
])("refuses %s", async (_, line, message) => {
  expect(await refusal(fixed(Buffer.concat([Buffer.from("01a      12.50\n"), Buffer.from(line)])))).toMatch(message);
});

test("settings allow short lines, other fields and other encodings", async () => {
  expect(await fixed("01a\n", { short_rows: "pad" }).acceptedText()).toBe("id,name,amount\n1,a,\n");
  expect(await fixed("01a    | 12.50\nEND\n", { footer: "^END" }).acceptedText()).toBe("id,name,amount\n1,a,12.50\n");
  const latin = Buffer.from("01\xe9      12.50 more\n", "latin1");
  expect(await fixed(latin, { extra: "ignore", encoding: "latin1" }).acceptedText()).toBe(
    "id,name,amount\n1,é,12.50\n",
  );
});

test("a line is never dropped, and a trailer is required", async () => {
  expect(await refusal(fixed(`${" ".repeat(14)}SECRET\n`, { extra: "ignore" }))).toMatch(/only outside its columns/);
  expect(await refusal(fixed("01a      12.50\n", { footer: "^END" }))).toMatch(/has no footer/);
  expect(await refusal(fixed("01a      12.50\n02b       1.00\n", { skip_footer: 1 }))).toMatch(/could be data/);
  const product = await fixed("01a      12.50\n02\n", {}, { quarantine_invalid: "1 row" }).check();
  expect([product.rows, failures(product, "warning")]).toEqual([1, { readable: 1 }]);
});

test.each([
  [{ columns: { ...AT, name: { at: "2-7" } } }, "name overlaps id."],
  [{ columns: { ...AT, name: { at: "5-3" } } }, "This range ends before it starts."],
  [{ columns: { ...AT, name: "string" } }, "A column of a fixed-width file needs at."],
  [{ header: true }, "A fixed-width file has no header."],
  [{ format: "csv" }, "at is for fixed-width files."],
  [{ columns: undefined }, "Nothing says where the file's columns are."],
])("validate refuses %j", async (source, message) => {
  expect((await fixed("", source).diagnostics()).map((found) => found.message)).toContain(message);
});

test("any table comes back, whatever the order of the columns in the spec", async () => {
  const word = fc.string({ unit: fc.constantFrom(...'ab",;|é😀'), minLength: 1, maxLength: 4 });
  await fc.assert(
    fc.asyncProperty(fc.array(fc.record({ a: word, b: word }), { minLength: 1 }), async (rows) => {
      const cell = (text) => " ".repeat(4 - [...text].length) + text;
      const data = rows.map(({ a, b }) => `${cell(b)}${cell(a)}\n`).join("");
      const source = { format: "fixed", columns: { a: { at: "5-8" }, b: { at: "1-4" } } };
      expect(await new Sandbox().product(data, { a: "string", b: "string" }, { source }).accepted()).toEqual(rows);
    }),
    { seed: 1, numRuns: 15 },
  );
});

test("an ODCS export and import keep the positions", async () => {
  const project = fixed("01a      12.50\n");
  project.write("t.odcs.yaml", (await project.cli("odcs export t")).stdout);
  project.write("specs/Product-t.yaml", (await project.cli("odcs import t.odcs.yaml")).stdout);
  expect(await project.acceptedText()).toBe("id,name,amount\n1,a,12.50\n");
});
