import { describe, expect, test } from "vitest";
import { checkNamed, failures, nullable, Sandbox } from "../support/sandbox.js";

const DATA = "id,g,v\n3,b,30\n1,a,10\n4,a,40\n2,b,20\n";
const source = { columns: { id: "integer", g: "string", v: "integer" } };

/** The output of a recipe whose columns are all accepted, as text. */
function result(recipe, { data = DATA, ...fields } = {}) {
  const first = fields.first ?? "id";
  const contract = { allow_extra: true };
  return new Sandbox()
    .product(data, { [first]: nullable("string") }, { source, recipe, contract, inputs: fields.inputs })
    .acceptedText();
}

test.each([
  [
    "later mutate entries see earlier ones",
    [{ mutate: { v: "v + 1", w: "v * 2", id: "w - v" } }],
    "id,g,v,w\n31,b,31,62\n11,a,11,22\n41,a,41,82\n21,b,21,42\n",
  ],
  [
    "an earlier entry does not see a later one",
    [{ mutate: { w: "v", v: "0" } }, { drop: "g" }],
    "id,v,w\n3,0,30\n1,0,10\n4,0,40\n2,0,20\n",
  ],
  [
    "windows keep the rows' order",
    [{ mutate: { v: "sum(v) over (partition by g order by id)" } }],
    "id,g,v\n3,b,50\n1,a,10\n4,a,50\n2,b,20\n",
  ],
  ["filter drops false and null", [{ filter: "nullif(v, 30) > 10" }], "id,g,v\n4,a,40\n2,b,20\n"],
  ["filter takes windows", [{ filter: "v = max(v) over (partition by g)" }], "id,g,v\n3,b,30\n4,a,40\n"],
  ["rename can swap", [{ rename: { id: "v", v: "id" } }, { select: ["ID", "v"] }], "id,v\n30,3\n10,1\n40,4\n20,2\n"],
  [
    "summarise orders by its groups",
    [{ summarize: { by: "g", columns: { id: "count(*)", s: "sum(v)", m: "s / 2" } } }],
    "id,g,s,m\n2,a,50,25.0\n2,b,50,25.0\n",
  ],
  ["distinct keeps the first", [{ mutate: { id: "g" } }, { select: "id" }, { distinct: true }], "id\nb\na\n"],
  [
    "distinct after arrange",
    [{ arrange: "v" }, { mutate: { id: "g" } }, { select: "id" }, { distinct: true }],
    "id\na\nb\n",
  ],
  ["arrange is stable, and outlives its columns", [{ arrange: ["g desc"] }, { select: "id" }], "id\n3\n2\n1\n4\n"],
  [
    "arrange puts nulls last",
    [{ mutate: { v: "nullif(v, 40)" } }, { arrange: "v DESC" }, { select: "id" }],
    "id\n3\n2\n1\n4\n",
  ],
  [
    "row_number follows arrange",
    [{ arrange: "v desc" }, { mutate: { v: "row_number() over ()" } }, { drop: "g" }],
    "id,v\n4,1\n3,2\n2,3\n1,4\n",
  ],
  [
    "a query keeps its own order",
    [{ sql: "with big as (from data where v > 10) select id from big order by v" }],
    "id\n2\n3\n4\n",
  ],
  [
    "a query sees no working columns",
    [{ arrange: "id" }, { sql: "select * from data" }],
    "id,g,v\n1,a,10\n2,b,20\n3,b,30\n4,a,40\n",
  ],
  [
    "many steps",
    Array(40).fill({ mutate: { v: "v + (select min(id) from data)" } }),
    "id,g,v\n3,b,70\n1,a,50\n4,a,80\n2,b,60\n",
  ],
  [
    "a column may be called rowid",
    [{ mutate: { rowid: "-id" } }, { sql: "select id, rowid from data" }],
    "id,rowid\n3,-3\n1,-1\n4,-4\n2,-2\n",
  ],
])("%s", async (_, recipe, expected) => {
  expect(await result(recipe)).toBe(expected);
});

