import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { checkNamed, failures, nullable, Sandbox, table } from "../support/sandbox.js";
import { lines } from "./tables.js";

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

  test("a failure reads as a sentence", async () => {
    const product = await withRules("id,v\n1,\n2,1\n", [
      { name: "row", check: "v is  not null" },
      { name: "described", check: "v > 0", description: "Each row has a value." },
      { name: "table", assert: "count(v) = 2" },
      { name: "query", sql: "from data" },
    ]).check();
    expect(["row", "described", "table", "query"].map((name) => checkNamed(product, name).message)).toEqual([
      "1 of 2 rows: the rule `v is not null` failed.",
      '1 of 2 rows: the rule "Each row has a value" failed.',
      "The rule `count(v) = 2` failed. `count(v)` is 1, against 2. The difference is 1.",
      "2 rows: the rule's query returned these rows.",
    ]);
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

  test("a mistyped row is quarantined before a recipe could count it", async () => {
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
