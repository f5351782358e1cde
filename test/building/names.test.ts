import { createHash } from "node:crypto";
import { describe, expect, test } from "vitest";
import { checkNamed, failures, Sandbox } from "../support/sandbox.js";

const COLUMNS = { id: "integer", price: "integer" };
const [OLD, NEW] = ["id,price\n1,10\n", "id,price\n1,99\n2,98\n"];
const PIN = { product: "prices", release: "v1" };

/** The first release of prices has OLD, and its file now has NEW. */
async function withPrices() {
  const project = new Sandbox().product(OLD, COLUMNS, { id: "prices", key: "id" });
  await project.publish({ id: "prices" });
  return project.write("prices.csv", NEW).write("t.csv", "id\n1\n2\n");
}

const reader = (project, fields) => project.spec("Product", "t", { contract: { columns: COLUMNS }, ...fields });
const messages = async (project) => (await project.diagnostics()).map(({ message }) => message);

/** Each gives the one row that the input has, and something else for today's two rows. */
const USES = {
  "a sql step": { recipe: [{ sql: "select * from Prices" }] },
  "a subquery in a filter": { recipe: [{ filter: "price = (select max(price) from prices)" }] },
  "a subquery in mutate": { recipe: [{ mutate: { price: "(select max(price) from prices)" } }] },
  "a lookup": { recipe: [{ select: "id" }, { lookup: { from: "prices", by: "id" } }] },
  "a union": { recipe: [{ union: "prices" }, { distinct: true }] },
  "a check rule": { quality: [{ check: "price in (select price from prices)" }] },
  "a sql rule": { quality: [{ sql: "select price from prices except select price from data" }] },
  references: { contract: { columns: { id: "integer", price: { type: "integer", references: "prices.price" } } } },
};

describe("a product's id means the input that reads it", () => {
  test.each(Object.entries(USES))("in %s", async (_, fields) => {
    const project = reader(await withPrices(), { source: PIN, ...fields });
    const rows = [{ id: 7, price: 70 }];
    project.spec("Test", "given", { product: "t", given: { t: rows }, expect: { rows } });
    expect(await project.acceptedText()).toBe(OLD);
    // The product is not built, so its file is not needed.
    project.remove("prices.csv");
    expect((await project.call("run", { select: ["t"] })).products.map(({ id }) => id)).toEqual(["t"]);
    expect((await project.call("test")).tests).toMatchObject([{ status: "passed" }]);
    reader(project, { source: { product: "prices" }, ...fields });
    expect((await project.call("test")).tests).toMatchObject([{ status: "passed" }]);
  });

  test("a named input too, in runs, tests and column lineage", async () => {
    const project = reader(await withPrices(), {
      source: { file: "t.csv" },
      inputs: { old: PIN },
      recipe: [{ lookup: { from: "prices", by: "id", unmatched: "drop" } }],
    });
    expect(await project.acceptedText()).toBe(OLD);
    const rows = [{ id: 2, price: 5 }];
    project.spec("Test", "given", { product: "t", given: { "t.old": rows }, expect: { rows } });
    project.spec("Test", "empty", { product: "t", given: { "t.old": [] }, expect: { failed: ["nonempty"] } });
    expect((await project.call("test")).tests).toMatchObject([{ status: "passed" }, { status: "passed" }]);
    expect((await project.call("columnLineage", "t", "price")).sources).toEqual([
      { product: "prices", column: "price" },
    ]);
  });

  test("a swapped file reaches every name of the input", async () => {
    const project = reader(await withPrices(), { source: { product: "prices" }, ...USES["a sql step"] });
    project.write("other.csv", "id,price\n3,30\n");
    expect(await project.acceptedText("t", { sources: { prices: project.path("other.csv") } })).toBe(
      "id,price\n3,30\n",
    );
  });

  test("rows that the input's contract quarantines are not in it", async () => {
    const quality = [{ check: "price < 99", action: "quarantine", threshold: "1 row" }];
    const source = { product: "prices", contract: { columns: COLUMNS, quality } };
    const project = reader(await withPrices(), { source, ...USES["a sql step"] });
    expect(await project.acceptedText()).toBe("id,price\n2,98\n");
  });

  test("another input's contract can use it, and quarantine by it", async () => {
    const columns = { id: { type: "integer", references: "prices.id" } };
    const quality = [{ sql: "select id from data except select id from prices" }];
    const project = reader(await withPrices(), {
      source: PIN,
      inputs: { ids: { file: "t.csv", contract: { columns, quality } } },
      quarantine_invalid: "1 row",
    });
    expect(await project.check()).toMatchObject({ status: "completed", quarantined: 1 });
  });

  test("an input's contract can refer to that input, but its SQL says data", async () => {
    const columns = { id: "integer", price: { type: "integer", references: "prices.price" } };
    const project = reader(await withPrices(), { source: { ...PIN, contract: { columns } } });
    expect(checkNamed(await project.check(), "references:price").status).toBe("passed");
    reader(project, { source: { ...PIN, contract: { columns, quality: [{ sql: "from prices" }] } } });
    expect(await messages(project)).toEqual(["The input prices has not been read yet."]);
  });

  test("a reference fails against the pinned release, though today's data would pass", async () => {
    const columns = { id: { type: "integer", references: "prices.id" } };
    const project = reader(await withPrices(), {
      source: { file: "t.csv" },
      inputs: { old: PIN },
      contract: { columns },
    });
    expect(failures(await project.check())).toEqual({ "references:id": 1 });
  });

  test("a reference to a column that the pinned release lacks does not pass", async () => {
    const project = (await withPrices()).product(
      "id,price,code\n1,1,1\n",
      { ...COLUMNS, code: "integer" },
      { id: "prices" },
    );
    project.product("code\n1\n", { code: { type: "integer", references: "prices.code" } }, { inputs: { old: PIN } });
    expect(checkNamed(await project.check(), "schema")).toMatchObject({
      status: "failed",
      message: "code refers to prices.code, but that input has no such integer column.",
    });
  });
});

