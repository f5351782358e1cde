import { expect, test } from "vitest";
import { rows, workbook } from "../formats/support.js";
import { checkNamed, failures, Sandbox } from "../support/sandbox.js";

const COLUMNS = { id: "string", amount: "decimal(8,2)" };
const COUNTED = { name: "counted", assert: "count(*) = (select sum(cast(c2 as integer)) from footer)" };
const SUMMED = { name: "summed", assert: "sum(amount) = (select sum(cast(c3 as decimal(8,2))) from footer)" };
const withTrailer = (trailer, { source, columns = COLUMNS, ...fields } = {}) =>
  new Sandbox().product(`id,amount\na,10.50\nb,2\n${trailer}\n`, columns, {
    source: { footer: "^END", ...source },
    quality: [COUNTED, SUMMED],
    ...fields,
  });

test("rules compare the rows with the footer's cells", async () => {
  expect(await withTrailer('END, 2 ,"12.50"').check()).toMatchObject({ status: "completed", rows: 2 });
  const product = await withTrailer("END,417,12.50").check();
  expect(failures(product)).toEqual({ counted: 1 });
  expect(checkNamed(product, "counted").message).toContain("417");
});

test("a cell that is absent, empty or not a number never passes", async () => {
  expect(failures(await withTrailer("END,").check())).toEqual({ counted: 1, summed: 1 });
  expect((await withTrailer("END,two,12.50").check()).status).toBe("blocked");
});

test("line has the whole row, as text and never as SQL", async () => {
  const quality = [{ assert: "(select count(*) from footer where line in ('END,it''s', '$business_date);--')) = 2" }];
  expect((await withTrailer(`"END",it's\n\n$business_date);--`, { quality }).check()).status).toBe("completed");
});

test("a query compares each file of a glob with its own footer", async () => {
  const sql =
    "select file_name from footer where cast(c2 as integer) <> (select count(*) from data where sent = file_name)";
  const source = { file: "t*", footer: "^END", columns: { sent: { from: "file_name" } } };
  const project = withTrailer("END,2", {
    source,
    columns: { ...COLUMNS, sent: "string" },
    quality: [{ name: "each", sql }],
  });
  project.write("t2.xlsx", await workbook(rows(["id", "amount"], ["c", 1], ["END", 1], ["note"])));
  expect((await project.check()).status).toBe("completed");
  expect(failures(await project.write("t3.csv", "id,amount\nd,1\nEND,5\n").check())).toEqual({ each: 1 });
});

test("an input's contract reads its own footer, and the product's rules read the source's", async () => {
  const quality = [{ name: "own", assert: "count(*) = (select cast(c2 as integer) from footer)" }];
  const other = { file: "other.csv", footer: "^END", contract: { columns: { code: "string", n: "string" }, quality } };
  const project = withTrailer("END,2,12.50", { inputs: { other } });
  project.write("other.csv", "code,n\nx,y\nEND,1\n");
  expect((await project.check()).status).toBe("completed");
  expect(failures(await project.write("other.csv", "code,n\nx,y\nEND,2\n").check())).toEqual({ own: 1 });
});

test("no value of the footer is shown if a column is classified", async () => {
  const columns = { id: { type: "string", classification: "confidential" }, amount: "decimal(8,2)" };
  const product = await withTrailer("END,98765,12.50", { columns }).check();
  expect([failures(product), JSON.stringify(product.checks)]).toEqual([
    { counted: 1 },
    expect.not.stringMatching(/98,?765/),
  ]);
});

test("validate says why there is no footer, and knows its columns", async () => {
  const messages = async (options) => (await withTrailer("END", options).diagnostics()).map(({ message }) => message);
  expect(await messages({ source: { footer: undefined }, quality: [COUNTED] })).toEqual([
    "Only a rule can read footer, and only if the input has one.",
  ]);
  const inputs = { other: { file: "other.csv", skip_footer: 1 } };
  expect(await messages({ source: { footer: undefined }, quality: [COUNTED], inputs })).toEqual([
    "The source has no footer.",
  ]);
  expect(await messages({ quality: [{ assert: "count(*) = (select length(lines) from footer)" }] })).toEqual([
    expect.stringContaining("lines"),
  ]);
});

test("an input called footer keeps its name", async () => {
  const options = {
    inputs: { footer: { file: "f.csv", columns: { n: "integer" } } },
    quality: [{ assert: "count(*) = (select n from footer)" }],
  };
  expect((await withTrailer("END", options).write("f.csv", "n\n2\n").check()).status).toBe("completed");
});

test("a test skips those rules for rows that it writes, and runs them for a file", async () => {
  const project = withTrailer("END,3,12.50");
  project.spec("Test", "inline", {
    product: "t",
    given: { t: [{ id: "a", amount: 1 }] },
    expect: { rows: 1 },
  });
  project.spec("Test", "file", { product: "t", given: { t: "t.csv" }, expect: { failed: ["counted"] } });
  expect((await project.cli("test")).said).toMatch(/2 (tests )?passed/);
});
