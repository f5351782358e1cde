import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { checkNamed, failures, nullable, productIn, Sandbox, table } from "../support/sandbox.js";

const lines = (count, line) => Array.from({ length: count }, (_, index) => `${line(index)}\n`).join("");

describe("column settings", () => {
  test("each fails under its own name, and nulls pass all but nullable", async () => {
    const project = new Sandbox().product(
      "u,e,n,d,p,l,r\n1,1.5,0,2026-01-01,AB1,éé,x\n1,2,11,2025-12-31,xAB1,a,\n,,,,,,x\n,1.50,-1,2026-01-01,AB12,abcd,x\n",
      {
        u: nullable("integer", { unique: true }),
        e: nullable("decimal(4,2)", { enum: ["1.5"] }),
        n: nullable("integer", { min: 0, max: 10 }),
        d: nullable("date", { min: "2026-01-01" }),
        p: nullable("string", { pattern: "[A-Z]{2}\\d|zz" }),
        l: nullable("string", { min_length: 2, max_length: 3 }),
        r: "string",
      },
    );
    expect(failures(await project.check())).toEqual({
      "unique:u": 2,
      "enum:e": 1,
      "min:n": 1,
      "max:n": 1,
      "min:d": 1,
      "pattern:p": 2,
      "length:l": 2,
      "not_null:r": 1,
    });
  });

  test("bounds are exact, even past a double's digits or the column's own", async () => {
    const project = new Sandbox().product(
      "i,d,t\n9007199254740993,9999.99,2026-01-01T00:30:00+01:00\n9007199254740992,0.01,2026-01-01T00:00:00Z\n",
      {
        i: { type: "integer", max: "9007199254740992" },
        d: { type: "decimal(6,2)", min: "0.01", max: "1000000" },
        t: { type: "timestamp", min: "2026-01-01" },
      },
    );
    expect(failures(await project.check())).toEqual({ "max:i": 1, "min:t": 1 });
  });

  test("a key counts every row of a repeated value, whichever way it is looked at", async () => {
    const size = 30_000;
    for (const [type, value] of [
      ["integer", (n) => n - 15_000],
      ["integer", (n) => BigInt(n) * 300_000_000_000_000n],
      ["string", (n) => `k${n}`],
    ]) {
      const project = new Sandbox().product(`k\n${lines(size, value)}`, { k: type }, { key: "k" });
      expect((await project.check()).status).toBe("completed");
      project.write("t.csv", `k\n${lines(size, (n) => value(n === 7 || n === 9 ? 20_000 : n))}`);
      expect(failures(await project.check())).toEqual({ unique_key: 3 });
      expect(await project.failingRows()).toEqual([9, 11, 20_002].map((row) => ["unique_key", row]));
    }
  });

  test("a null or mistyped key is not also a repeated one", async () => {
    const project = new Sandbox().product(
      "a,b\n,1\n,1\nx,1\nx,1\n1,1\n1,2\n",
      { a: "integer", b: "integer" },
      { key: ["a", "b"] },
    );
    expect(failures(await project.check())).toEqual({ "not_null:a": 2, "type:a": 2 });
  });

  test("allow_extra keeps further columns, after the contract's, and allow_empty passes no rows", async () => {
    const project = new Sandbox().product(
      "Note Text,a\n007,1\n",
      { a: "integer" },
      { contract: { allow_extra: true, allow_empty: true }, quality: [{ check: "note_text <> ''" }] },
    );
    expect(await project.acceptedText()).toBe("a,note_text\n1,007\n");
    project.write("t.csv", "note_text,a\n");
    expect(await project.acceptedText()).toBe("a,note_text\n");
  });

  test("a missing column hides no other failure", async () => {
    const project = new Sandbox().product(
      "a,c\nx,1\n-1,1\n",
      { a: "integer", b: "integer" },
      {
        quality: [
          { name: "ra", check: "a > 0" },
          { name: "rb", check: "b > 0" },
        ],
      },
    );
    expect(failures(await project.check())).toEqual({ schema: 1, "type:a": 1, ra: 1 });
  });
});