describe("two inputs of one product", () => {
  const both = { source: { product: "prices" }, inputs: { old: PIN } };

  test.each(Object.entries(USES))("make its id ambiguous in %s", async (_, fields) => {
    const project = reader(new Sandbox().product(OLD, COLUMNS, { id: "prices" }), { ...both, ...fields });
    expect((await messages(project)).join().toLowerCase()).toBe(
      "in t, prices could mean the source or the input old, which read different releases.",
    );
  });

  test("are fine by their own names, or where one is named after the product", async () => {
    const sql = (name) => [{ sql: `select id, data.price - x.price as price from data join ${name} x using (id)` }];
    const project = reader(await withPrices(), { ...both, recipe: sql("old") });
    expect(await project.acceptedText()).toBe("id,price\n1,89\n");
    reader(project, { ...both, inputs: { prices: PIN }, recipe: sql("prices") });
    expect(await project.acceptedText()).toBe("id,price\n1,89\n");
  });

  test("are fine with the same release, until a test gives one of them", async () => {
    const inputs = { old: { ...PIN, release: "v000001" } };
    const project = reader(await withPrices(), { source: PIN, inputs, ...USES["a sql step"] });
    expect(await project.acceptedText()).toBe(OLD);
    project.spec("Test", "given", { product: "t", given: { "t.old": [] } });
    expect(await messages(project)).toEqual([
      "With these given rows, Prices in t could mean the source or the input old.",
    ]);
  });
});

test("lineage gives each release the hash of the file that it read", async () => {
  const project = reader(await withPrices(), { source: { product: "prices" }, inputs: { old: PIN } });
  await project.publish();
  const [old, now] = [OLD, NEW].map((text) => createHash("sha256").update(text).digest("hex"));
  const { nodes, edges } = await project.call("lineage", "t@v1");
  const fileOf = (product) => nodes.find(({ id }) => id === edges.find(({ to }) => to === product).from);
  expect(fileOf("prices@v000001")).toMatchObject({ path: "prices.csv", sha256: old });
  expect(fileOf("prices")).toMatchObject({ path: "prices.csv", sha256: now });
  expect((await project.cli("lineage t@v1")).stdout).toContain(
    `prices@v000001\n   └─ prices.csv sha256:${old.slice(0, 12)}`,
  );
});
