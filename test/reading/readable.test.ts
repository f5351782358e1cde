import { gzipSync } from "node:zlib";
import iconv from "iconv-lite";
import { describe, expect, test } from "vitest";
import { LIMITS } from "../../src/base/limits.js";
import { checkNamed, failures, nullable, Sandbox } from "../support/sandbox.js";

const COLUMNS = { id: "integer", name: "string" };
const WORDS = { code: "string", name: "string" };

/** The `readable` check must fail at this row, say why, and quote no value: those in these files say `secret`. */
async function expectUnreadable(sandbox, said, row) {
  const product = await sandbox.check();
  const { status, message, remedy } = checkNamed(product, "readable");
  expect([product.status, status]).toEqual(["blocked", "failed"]);
  expect(`${message} ${remedy}`).toMatch(said);
  // A run id or a hash may contain the same digits.
  expect(JSON.stringify(product)).not.toMatch(/secret|\b1234\b/);
  expect(await sandbox.failingRows()).toEqual(row ? [["readable", row]] : []);
}

describe("a file fails readable", () => {
  test.each([
    ["with too many cells", "id,name\n1,a\n\n2,secret,c\n", /row 4 has 3 cells where 2/, 4],
    ["with an empty surplus cell", "id,name\n1,a\n2,secret,\n3,c\n", /row 3 has 3 cells/, 3],
    ["with too few cells", 'Title\nid,name\n1,"a\nb"\n1234\n', /row 4 has 1 cell /, 4],
    ["with a cell too many in every row", "id,name\n1234,5,\n2,secret, \n", /trailing_delimiter: true/, 2],
    ["that ends in a zero byte", "id,name\n1,a\n2,secret\0", /zero bytes/, 3],
    ["that ends in zero bytes after a row", `id,name\n1,a\n${"\0".repeat(9e6)}`, /zero bytes/, 3],
    ["that ends in zero bytes within quotes", `id,name\n1,"secret${"\0".repeat(99)}`, /zero bytes/, 2],
    ["with zero bytes in its middle", `id,name\n1,a\n2,b${"\0".repeat(512)}secret\n9,c\n`, /zero bytes/, 3],
    ["of nothing but zero bytes", "\0".repeat(4096), /zero bytes/, 1],
    ["with an open quote", 'id,name\n1,a\n2,"secret\n3,c\n', /quote that is not closed/, 3],
    ["with an open quote at its end", 'id,name\n1,a\n2,"secret', /quote that is not closed/, 3],
    ["with text after a quote", 'id,name\n1,"secret" b\n2,c\n', /written twice/, 2],
    ["with a repeated name", "Title\nid,name,Name\n1,secret,b\n", /same name over columns 2 and 3/, 2],
    ["with its header twice", "id,name\n1,a\nid,name\n2,b\n", /row 3 repeats the header/, 3],
    ["in another encoding", Buffer.from("id,name\n1,a\n\n2,secret\xe9\n", "latin1"), /encoding: windows-1252/, 4],
    ["that ends within a character", Buffer.from("id,name\n1,a\xc3", "latin1"), /not UTF-8/, 2],
    ["in UTF-16", Buffer.from("\ufeffid,name\n1,a\n", "utf16le"), /encoding: utf-16le/],
    ["in UTF-16 without a byte order mark", Buffer.from("id,name\n1,a\n", "utf16le").swap16(), /utf-16be/],
    ["of no bytes", "", /no bytes/],
    ["of blank lines", "\n \n", /no header/],
    ["that is packed", gzipSync("id,name\n1,a\n"), /is not text/],
  ])("%s", (_, data, said, row) => expectUnreadable(new Sandbox().product(data, COLUMNS), said, row));

  test("whose gzip is cut short", () => {
    const data = gzipSync("id,name\n1,a\n").subarray(0, -4);
    return expectUnreadable(new Sandbox().product(data, COLUMNS, { file: "t.csv.gz" }), /not a whole gzip/);
  });

  test.each([
    ["holds zero bytes", gzipSync(Buffer.alloc(100)), /zero bytes/, 3],
    ["is zero bytes", Buffer.alloc(30), /not a whole gzip/],
    ["is many zero bytes", Buffer.alloc(3e6), /not a whole gzip/],
  ])("whose last gzip member %s", (_, member, said, row) => {
    const data = Buffer.concat([gzipSync("id,name\n1,a\n"), member]);
    return expectUnreadable(new Sandbox().product(data, COLUMNS, { file: "t.csv.gz" }), said, row);
  });

  test("with a value after the separator that ends its rows", () => {
    const source = { trailing_delimiter: true };
    const sandbox = new Sandbox().product("id,name\n1,a,\n2,b,secret\n", COLUMNS, { source });
    return expectUnreadable(sandbox, /row 3 has a value beyond/, 3);
  });

  test("without a header, and with a cell too many in every row", () => {
    const source = { header: false, columns: COLUMNS };
    return expectUnreadable(new Sandbox().product("1234,5,\n", COLUMNS, { source }), /trailing_delimiter/, 1);
  });

  test.each([
    ["windows-1252", "id,name\n1,é\n"],
    ["windows-1252", "id,name\n1,é"],
    ["windows-1252", "\ufeffid,name\n1,a\n"],
    ["windows-1252", `id,name\n${"1,a\n".repeat(300_000)}2,é\n`],
    ["koi8-r", "id,name\n1,да\n"],
    ["gbk", "id,name\n1,中文\n"],
  ])("that is UTF-8 where the input says %s (%#)", (encoding, data) =>
    expectUnreadable(new Sandbox().product(data, COLUMNS, { source: { encoding } }), /is UTF-8/),
  );

  test("with bad bytes in a column that is ignored", () => {
    const data = Buffer.from("id,name,other\n1,a,secret\xe9\n", "latin1");
    return expectUnreadable(new Sandbox().product(data, COLUMNS, { source: { extra: "ignore" } }), /not UTF-8/, 2);
  });
});