test("the key orders the output, unless arrange does", async () => {
  const project = new Sandbox().product("id\n10\n9\n11\n", { id: "integer" }, { key: "id" });
  expect(await project.acceptedText()).toBe("id\n9\n10\n11\n");
  project.product(
    undefined,
    { id: "integer" },
    { key: "id", recipe: [{ arrange: "id desc" }], outputs: [{ id: "p", target: { file: "p.csv" } }] },
  );
  await project.publish();
  expect([await project.acceptedText(), project.read("p.csv")]).toEqual(Array(2).fill("id\n11\n10\n9\n"));
});

test("order holds on a table that the engine splits among threads", async () => {
  const size = 300_000;
  const data = `id,g\n${Array.from({ length: size }, (_, n) => `${size - n},${n % 3}\n`).join("")}`;
  const project = new Sandbox().write("x.csv", "g,w\n0,zero\n");
  const inputs = { x: { file: "x.csv" } };
  project.product(
    data,
    { id: "integer", g: "string" },
    { inputs, recipe: [{ lookup: { from: "x", by: "g", unmatched: "keep" } }, { drop: "w" }] },
  );
  expect((await project.acceptedText()) === data).toBe(true);
  project.product(
    undefined,
    { g: "string", id: "integer", z: "integer" },
    { key: "g", recipe: [{ arrange: "id" }, { summarise: { by: "g", columns: { z: "last(id)", id: "first(id)" } } }] },
  );
  expect(await project.acceptedText()).toBe(`g,id,z\n0,3,${size}\n1,2,${size - 1}\n2,1,${size - 2}\n`);
});

test("union matches by name, keeps every digit, and fills what one side lacks", async () => {
  const project = new Sandbox().write("x.csv", "v,id,note\n0.125,9,n\n");
  const inputs = { x: { file: "x.csv" } };
  project.product(
    "id,v\n5,7\n",
    { id: "integer", v: "decimal(6,3)", note: nullable("string") },
    { source: { columns: { v: "integer" } }, inputs, recipe: [{ union: ["x", "x"] }] },
  );
  expect(await project.acceptedText()).toBe("id,v,note\n5,7.000,\n9,0.125,n\n9,0.125,n\n");
  project.edit("specs/Product-t.yaml", '"contract": {', '"contract": { "key": "id",');
  await project.check();
  expect((await project.call("rows", "t")).rows.map(({ file, row }) => [file, row])).toEqual([
    ["x.csv", 2],
    ["x.csv", 2],
  ]);
});

describe("a recipe's result", () => {
  const computing = (type, expression) =>
    new Sandbox().product("v\n10.00\n", { v: "decimal(6,2)", w: type }, { recipe: [{ mutate: { w: expression } }] });

  test.each([
    ["decimal(6,2)", "v / 3", "round(w, 2)"],
    ["number", "v / 0", "division by zero"],
    ["decimal(4,2)", "v * 100", "too large"],
    ["integer", "v / 4", "round(w, 0)"],
    ["date", "timestamp '2026-10-02 13:00:00'", "time of day"],
  ])("is not forced into %s from %s", async (type, expression, hint) => {
    const product = await computing(type, expression).check();
    expect(failures(product)).toEqual({ "type:w": 1 });
    expect(checkNamed(product, "type:w").remedy).toContain(hint);
  });

  test("is checked for a key again where conversion can merge values", async () => {
    const recipe = [{ summarise: { by: "k", columns: { n: "count(*)" } } }];
    const project = new Sandbox().product(
      "k\n1\n01\n",
      { k: "integer", n: "integer" },
      { key: "k", source: { columns: { k: "string" } }, recipe },
    );
    expect(failures(await project.check())).toEqual({ unique_key: 2 });
  });

  test("is checked for a key again where a step changed it", async () => {
    const project = new Sandbox().product("id\n1\n2\n", { id: "integer" }, { key: "id" });
    for (const recipe of [[{ mutate: { id: "1" } }], [{ union: "t" }], [{ sql: "select 1 id from data" }]]) {
      project.spec("Product", "next", {
        source: { product: "t" },
        recipe,
        contract: { key: "id", columns: { id: "integer" } },
      });
      expect(Object.keys(failures(await project.check("next")))).toEqual(["unique_key"]);
    }
  });

  test("that the engine cannot compute blocks, naming the expression and no value", async () => {
    const recipe = [{ mutate: { a: "upper(s)" } }, { mutate: { a: "s::integer" } }, { drop: "s" }];
    const product = await new Sandbox().product("s\ncanary\n", { a: "integer" }, { recipe }).check();
    expect([product.status, checkNamed(product, "recipe").message]).toEqual([
      "blocked",
      "In specs/Product-t.yaml, s::integer could not be computed: a value could not be cast.",
    ]);
  });
});

