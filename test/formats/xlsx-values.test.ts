import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { failures, nullable, REPOSITORY, Sandbox } from "../support/sandbox.js";
import { refusal, rows, stored, workbook } from "./support.js";

/** A sheet with the one column a. */
async function column(cells, type, { source, ...options } = {}) {
  const data = await workbook(rows(["a"], ...cells.map((cell) => [cell])), options);
  return new Sandbox().product(data, { a: type }, { file: "t.xlsx", source });
}

async function values(...args) {
  return (await (await column(...args)).accepted()).map(({ a }) => a);
}

test.each([
  ["1200.4999999999998", 0, "1200.5"],
  ["0.30000000000000004", 0, "0.3"],
  ["7.0000000000000007E-2", 9, "0.07"],
  ["9007199254740993", 0, "9007199254740993"],
  ["1.2345678901234501E+18", 0, "1234567890123450000"],
  ["1.234567890123457E+18", 0, "1.234567890123457E+18"],
  ["19.995", "0.00", "19.995"],
  ["420", "00000", "00420"],
  ["1234567", "00000", "1234567"],
  ["12345678", "000\\-00\\-0000", "012-34-5678"],
  ["4.5", "00000", "4.5"],
  ["12", "0 &quot;days&quot;", "12"],
  ["12", "[Red]#,##0.00 USD", "12"],
  ["12", "General", "12"],
  ["46297", 14, "2026-10-02"],
  ["46297", "[$-F800]dddd\\,\\ mmmm\\ dd\\,\\ yyyy", "2026-10-02"],
  ["46297.5", "dd/mm/yy", "2026-10-02 12:00:00"],
  ["46297.541666666664", 22, "2026-10-02 13:00:00"],
  ["46297.999999999993", 22, "2026-10-03 00:00:00"],
  ["0.54166811342592591", "hh:mm:ss.000", "13:00:00.125"],
  ["0.75", "h:mm AM/PM", "18:00:00"],
  ["1.5", "[h]:mm", "36:00:00"],
  ["59", 14, "1900-02-28"],
  ["60", 14, "1900-02-29"],
  ["61", 14, "1900-03-01"],
])("%s with the format %s is %s", async (value, format, text) => {
  expect(await values([stored(value, 's="1"')], "string", { formats: [format] })).toEqual([text]);
});

test("the 1904 system, and dates stored as ISO text", async () => {
  const cells = [stored(44835, 's="1"'), stored("2026-10-02T00:00:00Z", 't="d" s="1"'), stored("2026-10-02", 't="d"')];
  const options = { formats: [14], book: '<workbookPr date1904="1"/>' };
  expect(await values(cells, "date", options)).toEqual(Array(3).fill("2026-10-02"));
});

test("no date comes from a plain number, a hidden time or a day that never was", async () => {
  const cells = [46297, ...[46297.5, 60, 0, -1].map((serial) => stored(serial, 's="1"'))];
  expect(failures(await (await column(cells, "date", { formats: [14] })).check())).toEqual({ "type:a": 5 });
});

test("settings apply to text cells alone", async () => {
  const source = { thousands: "." };
  expect(await values([1.234, "1.234", "1,5"], "decimal(9,3)", { source })).toEqual(["1.234", "1234.000", "1.500"]);
  expect(await values([1.5], "string", { source })).toEqual(["1.5"]);
  for (const [format, text] of [
    ["%d/%m/%Y", "02/10/2026"],
    ["%Y-%d-%m", "2026-02-10"],
  ]) {
    const options = { formats: [14], source: { date_format: format } };
    expect(await values([stored(46297, 's="1"'), text], "date", options)).toEqual(["2026-10-02", "2026-10-02"]);
  }
});

test("booleans", async () => {
  expect(await values([stored(1, 't="b"'), stored(0, 't="b"')], "boolean")).toEqual(["true", "false"]);
});

test("shared, rich and inline strings", async () => {
  const strings = [
    "<r><rPr><b/></rPr><t>a </t></r>\n<r><t>&amp;lt; b</t></r>",
    '<t>東京</t><rPh sb="0" eb="2"><t>トウキョウ</t></rPh>',
    "<t>a_x000D_b_x005F_x000D_</t>",
  ];
  const cells = [0, 1, 2].map((n) => stored(n, 't="s"'));
  const others = ["&#128512;<![CDATA[&amp;]]>", "a\r\nb", { xml: '<c t="str"><f>A1</f><v>x_x0009_y</v></c>' }];
  expect(await values([...cells, ...others], "string", { strings })).toEqual([
    "a &lt; b",
    "東京",
    "a\rb_x000D_",
    "😀&amp;",
    "a\nb",
    "x\ty",
  ]);
});

test("an error cell is neither null nor text, unless nulls lists it", async () => {
  const cells = [1, stored("#DIV/0!", 't="e"')];
  expect(failures(await (await column(cells, nullable("number"))).check())).toEqual({ "type:a": 1 });
  expect(await refusal(await column(cells, "string"))).toMatch(/formula error in column A \(row 3\).*nulls/);
  expect(await values(cells, nullable("string"), { source: { nulls: ["#DIV/0!"] } })).toEqual(["1", ""]);
});

test("an error in a footer or in an ignored column does no harm", async () => {
  const error = stored("#REF!", 't="e"');
  const data = await workbook(rows(["a", "b"], ["x", error], [error]));
  const source = { extra: "ignore", skip_footer: 1 };
  expect(await new Sandbox().product(data, { a: "string" }, { file: "t.xlsx", source }).accepted()).toEqual([
    { a: "x" },
  ]);
});

test("a formula gives its stored result, and is refused without one", async () => {
  const formula = (result) => [{ xml: `<c><f>1-1</f>${result}</c>` }];
  expect(await values(formula("<v>0</v>"), "integer")).toEqual(["0"]);
  const book = '<calcPr fullCalcOnLoad="1"/>';
  for (const result of ["", "<v/>", "<v>0</v>"])
    expect(await refusal(await column(formula(result), nullable("integer"), { book }))).toMatch(/stored result.*row 2/);
});

test.each(["libreoffice", "openpyxl", "xlsxwriter"])("a workbook that %s wrote", async (name) => {
  const data = readFileSync(`${REPOSITORY}/test/fixtures/formats/${name}.xlsx`);
  const columns = { id: "integer", zip: "string", name: "string", paid: "decimal(8,2)", day: "date" };
  const project = new Sandbox().product(
    data,
    { ...columns, seen: "timestamp", clock: "time", ok: "boolean" },
    { file: "t.xlsx" },
  );
  expect(await project.acceptedText()).toBe(
    'id,zip,name,paid,day,seen,clock,ok\n1,00420,"Zoë 😀\n<&>",1200.50,2026-10-02,2026-10-02T13:00:01Z,09:30:00,true\n',
  );
});