test.each([
  ["id,name\n1,a,\n2,b, \n", { trailing_delimiter: true }],
  ["id,name\n1,a,\n2,b,\nEND,2\n", { trailing_delimiter: true, footer: "^END" }],
  ["id,name\n1,a\n2,b\n", { trailing_delimiter: true }],
  ["id,name,\n1,a,\n2,b,\n", {}],
  ["id,name,\n1,a\n2,b\n", {}],
])("%j is read with %j", async (data, source) => {
  expect(await new Sandbox().product(data, COLUMNS, { source }).acceptedText()).toBe("id,name\n1,a\n2,b\n");
});

test("the members of a gzip file are all read, and a zero byte within a value is kept", async () => {
  const data = Buffer.concat([gzipSync("id,name\n1,a\n"), gzipSync("2,b\0c\n")]);
  const sandbox = new Sandbox().product(data, COLUMNS, { file: "t.csv.gz" });
  expect(await sandbox.acceptedText()).toBe("id,name\n1,a\n2,b\0c\n");
});

describe("a last row of totals", () => {
  const SALES = { region: nullable("string"), sales: "decimal(12,2)" };

  test.each([
    ["region,sales\nWest,1000\nEast,234\nTotal,1234\n", 4],
    ['region;sales\r\nWest;1000.10\r\n\r\nEast;234.20\r\n"Grand total:";1234.3\r\n;\r\n\r\n', 5],
    ["region,sales\nWest,1000\nSubtotal,1000\nEast,234\nSubtotal,234\nTOTAL,1234", 6],
    ["region,sales\nTotal SA,1000\nEast,234\nSum,1234\n", 4],
    ["region,sales\nWest,1000\n\nEast,234\n,1234\n", 5],
    ["region,sales\nWest,1000\n,200\nEast,34\n,1234\n", 5],
    ["sales,region\n1000,West\n200,North\n34,East\n1234,\n", 5],
  ])("fails readable in %j", (data, row) =>
    expectUnreadable(new Sandbox().product(data, SALES), /skip_footer: 1/, row),
  );

  test("is found in the input's spelling, in strings, and by a label in a column that is ignored", () => {
    const source = { thousands: ".", extra: "ignore" };
    const sandbox = new Sandbox().product(
      "region;sales\nWest;1.000,5\nEast;234\nSumme;1.234,5\n",
      { sales: "string" },
      { source },
    );
    return expectUnreadable(sandbox, /skip_footer/, 4);
  });

  test("is found in any file of a glob", () => {
    const sandbox = new Sandbox().product(undefined, SALES, { file: "in/*.csv" });
    sandbox.write("in/1.csv", "region,sales\nWest,1234\nTotal,1234\n").write("in/2.csv", "region,sales\nEast,1\n");
    return expectUnreadable(sandbox, /in\/1.csv ends in a row of totals/, 3);
  });

  test.each([
    [0, 3],
    [1, 2],
  ])("with skip_footer: %i leaves %i rows", async (footer, rows) => {
    const sandbox = new Sandbox().product("region,sales\nWest,1\nEast,2\nTotal,3\n", SALES, {
      source: { skip_footer: footer },
    });
    expect(await sandbox.accepted()).toHaveLength(rows);
  });

  test.each(["region,sales\nShell,1\nBP,2\nTotal,4\n", "region,sales\nA,1\nB,2\nC,3\n", "region,sales\nTotal,0\n"])(
    "needs both a label and a sum, so %j passes",
    async (data) => expect((await new Sandbox().product(data, SALES).check()).status).toBe("completed"),
  );

  test.each([
    ["a,b,c\n1,5,x\n2,6,y\n3,11,\n", "completed"],
    ["a,b,c\n1,x,10\n2,y,20\n3,,30\n", "completed"],
    ["a,b,c\nx,1,5\ny,2,6\n,3,9\n", "completed"],
    ["a,b,c\nAnn,x,10\nBo,y,20\nCy,,30\n", "completed"],
    ["a,b,c\nx,0,0\ny,0,0\nz,0,0\n,0,0\n", "completed"],
    ["a,b,c\nx,EUR,10\ny,EUR,20\n,EUR,30\n", "blocked"],
    ["a,b,c\nx,1,4\ny,2,6\nz,4,8\n,7,6\n", "blocked"],
    ['a,b,c\nx,"1,000",\ny,234,\n,"1,234",\n', "blocked"],
  ])("without a label, %j is %s", async (data, status) => {
    const columns = { a: nullable("string"), b: nullable("string"), c: nullable("string") };
    expect((await new Sandbox().product(data, columns).check()).status).toBe(status);
  });

  test("that fails a type is counted there alone", async () => {
    const product = await new Sandbox().product("id,n\n1,2\n2,3\nTotal,5\n", { id: "integer", n: "integer" }).check();
    expect(failures(product)).toEqual({ "type:id": 1 });
  });
});

