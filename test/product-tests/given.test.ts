import { expect, test } from "vitest";
import { DAY, nullable, Sandbox } from "../support/sandbox.js";
import { amounts, faultsOf } from "./support.js";

test("written values stay as typed", async () => {
  const project = new Sandbox().product(undefined, {
    s: nullable("string"),
    n: nullable("integer"),
    never: nullable("date"),
  });
  const given =
    "given: {t: [{s: 010, n: 9007199254740993}, {s: 1.10, n: null}, {s: ''}, {s: ' a'}, {s: 'null'}, {n: 010}]}\n";
  const rows =
    "[{s: '010', n: '9007199254740993'}, {s: '1.10'}, {s: ''}, {s: ' a'}, {s: 'null'}, {n: 10, never: null}]";
  expect(await faultsOf(project, `${given}expect: {rows: ${rows}}`)).toEqual([]);
  for (const [right, wrong] of [
    ["'010'", "10"],
    ["993", "992"],
    ["'1.10'", "1.1"],
    ["''", "null"],
    ["'null'", "null"],
  ])
    expect(await faultsOf(project, `${given}expect: {rows: ${rows.replace(right, wrong)}}`), wrong).toHaveLength(1);
  expect(await faultsOf(project, "given: {t: [{n: 1.5}]}\nexpect: {failed: ['type:n']}")).toEqual([]);
});

test("rows ignore the file's dialect, and a given file follows it", async () => {
  const columns = { day: { type: "date", format: "%d.%m.%Y" }, amount: "decimal(8,2)", code: "string" };
  const source = {
    encoding: "utf-16le",
    decimal: ",",
    delimiter: ";",
    header: false,
    skip: 1,
    format: "csv",
    nulls: ["NA"],
    columns,
  };
  const project = new Sandbox()
    .product(undefined, { ...columns, day: "date" }, { source })
    .write("other.dat", Buffer.from("title\n02.10.2026;1,50;NB\n", "utf16le"));
  const expected = (code) => `\nexpect: {rows: [{day: 2026-10-02, amount: 1.5, code: ${code}}]}`;
  expect(await faultsOf(project, `given: {t: [{code: NA, amount: 1.50, day: 2026-10-02}]}${expected("NA")}`)).toEqual(
    [],
  );
  expect(await faultsOf(project, `given: {t: other.dat}${expected("NB")}`)).toEqual([]);
  expect(await faultsOf(project, `given: {t: {file: other.dat}}${expected("NB")}`)).toEqual([]);
});

test("rows in place of a product have its types, and it is not built", async () => {
  const project = new Sandbox()
    .insurance()
    .write("totals.csv", "payment_id,policy_id,payment_date,amount\n1,7,2026-01-01,5\n");
  project.remove("fixtures");
  const options = { product: "payment_totals" };
  const rows = "given: {payment_totals: [{policy_id: 7, amount: 1.10}, {policy_id: 7, amount: 2}]}\n";
  expect(await faultsOf(project, `${rows}expect: {rows: [{policy_id: 7, paid: 3.1}]}`, options)).toEqual([]);
  expect(await faultsOf(project, "given: {payment_totals: totals.csv}\nexpect: {rows: [{paid: 5}]}", options)).toEqual(
    [],
  );
  expect(await faultsOf(project, "given: {payment_totals: []}\nexpect: {failed: [nonempty]}", options)).toEqual([]);
});

test("named inputs, no rows and keys that no row has", async () => {
  const project = new Sandbox().product(
    undefined,
    { code: "string", note: nullable("string"), rate: nullable("number"), twice: nullable("number") },
    {
      contract: { allow_empty: true },
      inputs: { fx: { file: "fx.csv", columns: { code: "string", rate: "number" }, extra: "ignore" } },
      recipe: [
        { lookup: { from: "fx", by: "code", unmatched: "keep" } },
        { mutate: { twice: "list_transform([rate], lambda x: x * 2)[1]" } },
      ],
    },
  );
  const fx = "t.fx: [{code: a, rate: 2}]";
  expect(await faultsOf(project, `given: {t: [{code: a}], ${fx}}\nexpect: {rows: [{note: null, twice: 4}]}`)).toEqual(
    [],
  );
  expect(await faultsOf(project, "given: {t: [{code: a}], t.fx: []}\nexpect: {rows: [{code: a, rate: null}]}")).toEqual(
    [],
  );
  expect(await faultsOf(project, `given: {t: [], ${fx}}\nexpect: {rows: []}`)).toEqual([]);
});

test("a lookup's undeclared columns are not taken for the source's", async () => {
  const inputs = { fx: { file: "fx.csv", columns: { code: "string" } } };
  const project = new Sandbox().product(
    undefined,
    { code: "string", name: "string" },
    { inputs, recipe: [{ lookup: { from: "fx", by: "code" } }] },
  );
  expect(
    await faultsOf(project, "given: {t: [{code: a}], t.fx: [{code: a, name: b}]}\nexpect: {rows: [{name: b}]}"),
  ).toEqual([]);
});

test.each(["", "publish: true\n"])("a pinned input reads the real store unless it is given %j", async (head) => {
  const project = amounts().spec("Product", "reader", {
    source: { product: "t", release: "latest" },
    contract: { columns: { id: "integer", amount: "decimal(8,2)" } },
  });
  const faults = (fields) => faultsOf(project, `${head}business_date: ${DAY}\n${fields}`, { product: "reader" });
  expect(await faults("given: {reader: [{id: 9, amount: 1}]}\nexpect: {rows: [{id: 9}]}")).toEqual([]);
  expect(await faults("")).toEqual([`error: t has no release on or before ${DAY}.`]);
  expect(project.exists("releases")).toBe(false);
  await project.publish();
  const runs = project.list("releases/_runs");
  expect(await faults("expect: {rows: [{id: 1}, {id: 2}]}")).toEqual([]);
  expect([project.list("releases/_runs"), project.exists("releases/reader")]).toEqual([runs, false]);
});

test("real releases are no baseline and no cache", async () => {
  const project = amounts({ quality: [{ name: "steady", change: { measure: "count(*)", max: "1%" } }] });
  expect((await project.publish()).status).toBe("published");
  const head = `publish: true\nbusiness_date: ${DAY}\nexpect: {status: published}\n`;
  expect(await faultsOf(project, head)).toEqual([]);
  expect(await faultsOf(project, `${head}given: {t: [{id: 1, amount: 1}]}`)).toEqual([]);
  expect(project.releases()).toEqual(["v000001"]);
});

test("the business date reaches paths and SQL", async () => {
  const project = new Sandbox()
    .product(undefined, { id: "integer", day: "date" }, { recipe: [{ mutate: { day: "$business_date" } }] })
    .write("2025-03-04.csv", "id\n1\n");
  const fields = "business_date: 2025-03-04\ngiven: {t: '{business_date}.csv'}\nexpect: {rows: [{day: 2025-03-04}]}";
  expect(await faultsOf(project, fields)).toEqual([]);
});
