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

  test("a repeated or null key on the far side fails, whatever happens to unmatched rows", async () => {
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