describe("the header", () => {
  const byPosition = { columns: { id: { type: "integer", header: 1 }, name: { type: "string", header: 2 } } };

  test.each([
    ["below data", "1234,secret\nid,name\n2,b\n", COLUMNS, {}, /data above the header.*skip: 1/, 1],
    ["sorted among words", "secret,West\ncode,name\nz,West\n", WORDS, {}, /data above the header/, 1],
    [
      "below full rows of text",
      "anna,secret\nbob,Paris\ncode,name\nzoe,Rome\n",
      WORDS,
      {},
      /above the header.*skip: 2/,
      1,
    ],
    ["below all the rows", "Export\nanna,secret\ncode,name\n", WORDS, {}, /above the header.*skip: 2/, 2],
    ["below a code among numeric codes", "A1,secret\ncode,name\n7,b\n", WORDS, {}, /above the header/, 1],
    ["sorted into one column", "anna\nname\nsecret\n", { name: "string" }, {}, /above the header/, 1],
    ["below data in one column", "1234\nid\n2\n", { id: "integer" }, {}, /data above the header/, 1],
    ["below a title in its words", "Name\n\nname\nsecret\n", { name: "string" }, {}, /two rows.*skip: 2/, 3],
    ["below labels in its words", "Code,Name\ncode,name\na,secret\n", WORDS, {}, /two rows.*skip: 1/, 2],
    ["that is missing", "1234,secret\n2,b\n", COLUMNS, byPosition, /header: false/, 1],
  ])("%s is not guessed at", (_, data, columns, source, said, row) =>
    expectUnreadable(new Sandbox().product(data, columns, { source }), said, row),
  );

  test.each([
    ["below a title of its width", "Exported,2026-10-02\nid,name\n1,a\n", {}],
    ["below a title that is one of its names", "Name,\nid,name\n1,a\n", {}],
    ["below a full row that skip passes over", "7,Zoë\nid,name\n1,a\n", { skip: 1 }],
    ["below numbers that skip passes over", "2026,x\nid,name\n1,a\n", { skip: 1 }],
    ["by position, below a title", "Export,\n\nNr,Wer\n1,a\n", byPosition],
    ["by position, without a first name", ",Wer\n1,a\n", byPosition],
    ["of numbers, where skip says so", "2025,2026\n1,a\n", { ...byPosition, skip: 0 }],
  ])("is found %s", async (_, data, source) => {
    expect(await new Sandbox().product(data, COLUMNS, { source }).acceptedText()).toBe("id,name\n1,a\n");
  });

  test("is not a title that has the only required name", async () => {
    const fields = { source: { columns: { name: "string" } }, recipe: [{ select: ["name"] }] };
    const sandbox = new Sandbox().product("Name,Export,\nname,x,y\na,b,c\n", { name: "string" }, fields);
    expect(await sandbox.acceptedText()).toBe("name\na\n");
  });

  test("is not a row with a value that the specs know as a name", async () => {
    const recipe = [{ sql: "select count(*) as revenue from data" }];
    const sandbox = new Sandbox().product(
      "metric,unit\ncost,EUR\nrevenue,USD\ntax,GBP\n",
      { revenue: "integer" },
      { recipe },
    );
    expect(await sandbox.acceptedText()).toBe("revenue\n3\n");
  });
});

