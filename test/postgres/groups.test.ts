import { expect, test } from "vitest";
import { PUBLISH } from "../support/publishing.js";
import { Sandbox } from "../support/sandbox.js";
import { newDatabase } from "./database.js";

test("the members of a group are written in one transaction, or not at all", async () => {
  const { url, sql } = await newDatabase();
  const project = new Sandbox().spec("Group", "mart", { products: ["a", "b"] });
  const set = (value) => {
    for (const id of "ab")
      project.product(
        `v\n${value}\n`,
        { v: "integer" },
        { id, outputs: [{ id: "p", target: { postgres: url, table: id } }] },
      );
    return project;
  };
  const both = "select a.v, b.v, a.xmin = b.xmin from a, b";
  await set(1).cli(PUBLISH);
  await sql("alter table b add constraint small check (v < 2)");
  await set(2).cli(PUBLISH, { code: 4 });
  expect(await sql(both)).toEqual([["1", "1", "t"]]);
  await sql("alter table b drop constraint small");
  await project.cli("retry");
  expect(await sql(both)).toEqual([["2", "2", "t"]]);
  await project.cli("rollback group:mart --to v1");
  expect(await sql(both)).toEqual([["1", "1", "t"]]);
});
