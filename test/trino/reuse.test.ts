import { expect, test } from "vitest";
import { failures } from "../support/sandbox.js";
import { Lakehouse } from "./support.js";

test("macros and shared rules run on Trino, and must be portable", async () => {
  const project = new Lakehouse()
    .spec("Macro", "twice", { args: ["x"], sql: "x * 2 -- doubled" })
    .spec("Rule", "below", { args: ["column", "most"], check: "twice(column) < most" });
  const define = (most) =>
    project.product(
      "v\n1\n2\n",
      { v: "integer" },
      {
        key: "v",
        recipe: [{ mutate: { v: "twice(v + 1)" } }],
        quality: [{ use: "below", with: { column: "v", most }, name: "small" }],
      },
    );
  expect(await define(99).accepted()).toEqual([{ v: "4" }, { v: "6" }]);
  expect((await project.call("query", "select twice(max(v)) as v from t", { build: true })).rows).toEqual([["12"]]);
  expect(failures(await define(10).check())).toEqual({ small: 1 });
  project.spec("Macro", "twice", { args: ["x"], sql: "x::bigint * 2" });
  expect(await project.diagnostics()).toContainEqual(expect.objectContaining({ code: "sql-not-portable" }));
});