describe("limits", () => {
  const long = "x".repeat(LIMITS.recordBytes + 1);
  const names = Array.from({ length: LIMITS.columns }, (_, index) => `k${index}`).join(",");

  test.each([
    ["a long row", `id,name\n1,a\n2,${long}\n`, /longer than 8 MiB/, 3],
    ["a long row far down", `id,name\n${"1,a\n".repeat(500)}2,${long}\n3,b\n`, /longer than 8 MiB/, 502],
    ["a long last row far down", `id,name\n${"1,a\n".repeat(500)}2,${long.repeat(5)}\n`, /longer than 8 MiB/, 502],
    ["a row that is long in bytes", `id,name\n1,${"é".repeat(LIMITS.recordBytes / 2 + 1)}\n`, /longer than 8 MiB/, 2],
    ["a file without line ends", long, /longer than 8 MiB/, 1],
    ["an open quote in a large file", `id,name\n1,"a\n${"2,b\n".repeat(LIMITS.recordBytes / 2)}`, /never closed/, 2],
    ["too many columns", `id,${names}\n`, /2,001 columns, and the limit is 2,000/, 1],
  ])("%s is refused", (_, data, said, row) => expectUnreadable(new Sandbox().product(data, COLUMNS), said, row));

  test.each([
    [LIMITS.columns, "string", "a"],
    [1500, "timestamp", "2026-01-01T00:00:00Z"],
  ])("%i columns of type %s are read", async (width, type, value) => {
    const header = names.split(",").slice(0, width);
    const data = `${header}\n${header.map(() => value)}\n`;
    const sandbox = new Sandbox().product(data, Object.fromEntries(header.map((name) => [name, type])));
    expect(await sandbox.acceptedText()).toBe(data);
  });

  test("a cell of millions of quotes is read", async () => {
    const data = `id,name\n1,"${'""'.repeat(3_500_000)}"\n2,b\n`;
    expect((await new Sandbox().product(data, COLUMNS).acceptedText()) === data).toBe(true);
  });

  test("a row just within the limit is read", async () => {
    const name = long.slice(100);
    const recipe = [{ mutate: { id: "length(name)" } }, { select: ["id"] }];
    const sandbox = new Sandbox().product(`id,name\n1,${name}\n`, { id: "integer" }, { recipe });
    expect(await sandbox.acceptedText()).toBe(`id\n${name.length}\n`);
  });
});

test.each([
  ["gbk", "女"],
  ["utf-16le", "胃"],
  ["utf-32be", "é"],
  ["shift_jis", "東京"],
  ["cp850", "é"],
])("correct %s text is not taken for another encoding", async (encoding, name) => {
  const data = iconv.encode(`id,name\n1,${name}\n`, encoding);
  expect(await new Sandbox().product(data, COLUMNS, { source: { encoding } }).accepted()).toMatchObject([{ name }]);
});

test("a row above the header is data even if a nullable column is empty in it", async () => {
  const columns = { name: "string", city: "string", age: { type: "integer", nullable: true } };
  const project = new Sandbox().product("anna,Berlin,\nname,city,age\nzoe,Rome,3\n", columns);
  expect(failures(await project.check())).toEqual({ readable: 1 });
  expect((await project.write("t.csv", "Staff,October,\n,,\nname,city,age\nzoe,Rome,3\n").check()).rows).toBe(1);
});
