import { expect, test } from "vitest";
import { LIMITS } from "../../src/base/limits.js";
import { nullable, Sandbox } from "../support/sandbox.js";
import { parts, refusal, rows, workbook, zip } from "./support.js";

const COLUMNS = { id: "integer", name: nullable("string") };
const TABLE = rows(["ID", "Name"], [1, "x"]);
const ACCEPTED = [{ id: "1", name: "x" }];
const product = (data, source, columns = COLUMNS) => new Sandbox().product(data, columns, { file: "t.xlsx", source });

test("rows keep their numbers past titles, gaps and sparse cells", async () => {
  const text = (place, value) => `<c r="${place}" t="inlineStr"><is><t>${value}</t></is></c>`;
  const sheet = `<row r="300">${text("B300", "Report")}</row><row r="302">${text("B302", "id")}${text("D302", "name")}</row>
    <row r="303"><c r="B303"><v>1</v></c></row><row r="20000">${text("B20000", "x")}</row>`;
  const project = product(await workbook(sheet, { after: '<mergeCells><mergeCell ref="B300:D300"/></mergeCells>' }));
  await project.check();
  expect(await project.failingRows()).toEqual([["type:id", 20000]]);
});

test("skip, skip_footer and header: false", async () => {
  const data = await workbook(rows(["Report"], [], [1, "x"], ["Total"], []));
  expect(
    await product(data, {
      skip: 1,
      skip_footer: 1,
      header: false,
      columns: { id: "integer", name: "string" },
    }).accepted(),
  ).toEqual(ACCEPTED);
});

test("a merged cell has its value in its first cell alone", async () => {
  const data = await workbook(TABLE + rows([2, null]), { after: '<mergeCells><mergeCell ref="B2:B3"/></mergeCells>' });
  expect(await product(data).accepted()).toEqual([...ACCEPTED, { id: "2", name: "" }]);
});

test("a note far down beside the table is an extra column", async () => {
  const data = await workbook(TABLE + rows([2, "y"]).repeat(500) + rows([3, "z", null, "note"]));
  expect((await product(data).check()).checks.find(({ name }) => name === "schema").status).toBe("failed");
  expect(await product(data, { extra: "ignore" }).accepted()).toHaveLength(502);
});

test("a million styled but empty rows", async () => {
  const data = await workbook(TABLE + '<row><c s="1"/></row>'.repeat(1_000_000), { formats: [14] });
  expect(await product(data).accepted()).toEqual(ACCEPTED);
});

test("namespace prefixes", async () => {
  const prefixed = Object.entries(parts(TABLE)).map(([name, xml]) => [name, xml.replace(/<(\/?)/g, "<$1x:")]);
  expect(await product(await zip(Object.fromEntries(prefixed))).accepted()).toEqual(ACCEPTED);
});

test("the sheet is the only visible one with data, or with the columns", async () => {
  const old = rows(["id", "name"], [9, "old"]);
  const data = await workbook({ Empty: "", Notes: rows(["Read me"]), Old: old, Data: TABLE }, { hidden: ["Old"] });
  expect(await product(data).accepted()).toEqual(ACCEPTED);
  for (const sheet of ["Old", "old", 3])
    expect(await product(data, { sheet }).accepted()).toEqual([{ id: "9", name: "old" }]);
  expect(await refusal(product(data, { sheet: 5 }))).toMatch(/no sheet 5.*"Old" \(hidden\) or "Data"/);
});

test("two sheets that fit are not chosen between", async () => {
  const data = await workbook({ Jan: TABLE, "R&amp;D": TABLE });
  expect(await refusal(product(data))).toMatch(/2 of them have.*sheet to "Jan" or "R&D"/);
  expect(await refusal(product(data, {}, { other: "string" }))).toMatch(/none of them has/);
});

test("a number names the sheet of that name, unless it is a position too", async () => {
  const data = await workbook({ 2: rows(["other"]), 2026: TABLE });
  expect(await product(data, { sheet: 2026 }).accepted()).toEqual(ACCEPTED);
  expect(await refusal(product(data, { sheet: 2 }))).toMatch(/named "2", and another at position 2/);
});

/** The workbook, with another unpacked size for its last part in the zip's directory. */
async function claiming(size, sheet) {
  const data = await workbook(sheet);
  data.writeUInt32LE(size, data.lastIndexOf("PK\x01\x02") + 24);
  return data;
}

async function withChangedDigit() {
  const data = await zip(parts(TABLE), { compress: false });
  data.write("<v>7", data.indexOf("<v>1"));
  return data;
}

test.each([
  ["no bytes", () => "", /no bytes/],
  ["text", () => "id,name\n1,SECRET\n", /not a whole XLSX/],
  ["a password or .xls", () => Buffer.from("d0cf11e0a1b11ae1", "hex"), /password.*\.xls/],
  ["another zip", () => zip({ "a.txt": "SECRET" }), /not an XLSX workbook/],
  ["a truncated file", async () => (await workbook(TABLE)).subarray(0, -40), /not a whole XLSX/],
  ["a truncated sheet", () => zip({ ...parts(TABLE), "xl/s0.xml": `<worksheet><sheetData>${TABLE}` }), /not a whole/],
  ["a changed byte", withChangedDigit, /not a whole XLSX/],
  ["a string that is not there", () => workbook(`${TABLE}<row><c t="s"><v>4</v></c></row>`), /not a whole.*row 3/],
  ["rows out of order", () => workbook(`${TABLE}<row r="2"/>`), /not a whole XLSX/],
  ["an empty sheet", () => workbook(""), /no header/],
  ["a size past the limit", () => claiming(LIMITS.workbookBytes, TABLE), /unpacks to more than 1024 MiB/],
  ["more than the size it states", () => claiming(1000, TABLE + "<row/>".repeat(100_000)), /not a whole XLSX/],
  ["a vast gap", () => workbook(`${TABLE}<row r="999999999"><c><v>1</v></c></row>`), /unpacks to more than/],
  ["an endless cell", () => workbook(TABLE + rows(["x".repeat(LIMITS.recordBytes * 2)])), /longer than 8 MiB/],
  ["too many columns", () => workbook(`${TABLE}<row><c r="XFD3"><v>1</v></c></row>`), /limit is 2,000/],
])("refuses %s", async (_, data, message) => {
  expect(await refusal(product(await data()))).toMatch(message);
});