describe("references", () => {
  const referring = (project) =>
    project.product("id,p\n1,1\n2,9\n3,\n", { id: "integer", p: nullable("integer", { references: "parent.id" }) });

  test("the other product is built too", async () => {
    const project = referring(new Sandbox().product("id\n1\n", { id: "integer" }, { id: "parent" }));
    expect(failures(await project.check())).toEqual({ "references:p": 1 });
    expect(await project.failingRows()).toEqual([["references:p", 3]]);
    project.write("parent.csv", "id\n1\n9\nx\n");
    expect(await project.check()).toMatchObject({ status: "skipped", blocked_by: ["parent"] });
  });

  test("they make no cycle, and a late failure takes back what was built on the rows", async () => {
    const project = referring(new Sandbox());
    project.spec("Product", "parent", {
      source: { product: "t" },
      recipe: [{ select: "id" }],
      contract: { columns: { id: "integer" } },
    });
    const report = await project.call("publish", { select: ["parent"] });
    expect([failures(productIn(report)), productIn(report, "parent").status, project.releases("parent")]).toEqual([
      { "references:p": 1 },
      "skipped",
      [],
    ]);
    project.edit("t.csv", "2,9", "2,3");
    expect((await project.publish({ id: "parent" })).status).toBe("published");
  });

  test("a product may refer to itself", async () => {
    const project = new Sandbox().product("id,boss\n1,\n2,1\n3,4\n4,5\n", {
      id: "integer",
      boss: nullable("integer", { references: "t.id" }),
    });
    expect(failures(await project.check())).toEqual({ "references:boss": 1 });
  });
});

