import { expect, test } from "vitest";
import { Sandbox } from "../support/sandbox.js";

test("an input's column takes the contract's type", async () => {
  const columns = { start: { header: "Beginn", format: "%d/%m/%Y" }, n: { header: "Nr" } };
  const project = new Sandbox().product(
    "Beginn,Nr\n01/02/2026,007\n",
    { start: "date", n: "integer" },
    { source: { columns } },
  );
  expect(await project.acceptedText()).toBe("start,n\n2026-02-01,7\n");
});

test("the input's own contract comes first, and a column in no contract is a string", async () => {
  const source = {
    columns: { n: { header: "Nr" }, code: { header: 2 } },
    contract: { columns: { n: "string" }, allow_extra: true },
  };
  const recipe = [{ mutate: { n: "length(n || code)" } }, { drop: "code" }];
  expect(await new Sandbox().product("Nr,C\n007,01\n", { n: "integer" }, { source, recipe }).acceptedText()).toBe(
    "n\n5\n",
  );
});

test("a wrong type in the contract is reported once", async () => {
  const project = new Sandbox().product("a\n1\n", { a: "dat" }, { source: { columns: { a: { format: "%Y%m%d" } } } });
  expect(await project.diagnostics()).toHaveLength(1);
});
