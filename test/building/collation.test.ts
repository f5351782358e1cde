import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { failures, nullable, Sandbox } from "../support/sandbox.js";

const NOCASE = { mutate: { code: "code collate nocase" } };
const csv = (header, rows) => `${[header, ...rows].join("\n")}\n`;

function looking(near, far, lookup, before = [NOCASE], after = []) {
  const columns = { id: "integer", code: "string", n: nullable("integer") };
  return new Sandbox()
    .write(
      "x.csv",
      csv(
        "code,n",
        far.map((code, index) => `${code},${index}`),
      ),
    )
    .product(
      csv(
        "id,code",
        near.map((code, index) => `${index},${code}`),
      ),
      columns,
      {
        key: "id",
        contract: { allow_empty: true },
        inputs: { x: { file: "x.csv" } },
        recipe: [...before, { lookup: { from: "x", by: "code", ...lookup } }, ...after],
      },
    );
}

describe("rows never multiply in a lookup", () => {
  const MODES = [{}, { unmatched: "keep" }, { unmatched: "drop" }, { unmatched: "quarantine", threshold: "100%" }];

  test.each(MODES)("under a collation, with %j", async (lookup) => {
    const project = looking(["c", "ab"], ["ab", "AB", "C"], lookup);
    expect(failures(await project.check())).toEqual({ "lookup:x": 1 });
    expect(await project.failingRows()).toEqual([["lookup:x", 3]]);
  });

  test.each([
    [[{ mutate: { n: "n * 2" } }, { arrange: "id desc" }]],
    [[{ mutate: { n: "row_number() over ()" } }]],
    [[{ filter: "n = 0" }]],
  ])("whatever follows: %j", async (after) => {
    const project = looking(["c", "ab"], ["ab", "AB", "C"], { unmatched: "keep" }, [NOCASE], after);
    expect(failures(await project.check())).toEqual({ "lookup:x": 1 });
    expect(await project.failingRows()).toEqual([["lookup:x", 3]]);
  });

  test("not even where a dropped row makes up for the extra one", async () => {
    expect(failures(await looking(["ab", "z"], ["ab", "AB"], { unmatched: "drop" }).check())).toEqual({
      "lookup:x": 1,
    });
  });

  test("each row is kept once, or the lookup fails", async () => {
    const code = fc.constantFrom("a", "A", "b", "B", "c");
    const steps = fc.subarray([{ filter: "id % 5 <> 1" }, { distinct: true }, NOCASE, { arrange: "id desc" }]);
    // With ten times as many rows as the lookup table, the join is not stored.
    const near = fc.array(code, { minLength: 1, maxLength: 60, size: "max" });
    const cases = fc.tuple(near, fc.uniqueArray(code, { minLength: 1 }), fc.constantFrom(...MODES), steps);
    await fc.assert(
      fc.asyncProperty(cases, async ([near, far, lookup, before]) => {
        const folded = (text) => (before.includes(NOCASE) ? text.toLowerCase() : text);
        const matches = near
          .filter((_, id) => !before.some((step) => step.filter) || id % 5 !== 1)
          .map((ours) => far.filter((theirs) => folded(theirs) === folded(ours)).length);
        const [none, several] = [matches.filter((n) => !n).length, matches.filter((n) => n > 1).length];
        const failed = several || (lookup.unmatched ? 0 : none);
        const product = await looking(near, far, lookup, before).check();
        expect(failures(product)).toEqual(failed ? { "lookup:x": failed } : {});
        if (!failed) expect(product.rows).toBe(matches.length - (lookup.unmatched === "keep" ? 0 : none));
      }),
      { seed: 7, numRuns: 30 },
    );
  });
});

describe("a collation", () => {
  const collated = (column, fields = {}) =>
    new Sandbox().product("code\nab\nAB\n", { code: { type: "string", ...column } }, { recipe: [NOCASE], ...fields });

  test("holds in later steps, and a group takes its first row's spelling", async () => {
    const recipe = [NOCASE, { arrange: "id desc" }, { summarise: { by: "code", columns: { n: "count(*)" } } }];
    const project = new Sandbox().product("id,code\n1,ab\n2,AB\n3,C\n", { code: "string", n: "integer" }, { recipe });
    expect(await project.acceptedText()).toBe("code,n\nAB,2\nC,1\n");
  });

  test("does not let a value pass enum, min, references or a rule", async () => {
    const project = collated(
      { enum: ["ab"], min: "aa", references: "codes.code" },
      { quality: [{ name: "r", check: "code = 'ab'" }] },
    );
    project.product("code\nab\n", { code: "string" }, { id: "codes" });
    expect(failures(await project.check())).toEqual({ "enum:code": 1, "min:code": 1, "references:code": 1, r: 1 });
  });

  test("does not make different keys count as repeats", async () => {
    const project = collated({ unique: true }, { key: "code" }).write("t.csv", "code\nab\nAB\nc\nc\n");
    expect(failures(await project.check())).toEqual({ "unique:code": 2, unique_key: 2 });
  });

  test.each([
    NOCASE,
    { sql: "select code collate nocase as code from data" },
    { mutate: { code: `from_json(json_object('a', code), '{"a": "varchar collate nocase"}').a` } },
  ])("does not reach the products that read this one: %j", async (step) => {
    const project = collated({}, { key: "code", recipe: [step] });
    const columns = { code: "string" };
    project.spec("Product", "u", { source: { product: "t" }, recipe: [{ distinct: true }], contract: { columns } });
    project.product("code\nab\n", columns, { id: "v", recipe: [{ lookup: { from: "t", by: "code" } }] });
    expect(await project.acceptedText("u")).toBe("code\nAB\nab\n");
    expect(await project.acceptedText("v")).toBe("code\nab\n");
  });
});
