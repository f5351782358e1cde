import iconv from "iconv-lite";
import { describe, expect, test } from "vitest";
import { initFrom } from "./support.js";

const lines = (...rows) => `${rows.join("\n")}\n`;

describe("one column", () => {
  test.each([
    ["1|-20|300", "integer", "1|-20|300"],
    ["1.5|20|-0.25", "decimal(12,2)", "1.50|20.00|-0.25"],
    ["123456789012.5|1", "decimal(18,1)", "123456789012.5|1.0"],
    ["0.30000000000000004|1e-05", "number", "0.30000000000000004|1e-05"],
    ["0.12345678901234567891|1", "decimal(38,20)", "0.12345678901234567891|1.00000000000000000000"],
    ["1,5|20", "decimal(12,1)", "1.5|20.0"],
    ["1.234,50|7,25", "decimal(12,2)", "1234.50|7.25"],
    ["1,234.50|7.25", "decimal(12,2)", "1234.50|7.25"],
    ["1\u202f234,50|7,25", "decimal(12,2)", "1234.50|7.25"],
    ["1’234.50|7.25", "decimal(12,2)", "1234.50|7.25"],
    ["1,250|776", "integer", "1250|776"],
    ["0.125|1.234", "decimal(12,3)", "0.125|1.234"],
    ["TRUE|false", "boolean", "true|false"],
    ["2026-10-02|2026-01-31", "date", "2026-10-02|2026-01-31"],
    ["01/02/2024|13/02/2024", "date", "2024-02-01|2024-02-13"],
    ["1/2/2024|2/13/2024", "date", "2024-01-02|2024-02-13"],
    ["01.02.2024|2024-03-04", "date", "2024-02-01|2024-03-04"],
    ["3 May 2024|4 May 2024", "date", "2024-05-03|2024-05-04"],
    ["Jan 5, 2024|Feb 6, 2024", "date", "2024-01-05|2024-02-06"],
    ["09:30|17:05:10", "time", "09:30:00|17:05:10"],
    ["2026-10-02T13:00:00+02:00|2026-10-02 01:00", "timestamp", "2026-10-02T11:00:00Z|2026-10-02T01:00:00Z"],
    ["31.12.2025 23:59|01.01.2026 00:00", "timestamp", "2025-12-31T23:59:00Z|2026-01-01T00:00:00Z"],
    ["(45.10)|7.25-|−1.00|2", "decimal(12,2)", "-45.10|-7.25|-1.00|2.00"],
    ["$1,200.50|-$7.25|3", "decimal(12,2)", "1200.50|-7.25|3.00"],
    ["1.200,50 €|7,25 €", "decimal(12,2)", "1200.50|7.25"],
    ["CHF 1'200.50|CHF 7", "decimal(12,2)", "1200.50|7.00"],
    ["12.5%|0|7%", "decimal(12,3)", "0.125|0.000|0.070"],
    ["Tue, 13 Oct 2026|14OCT2026", "date", "2026-10-13|2026-10-14"],
    ["１２．５|7", "decimal(12,1)", "12.5|7.0"],
    ["5|NA|-", "integer", "5||"],
  ])("%s is %s", async (given, type, expected) => {
    const { types, box } = await initFrom(lines("n;v", ...given.split("|").map((value) => `1;${value}`)));
    expect(types.v).toBe(type);
    expect((await box.accepted()).map(({ v }) => v).join("|")).toBe(expected);
  });

  test.each([
    ["007|12", ""],
    ["+4930123456|+41441234567", ""],
    ["12E3|5", ""],
    ["12345678901234567890|1", ""],
    ["yes|no", ""],
    ["$5|€6", "it mixes $ and €"],
    ["12.5%|7", ""],
    ["(1)|(2)", ""],
    ["EUR100|EUR200", ""],
    ["1.5|2|#DIV/0!", 'but "#DIV/0!" does not'],
    ["NA|DE", ""],
    ["2026-02-30|2026-01-01", ""],
    ["1.234|5.678", 'thousands: "."'],
    ["1,234|5,678", 'decimal: ","'],
    ["1.125|2", 'thousands: "."'],
    ["01/02/2024|03/04/2024", 'format: "%d/%m/%Y" or "%m/%d/%Y"'],
    ["31.12.65|01.01.99", 'format: "%d.%m.%y"'],
  ])("%s stays text", async (given, advice) => {
    const { types, box, notes } = await initFrom(lines("n;v", ...given.split("|").map((value) => `1;${value}`)));
    expect(types.v).toBe("string");
    expect((await box.accepted()).map(({ v }) => v).join("|")).toBe(given);
    expect(notes).toContain(advice);
    expect(box.read("specs/t.yaml").replace(/\n +#/g, "")).toContain(advice);
  });

  test("every row counts, not the first ones", async () => {
    const rows = Array.from({ length: 5000 }, (_, row) => `${row},${row},${row},01/02/2024,`);
    const { types } = await initFrom(lines("a,b,c,d,e", ...rows, "x,0.5,007,13/02/2024,4", "1,1,1,01/02/2024,"));
    expect(types).toEqual({ a: "string", b: "decimal(12,1)", c: "string", d: "date", e: "integer" });
  });
});

describe("whole files", () => {
  test.each([
    ["titles", "Report\n\nid,v\n1,a\n2,b\n", "id,v\n1,a\n2,b\n"],
    ["a title of two cells", "Printed,today,\nid,v,w\n1,a,x\n2,b,y\n", "id,v,w\n1,a,x\n2,b,y\n"],
    ["a short title of two cells", "Printed,2026-10-02\nid,v,w\n1,a,x\n2,b,y\n", "id,v,w\n1,a,x\n2,b,y\n"],
    ["no header", "1,Ann,2.5\n2,Bo,3.5\n", "column_1,column_2,column_3\n1,Ann,2.5\n2,Bo,3.5\n"],
    ["years as headers", "land,2020,2019\nDE,1,2\nFR,3,4\n", "land,2020,2019\nDE,1,2\nFR,3,4\n"],
    ["more commas than separators", "a;b\n1,5;2,5\n3,5;4,5\n", "a,b\n1.5,2.5\n3.5,4.5\n"],
    ["one column of decimal commas", "a\n1,5\n3,5\n", "a\n1.5\n3.5\n"],
    ["as many commas as separators", "a;b, net\nx;1,5\ny;2,5\n", "a,b_net\nx,1.5\ny,2.5\n"],
    ["a sep line", "sep=;\r\na;b\r\n1;x\r\n", "a,b\n1,x\n"],
    [
      "odd headers",
      'a,A,,%,"x: #y",Price $,Price %,\n1,2,3,4,5,6,7,\n',
      "a,a_2,column_3,column_4,x_y,price,price_7\n1,2,3,4,5,6,7\n",
    ],
    ["headers that YAML would type", "null,true,no,1e3\nx,y,z,w\n", "null,true,no,1e3\nx,y,z,w\n"],
    ["no rows", "a,b\n", "a,b\n"],
    ["a total in a numeric column", "n,v\n1,5\n2,6\nTotal,11\n", "n,v\n1,5\n2,6\n"],
    ["a total that adds up", "n,v\na,5\nb,6\n\nTotal,11\n\nSource: us\n\n", "n,v\na,5\nb,6\n"],
    ["a total that is cut short", "n,v,w\na,5,x\nb,6,y\nTotal,11\n", "n,v,w\na,5,x\nb,6,y\n"],
    ["a total without a label", "n,v\na,5\nb,6\n,11\n", "n,v\na,5\nb,6\n"],
    ["a byte order mark before a quoted name", '\ufeff"n,",v\r\na,5\r\nb,6\r\n,11\r\n', "n,v\na,5\nb,6\n"],
    ["a firm called Total", "n,v\nShell,5\nBP,6\nTotal,7\n", "n,v\nShell,5\nBP,6\nTotal,7\n"],
    ["a last row with only a name", "n,v\nAnn Lee,5\nBo Ek,\n", "n,v\nAnn Lee,5\nBo Ek,\n"],
    ["NA as a country and as no value", "land,v,w\nNA,NA,-\nDE,2,3\n", "land,v,w\nNA,,\nDE,2,3\n"],
    ["NA as a country beside decimal commas", "land;v\nNA;NA\nDE;2,5\n", "land,v\nNA,\nDE,2.5\n"],
    ["NA as a country beside grouped digits", "land;v\nNA;NA\nDE;1.002,5\n", 'land,v\nNA,NA\nDE,"1.002,5"\n'],
    ["a column that settles another's commas", "a;b\n1,5;1,234\n", "a,b\n1.5,1.234\n"],
    ["columns that disagree", "a;b;c\n1.5;2,5;1,234\n", 'a,b,c\n1.5,2.5,"1,234"\n'],
    ["a column that settles another's days", "a,b\n13/01/2024,01/02/2024\n", "a,b\n2024-01-13,2024-02-01\n"],
    ["two date formats", "a,b\n13/01/2024,02.03.2024\n", "a,b\n2024-01-13,2024-03-02\n"],
    [
      "digits that only a name explains",
      "order_date,n,version\n20240131,20240131,1.10\n",
      "order_date,n,version\n2024-01-31,20240131,1.10\n",
    ],
  ])("%s", async (_, given, expected) => {
    expect(await (await initFrom(given)).text()).toBe(expected);
  });

  test("a German export in its own encoding", async () => {
    const text =
      "Umsätze;;\r\n;;\r\nKunden-Nr.;Größe in €;Datum\r\n007;1.234,50;01.02.2026\r\n008;7,00;15.02.2026\r\nSumme;1.241,50;\r\n";
    const made = await initFrom(iconv.encode(text, "windows-1252"), { encoding: "windows-1252" });
    expect(made.spec.source).toEqual({
      file: "t.csv",
      encoding: "windows-1252",
      footer: "^Summe\\b",
      thousands: ".",
      date_format: "%d.%m.%Y",
    });
    expect(await made.text()).toBe("kunden_nr,größe_in,datum\n007,1234.50,2026-02-01\n008,7.00,2026-02-15\n");
  });

  test.each([
    ["n,v\na,5\nb,6\nTotal,11\n\nSource: us\n", { footer: "^Total\\b" }],
    ["n,v\na,5\nb,6\n(2 rows)\n", { footer: "^\\(\\d+ rows\\b" }],
    ["n,v\na,5\nb,6\n# made by us\n# made today\n", { footer: "^# made\\b" }],
    ["m,n,v\nx,a,5\ny,b,6\n,Total,11\n", { footer: "^\\W*Total\\b" }],
    ["n,v\nTotal SA,5\nb,6\nTotal,11\n", { footer: "^Total(,|$)" }],
    ["n,v\na,5\nb,6\n,11\n", { skip_footer: 1 }],
    ["n,v\n1,5\n2,6\nTotal,12\n", { footer: "^Total\\b", check_totals: false }],
    ["n;v\na;1.234\nb;5.678\nTotal;6.912\n", { footer: "^Total\\b" }],
    ["n;v;d\na;1 200,50;13 Oct 2026\nb;(7,25);2026/10/14\n", {}],
    ["n;v\na;0,125\nb;7\n", { decimal: "," }],
    ["n;v\na;1,200.50\nb;$7\n", { thousands: ",", currency: "$" }],
    ["n,v\na,13.10.2026\nb,14.10.2026\n", { date_format: "%d.%m.%Y" }],
    ["n,v\na,5,\nb,6,\n", { trailing_delimiter: true }],
    ['n,"Net\namount"\r\na,5\r\nb,6\r\n', {}],
  ])("%j gets %j, and its two rows are read", async (given, settings) => {
    const { spec, box } = await initFrom(given);
    expect(spec.source).toEqual({ file: "t.csv", ...settings });
    expect(await box.accepted()).toHaveLength(2);
  });

  test.each([
    ["id,v\n1,a\n2,a\n", "id"],
    ["v,t_id\na,x\na,y\n", "t_id"],
    ["id,v\n1,a\n1,b\n", undefined],
    ["id,v\n1,a\n,b\n", undefined],
    ["amount,customer_id\n1,1\n2,2\n", undefined],
  ])("the key of %j is %s", async (given, key) => {
    expect((await initFrom(given)).spec.contract.key).toBe(key);
  });

  test("only columns with nulls are nullable", async () => {
    const { spec } = await initFrom("a,b,c\n1,,NA\n2,x,3\n");
    expect(spec.source.nulls).toEqual(["NA"]);
    expect(spec.contract.columns).toEqual({
      a: "integer",
      b: { type: "string", nullable: true },
      c: { type: "integer", nullable: true },
    });
  });
});
