import { expect, test } from "vitest";
import { Lakehouse } from "./support.js";

test(".sql products with inferred contracts are built in the cluster", async () => {
  const project = new Lakehouse()
    .product("id,v\n1,10\n2,20\n", { id: "integer", v: "integer" })
    .write("specs/u.sql", "select id, v * 2 as v from t")
    .write("specs/w.sql", "select max(u.v) as v from u join t on u.id = t.id");
  expect((await project.publish({ id: "w" })).status).toBe("published");
  expect(await project.accepted("w")).toEqual([{ v: "40" }]);
});

test("an appending .sql product keeps the deliveries that it had as files", async () => {
  const project = new Lakehouse()
    .product("v\n1\n", { v: "integer" })
    .write("specs/u.sql", "select v from t")
    .spec("Product", "u", { incremental: "append" });
  project.remove("dataraft.yaml");
  await project.publish({ id: "u", businessDate: "2026-10-01" });
  project.configure({}).write("t.csv", "v\n2\n");
  expect((await project.publish({ id: "u" })).status).toBe("published");
});
