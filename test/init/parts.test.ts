import { expect, test } from "vitest";
import { init } from "../../src/index.js";
import { rows, sql, stored, workbook, zip } from "../formats/support.js";
import { Sandbox } from "../support/sandbox.js";
import { initFrom } from "./support.js";

const ORDERS = rows(["id", "total"], [1, 5], [2, 6]);
const STOCK = rows(["Stock"], [], ["item", "n"], ["nail", 7]);

async function initAll(file, data, options = {}, box = new Sandbox()) {
  if (data) box.write(file, data);
  const { products, warnings } = await init({ directory: box.root, from: [box.path(file)], ...options });
  return { box, ids: products.map(({ id }) => id), warnings: warnings.join("\n") };
}

test("each sheet with a table becomes a product, and the others are named", async () => {
  const mixed = rows(["a", "b"], [1, 2], [3, 4], [], ["c", "d"], [5, 6]);
  const sheets = { Orders: ORDERS, "In stock": STOCK, Empty: "", Mixed: mixed, Old: ORDERS, 売上: ORDERS };
  const { box, ids, warnings } = await initAll("t.xlsx", await workbook(sheets, { hidden: ["Old"] }));
  expect(ids).toEqual(["t_orders", "t_in_stock", "t_3"]);
  expect(await box.acceptedText("t_in_stock")).toBe("item,n\nnail,7\n");
  expect(warnings).toMatch(/hidden sheet "Old"[\s\S]*\(sheet "Mixed"\) has more than one table/);
});

test("a sheet of notes makes no product", async () => {
  const notes = rows(["Exported from the shop"], ["Amounts are net"]);
  const { ids, warnings } = await initAll("t.xlsx", await workbook({ "Read me": notes, Orders: ORDERS }));
  expect([ids, warnings]).toEqual([["t"], expect.stringContaining("seems to hold notes")]);
});

test("--sheet chooses by name or position", async () => {
  const box = new Sandbox().write("t.xlsx", await workbook({ Orders: ORDERS, Stock: STOCK }));
  expect((await box.cli("init --from t.xlsx --sheet Sales", { code: 1 })).said).toContain(
    '--sheet to "Orders" or "Stock"',
  );
  expect((await initAll("t.xlsx", null, { sheet: ["2"] }, box)).ids).toEqual(["t"]);
  expect((await initAll("t.xlsx", null, { sheet: ["orders"] }, box)).ids).toEqual(["t_orders"]);
  expect(await box.acceptedText("t")).toBe("item,n\nnail,7\n");
});

test.each([
  ["a name twice", rows(["a", "a"], [1, 2]), "a,a_2\n1,2\n"],
  ["the header twice", rows(["a", "b"], [1, 2], ["a", "b"], [3, 4]), "a,b\n1,2\n3,4\n"],
  ["a header of two rows", rows([], [null, "Plan"], ["n", "Q1", "Q1"], ["x", 1, 2]), "n,plan_q1,plan_q1_3\nx,1,2\n"],
  ["footnotes", rows(["a", "b"], ["x", 2], ["y", 3], [], ["Notes"], ["Provisional"]), "a,b\nx,2\ny,3\n"],
  ["#N/A", rows(["a", "b"], [1, stored("#N/A", 't="e"')], [2, 3]), "a,b\n1,\n2,3\n"],
  [
    "dates at midnight",
    rows(["a", "b"], [stored(46308, 's="1"'), stored(46308.5, 's="1"')]),
    "a,b\n2026-10-13,2026-10-13T12:00:00Z\n",
  ],
])("a sheet with %s", async (_, sheet, expected) => {
  expect(await (await initFrom(await workbook(sheet, { formats: [22] }), { file: "t.xlsx" })).text()).toBe(expected);
});

test("JSON rows under keys", async () => {
  const { spec, text } = await initFrom('{"n": 1, "data": {"items": [{"id": 1}]}}', { file: "t.json" });
  expect([spec.source.rows, await text()]).toEqual(["data.items", "id\n1\n"]);
  const { ids } = await initAll("t.json", '{"nodes": [{"id": 1}], "links": [{"to": 1}]}');
  expect(ids).toEqual(["t_nodes", "t_links"]);
});

test("the members of an archive", async () => {
  const one = await initFrom(await zip({ "a_20261013.csv": "Sales\n\nid,v\n1,a\n" }), { file: "t.csv.zip" });
  expect([one.spec.source, await one.text()]).toEqual([{ file: "t.csv.zip" }, "id,v\n1,a\n"]);
  const members = { "README.txt": "Hello", "in/a_2026-10.csv": "id\n1\n", "b.xlsx": await workbook(ORDERS) };
  const { box, ids, warnings } = await initAll("t.zip", await zip(members));
  expect([ids, warnings]).toEqual([["t_b", "t_a_2026_10"], expect.stringContaining("README.txt")]);
  expect(box.read("specs/t_a_2026_10.yaml")).toContain("member: in/a_*.csv");
});

test("tables of a DuckDB database keep their types and their key", async () => {
  const box = new Sandbox();
  await sql(`attach '${box.path("shop.db")}' as shop; use shop; create schema s;
    create table "Order lines" (o int, n int, code text, price decimal(6,2), primary key (o, n));
    insert into "Order lines" values (1, 1, '12', 2.5), (1, 2, '13', null); create table s.empty (d date)`);
  await expect(initAll("shop.db", null, {}, box)).rejects.toMatchObject({
    remedy: 'Add --table with one or more of "Order lines" and s.empty.',
  });
  const { spec, types, text } = await initFrom(null, { box, file: "shop.db", table: ['"Order lines"', "s.empty"] });
  expect([spec.source, spec.contract.key]).toEqual([{ duckdb: "shop.db", table: '"Order lines"' }, ["o", "n"]]);
  expect(types).toEqual({ o: "integer", n: "integer", code: "string", price: "decimal(6,2)" });
  expect(await text()).toBe("o,n,code,price\n1,1,12,2.50\n1,2,13,\n");
  expect(box.read("specs/empty.yaml")).toContain("d: date");
});
