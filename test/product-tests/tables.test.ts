// Tests that give the tables of a query, references in tests, and tests that are broken.
import { expect, test } from "vitest";
import { loadProject } from "../../src/index.js";
import { Sandbox } from "../support/sandbox.js";
import { amounts, faultsOf, withTest } from "./support.js";

/** No file of this project exists. */
function shop() {
  const customer = { type: "integer", references: "customers.id" };
  return new Sandbox()
    .product(undefined, { id: "integer", name: "string" }, { id: "customers" })
    .product(undefined, { customer, amount: "integer" }, { id: "orders" })
    .write(
      "specs/t.sql",
      "select id, sum(amount)::bigint as total from Orders join customers on id = customer group by id",
    );
}

async function remediesOf(project, fields, product = "t") {
  return (await withTest(project, fields, product).diagnostics()).map(({ message, remedy }) => `${message} ${remedy}`);
}

test("a test gives the tables of a query, with only the columns that matter", async () => {
  const given = "given:\n  t.orders: [{customer: 1, amount: 2}, {customer: 1, amount: 3}]\n  t.customers: [{id: 1}]";
  expect(await faultsOf(shop(), `${given}\nexpect: {rows: [{id: 1, total: 5}]}`)).toEqual([]);
});

test("a table can be given to a lookup or a rule, and the source by its product's id", async () => {
  const project = shop().spec("Product", "u", {
    source: { product: "orders" },
    recipe: [{ lookup: { from: "customers", by: { customer: "id" } } }, { select: "name" }],
    contract: { columns: { name: "string" } },
    quality: [{ name: "none", sql: "from t" }],
  });
  const given = "given:\n  u.orders: [{customer: 1}]\n  u.customers: [{id: 1, name: Ada}]\n  u.t: []";
  expect(await faultsOf(project, `${given}\nexpect: {rows: [{name: Ada}]}`, { product: "u" })).toEqual([]);
  expect(await remediesOf(project, "given: {u: [], u.orders: []}", "u")).toEqual([expect.stringContaining("input u")]);
});

test("nested values are written as YAML, and keep their digits", async () => {
  const items = "list<struct<sku: string, price: decimal(20,2)>>";
  const project = new Sandbox().product(undefined, { items, other: "list<date>" }, { id: "a", file: "a.jsonl" });
  project.write("specs/t.sql", "select items, items[1].sku as sku from a");
  const row = (price) => `items: [{sku: 007, price: ${price}}]`;
  const fields = (price) =>
    `given: {t.a: [{${row("12345678901234567.10")}}]}\nexpect: {rows: [{${row(price)}, sku: 007}]}`;
  expect(await faultsOf(project, fields("12345678901234567.1"))).toEqual([]);
  expect(await faultsOf(project, fields("12345678901234567.11"))).toHaveLength(1);
});

test("names of tables and of their columns are checked", async () => {
  const project = shop().write("specs/u.sql", "from t");
  expect(await remediesOf(project, "given: {t.order: [], t.customers: [{idd: 1}]}")).toEqual([
    expect.stringContaining("Did you mean t.orders?"),
    "customers has no column idd. Did you mean id?",
  ]);
  expect(await remediesOf(project, "given: {t: []}", "u")).toEqual([expect.stringContaining("u.t")]);
});

test("a reference is checked only against rows that the test gives or asks for", async () => {
  const [project, options] = [shop(), { product: "orders" }];
  const given = "given:\n  orders: [{customer: 9, amount: 1}]";
  const fails = "expect: {failed: ['references:customer']}";
  expect(await faultsOf(project, given, options)).toEqual([]);
  for (const target of ["customers: [{id: 1, name: a}]", "orders.customers: [{id: 1}]"])
    expect(await faultsOf(project, `${given}\n  ${target}`, options)).toContainEqual(
      expect.stringContaining("blocked"),
    );
  project.write("customers.csv", "id,name\n1,a\n");
  expect(await faultsOf(project, `${given}\n${fails}`, options)).toEqual([]);
});

test("a broken test stops validate and test, but not publish", async () => {
  const project = withTest(amounts(), "given: {nothing: []}");
  expect((await project.cli("publish t")).stderr).toContain("The tests in specs/test.yaml have problems");
  await project.cli("validate", { code: 2 });
  await project.cli("test", { code: 2 });
});

test("only problems of tests are ignored", async () => {
  const project = amounts();
  const product = "kind: Product\nid: u\nsource: {product: t}\n";
  const load = async (text) => {
    project.write("specs/more.yaml", text);
    const loaded = await loadProject(project.root, { onBrokenTests() {} }).catch((error) => error);
    loaded.close?.();
    return loaded.graph?.ids() ?? loaded.diagnostics.map(({ line }) => line);
  };
  expect(await load(`kind: Test\nid: x\ngiven: [{\n---\n${product}`)).toEqual(["t", "u"]);
  expect(await load("id: x\ngiven:\n  t: [{ kind: a }]\nkind: Test\n")).toEqual(["t"]);
  expect(await load(`kind: Test\nid: x\n---\n${product.replace("t}", "absent}")}`)).toEqual([6]);
  expect(await load(`kind: Test\nid: x\n${product}`)).toContain(3);
});
