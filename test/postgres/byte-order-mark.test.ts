import { expect, test } from "vitest";
import { PUBLISH } from "../support/publishing.js";
import { nullable, Sandbox } from "../support/sandbox.js";
import { newDatabase } from "./database.js";

test.each(["\uFEFFa", "\uFEFF", "\uFEFF\uFEFFa", "\uFEFFa,b"])(
  "the first cell %j is read and written whole",
  async (text) => {
    const { url, sql } = await newDatabase();
    await sql(`create table s as select '${text}' as v, n from generate_series(1, 2) as n`);
    const project = new Sandbox().spec("Product", "t", {
      source: { postgres: url, table: "s" },
      contract: { columns: { v: nullable("string"), n: "integer" } },
      outputs: [{ id: "p", target: { postgres: url, table: "t" } }],
    });
    await project.cli(PUBLISH);
    const hex = Buffer.from(text).toString("hex");
    expect(await sql("select encode(convert_to(v, 'UTF8'), 'hex') from t")).toEqual([[hex], [hex]]);
    expect((await project.cli("run t --quiet --out -")).stdout).toContain(text);
    expect((await project.cli(["query", "select v from t", "--json"])).stdout).toContain(`"${text}"`);
  },
);