describe("a mistyped value is counted once, and hides nothing else", () => {
  const data = "id,g,v\n1,a,x\n2,a,5\n3,b,-1\n";
  const positive = [{ name: "positive", check: "v > 0" }];

  test.each([
    ["mutate", [{ mutate: { v: "coalesce(v, 0) * 2" } }], { id: "integer", g: "string", v: "integer" }],
    ["filter", [{ filter: "v < 100" }], { id: "integer", g: "string", v: "integer" }],
    ["summarise", [{ summarise: { by: "g", columns: { v: "sum(v) - 5" } } }], { g: "string", v: "integer" }],
    ["distinct and arrange", [{ distinct: true }, { arrange: "v" }], { id: "integer", g: "string", v: "integer" }],
  ])("through %s", async (_, recipe, columns) => {
    expect(failures(await new Sandbox().product(data, columns, { recipe, quality: positive }).check())).toEqual({
      "type:v": 1,
      positive: 1,
    });
  });

  test("through a query, later checks are skipped", async () => {
    const project = new Sandbox().product(
      data,
      { v: "integer" },
      { key: "v", recipe: [{ sql: "select v from data where id = '1'" }], quality: positive },
    );
    expect(failures(await project.check())).toEqual({ "type:v": 1 });
  });
});

test("a row that fails downstream still names its line in the delivery", async () => {
  const project = new Sandbox()
    .insurance()
    .edit("fixtures/payments.csv", "\n50001,", "\n1,1003,2026-01-01,99999.00\n50001,");
  expect(failures(await project.check("monthly_performance"))).toEqual({ not_overpaid: 1 });
  expect((await project.call("rows", "monthly_performance")).rows).toMatchObject([
    { file: "fixtures/policies.csv", row: 4, values: { policy_id: "1003" } },
  ]);
});

test("JSON without rows goes through a lookup and a rename", async () => {
  const recipe = [{ lookup: { from: "x", by: "k" } }, { rename: { id: "old" } }];
  const project = new Sandbox().write("x.csv", "k,name\n1,a\n");
  project.product(
    "[]",
    { id: "integer", k: "string", name: "string" },
    { file: "t.json", inputs: { x: { file: "x.csv" } }, recipe, contract: { allow_empty: true } },
  );
  expect(await project.acceptedText()).toBe("id,k,name\n");
});

describe("a division by zero", () => {
  const dividing = (recipe, fields) =>
    new Sandbox().product(
      "a,b\n0,0\n4,2\n",
      { a: "integer", b: "integer" },
      { recipe, contract: { allow_extra: true }, ...fields },
    );

  test.each([
    [[{ filter: "a / b > 1" }]],
    [[{ mutate: { high: "a / b > 1" } }]],
    [[{ mutate: { r: "a / b" } }, { filter: "r > 1" }, { drop: "r" }]],
    [[{ sql: "from data where a / b > 1" }]],
  ])("inside the condition of %j blocks", async (recipe) => {
    const product = await dividing(recipe).check();
    expect([product.status, checkNamed(product, "recipe").message]).toEqual([
      "blocked",
      expect.stringContaining("divided by zero"),
    ]);
  });

  test.each([
    [[{ mutate: { r: "a / b" } }, { filter: "b <> 0" }]],
    [[{ mutate: { r: "a / b" } }, { filter: "isfinite(r)" }]],
    [[{ summarise: { columns: { r: "sum(a / b) filter (b <> 0)", a: "max(a)", b: "max(b)" } } }]],
  ])("that %j guards does not", async (recipe) => {
    expect(await dividing(recipe).accepted()).toEqual([{ a: "4", b: "2", r: "2.0" }]);
  });

  test("that reaches the output fails its type, and can be quarantined", async () => {
    const product = await dividing([{ mutate: { r: "a / b" } }], { quarantine_invalid: "1 row" }).check();
    expect([product.status, failures(product, "warning")]).toEqual(["completed", { "type:r": 1 }]);
  });
});
