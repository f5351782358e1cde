import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { failures, nullable, Sandbox } from "../support/sandbox.js";

describe("lookup", () => {
  const columns = { id: "integer", k: nullable("integer"), name: nullable("string") };
  const looking = (lookup, far = "code,name\n1,one\n2,two\n", fields = {}) =>
    new Sandbox().write("x.csv", far).product("id,k\n1,2\n2,9\n3,\n4,1\n", columns, {
      inputs: { x: { file: "x.csv", columns: { code: "integer" } } },
      recipe: [{ lookup: { from: "x", by: { k: "code" }, ...lookup } }],
      ...fields,
    });

  test("unmatched rows block, and are counted under the lookup alone", async () => {
    const project = looking({}, undefined, {
      quality: [
        { name: "r", check: "name = 'one'" },
        { name: "n", assert: "count(*) = 4" },
      ],
    });
    expect(failures(await project.check())).toEqual({ "lookup:x": 2, r: 1 });
    expect(await project.failingRows()).toEqual([
      ["r", 2],
      ["lookup:x", 3],
      ["lookup:x", 4],
    ]);
  });

  test("or are kept, dropped or quarantined", async () => {
    expect(await looking({ unmatched: "keep" }).acceptedText()).toBe("id,k,name\n1,2,two\n2,9,\n3,,\n4,1,one\n");
    expect(await looking({ unmatched: "drop" }).acceptedText()).toBe("id,k,name\n1,2,two\n4,1,one\n");
    expect(await looking({ unmatched: "quarantine", threshold: "50%" }).check()).toMatchObject({
      validation: "warning",
      rows: 2,
      quarantined: 2,
    });
    expect(failures(await looking({ unmatched: "quarantine", threshold: "1 row" }).check())).toEqual({ "lookup:x": 2 });
  });

  test("a repeated or null key in the lookup table fails, whatever happens to unmatched rows", async () => {
    const project = looking({ unmatched: "keep" }, "code,name\n1,a\n1,b\n,c\n2,d\n", { key: "id" });
    expect(failures(await project.check())).toEqual({ "lookup:x": 3 });
    expect((await project.call("rows", "t")).rows.map(({ file, row }) => [file, row])).toEqual(
      [2, 3, 4].map((row) => ["x.csv", row]),
    );
  });

  test("columns chooses and renames", async () => {
    expect(
      await looking({ unmatched: "drop", columns: { name: "label" } }, "code,label,id\n1,one,7\n").acceptedText(),
    ).toBe("id,k,name\n4,1,one\n");
  });

  test("many rows beside a small table keep their order, their row numbers and their check results", async () => {
    const keys = Array.from({ length: 300_000 }, (_, id) => (id === 250_000 ? 9 : 1 + (id % 2)));
    const many = (lookup, fields) =>
      looking(lookup, undefined, fields).write("t.csv", `id,k\n${keys.map((k, id) => `${id},${k}\n`).join("")}`);
    const lines = keys.map((k, id) => `${id},${k},${{ 1: "one", 2: "two", 9: "" }[k]}\n`);
    expect((await many({ unmatched: "keep" }).acceptedText()) === `id,k,name\n${lines.join("")}`).toBe(true);
    const blocked = many({}, { quality: [{ name: "r", check: "id <> 7 or name = 'one'" }] });
    expect(failures(await blocked.check())).toEqual({ "lookup:x": 1, r: 1 });
    expect(await blocked.failingRows()).toEqual([
      ["r", 9],
      ["lookup:x", 250_002],
    ]);
    const quarantined = await many({ unmatched: "quarantine", threshold: "1 row" }).acceptedText();
    expect(quarantined === `id,k,name\n${lines.toSpliced(250_000, 1).join("")}`).toBe(true);
  });

  test("rows never multiply or vanish", async () => {
    const keys = fc.array(fc.constantFrom("1", "2", "3", ""), { minLength: 1, maxLength: 6 });
    await fc.assert(
      fc.asyncProperty(keys, keys, async (near, far) => {
        const project = looking({ unmatched: "keep" }, `code,name\n${far.map((key) => `${key},n${key}\n`).join("")}`);
        project.write("t.csv", `id,k\n${near.map((key, id) => `${id},${key}\n`).join("")}`);
        const unsound = far.filter((key) => !key || far.indexOf(key) !== far.lastIndexOf(key)).length;
        if (unsound) expect(failures(await project.check())).toEqual({ "lookup:x": unsound });
        else
          expect(await project.accepted()).toEqual(
            near.map((k, id) => ({ id: String(id), k, name: far.includes(k) ? `n${k}` : "" })),
          );
      }),
      { seed: 2, numRuns: 20 },
    );
  });
});

test.each([
  ["every row has a match", 4, {}],
  ["some rows have none", 5, { unmatched: "keep" }],
])("a small lookup keeps the rows of a large table in their order if %s", async (_, keys, lookup) => {
  const rows = Array.from({ length: 150_000 }, (_, id) => [id, (id * 7) % keys]);
  const project = new Sandbox().write("x.csv", "k,name\n3,n3\n0,n0\n2,n2\n1,n1\n").product(
    `id,k\n${rows.join("\n")}\n`,
    { id: "integer", k: "integer", name: nullable("string") },
    {
      inputs: { x: { file: "x.csv", columns: { k: "integer" } } },
      recipe: [{ lookup: { from: "x", by: "k", ...lookup } }],
    },
  );
  const expected = rows.map(([id, k]) => `${id},${k},${k < 4 ? `n${k}` : ""}\n`);
  expect(await project.acceptedText()).toBe(`id,k,name\n${expected.join("")}`);
});

test.each([
  [{ mutate: { v: "nullif(v, 5)" } }, 1],
  [{ sql: "select id, nullif(v, 5) as v from data" }, 1],
  [{ summarise: { by: "id", columns: { v: "max(v) filter (where v > 5)" } } }, 1],
  [{ union: ["x"] }, 1],
  [[{ select: ["id"] }, { lookup: { from: "far", by: "id", unmatched: "keep" } }], 1],
  [{ filter: "v > 5" }, 0],
])("a column that was checked for nulls upstream is checked again after %j", async (steps, nulls) => {
  const columns = { id: "integer", v: "integer" };
  const project = new Sandbox()
    .write("x.csv", "id\n3\n")
    .product("id,v\n1,5\n2,6\n", columns, { id: "up" })
    .product("id,v\n1,5\n", columns, { id: "other" })
    .spec("Product", "t", {
      source: { product: "up" },
      inputs: { x: { file: "x.csv", columns: { id: "integer" } }, far: { product: "other" } },
      recipe: [steps].flat(),
      contract: { columns },
    });
  expect(failures(await project.check())).toEqual(nulls ? { "not_null:v": nulls } : {});
});