describe("rules", () => {
  const withRules = (data, quality, fields) =>
    new Sandbox().product(data, { id: "integer", v: nullable("integer") }, { quality, ...fields });

  test("null fails, and so does a division by zero", async () => {
    const project = withRules("id,v\n0,0\n1,0\n2,\n3,1\n", [
      { name: "ratio", check: "id / v >= 0" },
      { name: "whole", check: "id // v >= 0" },
      { name: "sum", assert: "sum(v) / min(v) > 0" },
    ]);
    expect(failures(await project.check())).toEqual({ ratio: 3, whole: 3, sum: 1 });
  });

  test("where narrows the rows, and the threshold counts only those", async () => {
    const project = withRules("id,v\n1,-1\n2,1\n3,-1\n4,-1\n", [
      { name: "half", check: "v > 0", where: "id < 3", threshold: "50%" },
      { name: "less", check: "v > 0", where: "id < 3", threshold: "49.9%" },
      { name: "total", assert: "sum(v) = 0", where: "id < 3" },
      { name: "query", sql: "from data where v < 0", where: "id > 3" },
    ]);
    const product = await project.check();
    expect(["half", "less", "total", "query"].map((name) => checkNamed(product, name))).toMatchObject([
      { status: "passed", failed: 1, total: 2 },
      { status: "failed", failed: 1, total: 2 },
      { status: "passed" },
      { status: "failed", failed: 1, total: 1 },
    ]);
    expect(await project.failingRows()).toContainEqual(["query", 5]);
  });

  test("a threshold is exact", async () => {
    const project = withRules(
      `id,v\n${lines(100, (n) => `${n},${n < 7 ? -1 : 1}`)}`,
      ["7%", "6.99%", "7 rows", "6 rows"].map((threshold) => ({ name: threshold, check: "v > 0", threshold })),
    );
    expect(failures(await project.check())).toEqual({ "6.99%": 7, "6 rows": 7 });
  });

  test("an error blocks whatever the action, hides no other check, and quotes no value", async () => {
    const quality = [
      { name: "cast", check: "s::integer > 0", action: "warn" },
      { name: "other", check: "length(s) < 3" },
    ];
    const project = new Sandbox().product("s\ncanary\n", { s: "string" }, { quality });
    const product = await project.check();
    expect([product.status, failures(product, "error"), failures(product)]).toEqual([
      "blocked",
      { cast: 0 },
      { other: 1 },
    ]);
    expect(project.read(`releases/_runs/${project.list("releases/_runs")[0]}`)).not.toContain("canary");
  });

  test("a warning lets the rows through, and keeps them", async () => {
    const project = withRules("id,v\n1,-1\n", [{ name: "r", check: "v > 0", action: "warn" }]);
    expect(await project.check()).toMatchObject({ status: "completed", validation: "warning", rows: 1 });
    expect(await project.failingRows()).toEqual([["r", 2]]);
  });

  test("quarantined rows are gone before the remaining checks", async () => {
    const quality = [
      { name: "q", check: "v > 0", action: "quarantine", threshold: "2 rows" },
      { name: "n", assert: "count(*) = 2" },
    ];
    const project = withRules("id,v\n2,1\n1,-1\n1,1\n3,\n", quality, { key: "id" });
    expect(await project.acceptedText()).toBe("id,v\n1,1\n2,1\n");
    expect(await project.failingRows()).toEqual([
      ["q", 3],
      ["q", 5],
    ]);
    project.write("t.csv", "id,v\n1,-1\n");
    expect(failures(await project.check())).toEqual({ nonempty: 1, n: 1 });
    project.write("t.csv", "id,v\n1,-1\n2,-1\n3,-1\n");
    expect(failures(await project.check())).toEqual({ q: 3 });
  });

  test("the counts agree with a plain reference", async () => {
    const cell = fc.constantFrom("", "x", "-1", "1", "2", "3", "99");
    await fc.assert(
      fc.asyncProperty(fc.array(fc.tuple(cell, cell), { minLength: 1, maxLength: 12 }), async (rows) => {
        const columns = { a: "integer", b: nullable("integer", { max: 10 }), c: "string" };
        const project = new Sandbox().product(`a,b,c\n${rows.map((row) => `${row},z\n`).join("")}`, columns, {
          key: "a",
          quality: [{ name: "r", check: "a < b" }],
        });
        const isNumber = (text) => /\d/.test(text);
        const count = (fails) => rows.filter(fails).length;
        const expected = {
          "type:a": count(([a]) => a === "x"),
          "type:b": count(([, b]) => b === "x"),
          "not_null:a": count(([a]) => a === ""),
          "max:b": count(([, b]) => b === "99"),
          unique_key: count(([a]) => isNumber(a) && count(([other]) => other === a) > 1),
          r: count(([a, b]) => a !== "x" && b !== "x" && !(isNumber(a) && isNumber(b) && Number(a) < Number(b))),
        };
        expect(failures(await project.check())).toEqual(
          Object.fromEntries(Object.entries(expected).filter(([, failed]) => failed)),
        );
      }),
      { seed: 1, numRuns: 20 },
    );
  });
});

