import { describe, expect, test } from "vitest";
import { checkNamed, failures, nullable, productIn, Sandbox } from "../support/sandbox.js";
import { lines } from "./tables.js";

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

  test("a key counts every row of a repeated value, however it is checked", async () => {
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
