import { describe, expect, test } from "vitest";
import { nullable, Sandbox } from "../support/sandbox.js";

const names = (refs) =>
  refs.map(({ product, input, column }) => [product, input, column].filter(Boolean).join(".")).sort();

/** Two source products, a(k, x, y) and b(k, z), and a product t with the column r. */
function withRecipe(recipe, a = {}) {
  const project = new Sandbox().product(
    "k,x,y\n1,2,3\n",
    { k: "integer", x: "integer", y: "integer", ...a },
    { id: "a" },
  );
  project.product("k,z\n1,4\n", { k: "integer", z: "integer" }, { id: "b" });
  return project.spec("Product", "t", {
    source: { product: "a" },
    recipe,
    contract: { allow_extra: true, columns: { r: nullable("integer") } },
  });
}

const sql = (text) => [{ sql: text }];

test.each([
  [[{ mutate: { w: "x + 1", r: "case when k > 0 then w.abs() end" } }], "a.k a.x", ""],
  [[{ rename: { r: "x" } }, { filter: "y > 0" }, { distinct: true }, { arrange: "k" }], "a.x", "a.y"],
  [[{ mutate: { r: "sum(x) filter (y > 0) over (partition by k)" } }], "a.x", "a.k a.y"],
  [[{ summarise: { by: "k", columns: { s: "sum(x)", r: "s + count(*)" } } }], "a.x", "a.k"],
  [[{ lookup: { from: "b", by: "k", columns: { r: "z" } } }], "b.z", "a.k b.k"],
  [[{ lookup: { from: "b", by: "k" } }, { mutate: { r: "x" } }], "a.x", ""],
  [[{ lookup: { from: "b", by: "k", unmatched: "drop" } }, { mutate: { r: "x" } }], "a.x", "a.k b.k"],
  [[{ union: "b" }, { mutate: { r: "k + z" } }], "a.k b.k b.z", ""],
  [[{ mutate: { r: "list_transform([x], lambda y: y + 1)[1]" } }], "a.x", ""],
  [[{ mutate: { r: "$business_date - date '2020-01-01'" } }], "", ""],
  [sql("with c(p, q) as (select x, y from data) select q as r from c where p > 0"), "a.y", "a.x"],
  [sql("select (select max(z) from b where b.k = d.k) as r from data d"), "b.z", "a.k b.k"],
  [sql("select x as r from data where exists (from b where z = y)"), "a.x", "a.y b.z"],
  [sql("select * exclude (y) replace (y as k) rename (x as r) from (from data)"), "a.x", ""],
  [sql("select k as r from data full join b using (k)"), "a.k b.k", ""],
  [sql("select k as r from data natural join b"), "a.k", "b.k"],
  [sql("select o.z + x as r from data join (select b.* from b) o on o.k = data.k"), "a.x b.z", "a.k b.k"],
  [sql("select x as r from data semi join b on z = y"), "a.x", "a.y b.z"],
  [sql("select x as r from data union all select z from b"), "a.x b.z", ""],
  [sql("select x as r from data except select z from b"), "a.x", "b.z"],
  [sql("select x + 1 as w, w * 2 as r from data order by y limit 1"), "a.x", "a.y"],
  [sql("select k, max(x) as r from data group by 1 having min(y) > 0"), "a.x", "a.k a.y"],
  [sql("select e as r from data, unnest([x, y]) u(e)"), "a.x a.y", ""],
  [sql("with recursive n(r, s) as (select x, y from data union select s, r from n) select r from n"), "a.x a.y", ""],
])("%j", async (recipe, sources, steering) => {
  const lineage = await withRecipe(recipe).call("columnLineage", "t", "r");
  expect([lineage.complete, names(lineage.sources).join(" "), names(lineage.steering).join(" ")]).toEqual([
    true,
    sources,
    steering,
  ]);
});

test("where it cannot tell, it says so for that column alone", async () => {
  const project = withRecipe(sql("select greatest(*columns('x|y')) as r, k from data"));
  project.edit("specs/Product-t.yaml", '"columns": {', '"columns": { "k": "integer",');
  expect(await project.call("columnLineage", "t", "r")).toMatchObject({
    complete: false,
    unknown: [{ product: "t", column: "r" }],
  });
  expect(await project.call("columnLineage", "t", "k")).toMatchObject({
    complete: true,
    sources: [{ product: "a", column: "k" }],
  });
  expect((await project.cli("lineage t --column r")).stdout).toContain("Incomplete");
});

test("a file's columns are followed even where no spec lists them", async () => {
  const lineageWith = (fx) => {
    const recipe = [
      { lookup: { from: "fx", by: "c" } },
      { mutate: { r: "amount::double * rate::double" } },
      { select: "r" },
    ];
    return new Sandbox()
      .product(undefined, { r: "number" }, { inputs: { fx: { file: "fx.csv", ...fx } }, recipe })
      .call("columnLineage", "t", "r");
  };
  const told = await lineageWith({ contract: { columns: { c: "string", rate: "number" } } });
  expect([told.complete, names(told.sources)]).toEqual([true, ["t.amount", "t.fx.rate"]]);
  expect((await lineageWith({})).complete).toBe(false);
});

test("downstream, and drawn", async () => {
  const project = new Sandbox().insurance();
  const { targets, steering } = await project.json("lineage payments --column policy_id --downstream");
  expect([names(targets), names(steering)]).toEqual([
    ["payment_totals.policy_id"],
    ["monthly_performance.outstanding", "monthly_performance.paid", "payment_totals.paid"],
  ]);
  expect((await project.cli("lineage payment_totals --column paid --format dot")).stdout).toContain(
    '"payments.amount" -> "payment_totals.paid";',
  );
  expect((await project.cli("lineage payments --column amont", { code: 2 })).said).toContain("Did you mean amount?");
});

describe("masks", () => {
  const shown = async (project) => {
    project.edit("specs/Product-t.yaml", '"nullable": true', '"max": -1');
    await project.check();
    return (await project.call("rows", "t")).rows[0].values;
  };
  const secret = { x: { type: "integer", classification: "pii" } };

  test("follow a column through a query, and spare the others", async () => {
    expect(
      await shown(withRecipe(sql("with c as (select k, x + 1 as w, y from data) select w as r, y from c"), secret)),
    ).toEqual({ r: "***", y: "3" });
  });

  test.each([
    "select max(columns('x')) as r, 1 as one from data",
    "select 1 as r, to_json(d) as one from data d",
    "select 1 as r, columns('x') as one from data",
    "select 1 as r, #2 as one from data",
  ])("fall back on the strictest input in %s", async (text) => {
    expect(JSON.stringify(await shown(withRecipe(sql(text), secret)))).not.toContain("2");
  });

  test("cover a file's column that becomes a classified one", async () => {
    const project = new Sandbox().product(
      "id,mail,note\nx,canary,plain\n",
      { id: "integer", note: "string", email: { type: "string", classification: "pii" } },
      { recipe: [{ rename: { email: "mail" } }] },
    );
    await project.check();
    expect((await project.call("rows", "t")).rows[0].values).toEqual({ id: "x", mail: "***", note: "plain" });
  });
});
