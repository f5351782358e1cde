import { expect, test } from "vitest";
import { Lakehouse } from "./support.js";

test("dev reads prod's tables, and plan leaves no table behind", async () => {
  const project = new Lakehouse();
  const columns = { id: "integer", v: "integer" };
  const use = (default_environment) =>
    project.configure({ default_environment, environments: { prod: {}, dev: { defer: "prod" } } } as never);
  const compute = (v, key?) =>
    project.spec("Product", "u", {
      source: { product: "t" },
      recipe: [{ mutate: { v } }],
      contract: { key, columns },
      quality: [{ name: "small", check: "v < 4", action: "warn" }],
    });
  use("prod").product("id,v\n1,1\n2,2\n", columns, { key: "id" });
  await compute("v * 2").call("publish", { select: ["+u"] });
  project.remove("t.csv");
  const tables = await project.tables();
  expect((await compute("v * v", "id").call("plan")).products).toMatchObject([{ diff: { changed: 1, unchanged: 1 } }]);
  expect((await compute("v * v").call("plan")).products).toMatchObject([{ diff: { added: 1, removed: 1 } }]);
  expect(await project.tables()).toEqual(tables);
  expect(await use("dev").accepted("u")).toMatchObject([{ v: "1" }, { v: "4" }]);
});