describe("quarantine_invalid", () => {
  const columns = { id: "integer", s: { type: "string", enum: ["a"] } };
  const data = `id,s\nx,b\n2,b\n3,a,extra\n${lines(7, (n) => `${n + 4},a`)}`;

  test("types, settings and ragged rows share one threshold, and a row counts once", async () => {
    const project = new Sandbox().product(data, columns, { quarantine_invalid: "30%" });
    const product = await project.check();
    expect(product).toMatchObject({ status: "completed", validation: "warning", rows: 7, quarantined: 3 });
    expect(failures(product, "warning")).toEqual({ readable: 1, "type:id": 1, "enum:s": 2 });
    project.edit("specs/Product-t.yaml", "30%", "29%");
    expect((await project.check()).status).toBe("blocked");
  });

  test("the file to send back has each row once, as it was delivered, with all its reasons", async () => {
    const project = new Sandbox().product(data, columns, { quarantine_invalid: "3 rows" });
    await project.check();
    await project.cli("rows t --out back.csv");
    expect(table(project.read("back.csv"))).toEqual([
      { check: "type:id; enum:s", file: "t.csv", row: "2", id: "x", s: "b", line: "" },
      { check: "enum:s", file: "t.csv", row: "3", id: "2", s: "b", line: "" },
      { check: "readable", file: "t.csv", row: "4", id: "", s: "", line: "3,a,extra" },
    ]);
  });

  test("a mistyped row is set aside before a recipe could count it", async () => {
    const recipe = [{ summarise: { columns: { v: "sum(v)", n: "count(*)" } } }];
    const project = new Sandbox().product(
      "v\n1\n2\nx\n",
      { v: "integer", n: "integer" },
      { recipe, quarantine_invalid: "1 row", quality: [{ check: "n = 2" }] },
    );
    expect(await project.accepted()).toEqual([{ v: "3", n: "2" }]);
  });

  test("it does not cover a repeated key", async () => {
    const project = new Sandbox().product("id,s\n1,a\n1,a\n", columns, { key: "id", quarantine_invalid: "100%" });
    expect(failures(await project.check())).toEqual({ unique_key: 2 });
  });
});

describe("an input's own contract", () => {
  test("is enforced before the recipe, which could hide the fault", async () => {
    const source = {
      contract: {
        key: "id",
        columns: { id: "integer", v: { type: "integer", min: 0 } },
        quality: [{ name: "r", check: "v < 9" }],
      },
    };
    const project = new Sandbox().product(
      "id,v\n1,-1\n1,9\n",
      { v: "integer" },
      { source, recipe: [{ summarise: { columns: { v: "sum(v)" } } }] },
    );
    const product = await project.check();
    expect(failures(product)).toEqual({ unique_key: 2, "min:v": 1, r: 1 });
    expect(checkNamed(product, "r").message).toMatch(/^In the source: /);
  });

  test("types a named input, and names it in its failures", async () => {
    const inputs = { fx: { file: "fx.csv", contract: { key: "c", columns: { c: "string", rate: "decimal(6,4)" } } } };
    const recipe = [{ lookup: { from: "fx", by: "c" } }, { mutate: { v: "v * rate" } }, { select: "v" }];
    const project = new Sandbox()
      .write("fx.csv", "c,rate\nUSD,1.1\n")
      .product("c,v\nUSD,10\n", { v: "decimal(8,2)" }, { inputs, recipe });
    expect(await project.accepted()).toEqual([{ v: "11.00" }]);
    project.write("fx.csv", "c,rate\nUSD,x\n").write("t.csv", "c,v\nUSD,y\n");
    expect(failures(await project.check())).toEqual({ "type:rate": 1, "type:v": 1 });
    expect((await project.call("rows", "t")).rows.map(({ file }) => file)).toEqual(["fx.csv", "t.csv"]);
  });
});

test("classified values stay masked downstream, unless they are revealed", async () => {
  const project = new Sandbox().product("id,email\n1,canary\n", {
    id: "integer",
    email: { type: "string", classification: "pii" },
  });
  for (const recipe of [
    [{ rename: { x: "email" } }],
    [{ mutate: { x: "lower(email)" } }, { drop: "email" }],
    [{ sql: "select id, email as x from data" }],
    [{ summarise: { by: "id", columns: { x: "max(email)" } } }],
  ]) {
    project.spec("Product", "copy", {
      source: { product: "t" },
      recipe,
      contract: { columns: { id: "integer", x: { type: "string", max_length: 3 } } },
    });
    await project.check("copy");
    expect((await project.call("rows", "copy")).rows[0].values.x).toBe("***");
  }
  for (const command of ["rows copy", "rows copy --out -", "inspect copy"])
    expect((await project.cli(command)).said).not.toContain("canary");
  expect((await project.cli("run copy", { code: 1 })).said).not.toContain("canary");
  expect((await project.cli("rows copy --reveal")).said).toContain("canary");
});
