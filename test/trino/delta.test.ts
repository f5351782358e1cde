import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { date, deliver, incremental } from "../incremental/support.js";
import { nullable, Sandbox } from "../support/sandbox.js";
import { Lakehouse, sql } from "./support.js";

const outputs = [{ id: "p", target: { delta: "lake/t" } }];

/** The project's table in Trino's Delta connector. */
async function registered(project) {
  const name = `t${randomUUID().replaceAll("-", "")}`;
  await sql("create schema if not exists delta.ports");
  await sql(`call delta.system.register_table('ports', '${name}', 'file://${project.path("lake/t")}')`);
  return `delta.ports.${name}`;
}

test("a product that Trino builds is delivered as a Delta table", async () => {
  const project = incremental({ incremental: "merge", outputs }, undefined, new Lakehouse());
  for (const [index, rows] of [["1,1", "2,1"], ["2,2"]].entries()) {
    const { status, error, rows: total } = await deliver(project, index + 1, rows);
    expect([status, error, total]).toEqual(["published", undefined, 2]);
  }
  expect((await sql(`select * from ${await registered(project)} order by id`)).join(" ")).toBe("1,1 2,2");
});

test("Trino finds a value of each type through a checkpoint and its statistics", async () => {
  const long = "x".repeat(40);
  const wide = "1234567890123456789012345678.0123456789";
  const columns = [
    ["long text", "string", long, `"long text" = '${long}'`],
    ["whole", "integer", "9007199254740993", "whole = 9007199254740993"],
    ["wide", "decimal(38,10)", wide, `wide = decimal '${wide}'`],
    ["money", "decimal(12,2)", "9999999999.99", "money = 9999999999.99"],
    ["ratio", "number", 1e21, "ratio = 1e21"],
    ["flag", "boolean", true, "flag"],
    ["day", "date", "9999-12-31", "day = date '9999-12-31'"],
    ["local", "datetime", "2026-03-29 02:30:00.000001", `"local" = timestamp '2026-03-29 02:30:00.000001'`],
    ["instant", "timestamp", "2026-10-25T00:30:00.001Z", "instant = timestamp '2026-10-25 00:30:00.001 UTC'"],
    ["doc", "json", { a: 1 }, `doc = '{"a":1}'`],
    ["items", "list<struct<n: integer>>", [{ n: 1 }], "items[1].n = 1"],
  ];
  const types = Object.fromEntries(columns.map(([name, type]) => [name, nullable(type)]));
  const settings = { incremental: "append", file: "in/{business_date}.jsonl", outputs };
  const project = incremental(settings, { id: "integer", ...types }, new Sandbox());
  // One row is in the checkpoint, and one is in the commit after it.
  for (let id = 1; id <= 12; id++) {
    const row = Object.fromEntries(columns.map(([name, , value]) => [name, id % 6 ? null : value]));
    await project
      .write(`in/${date(id)}.jsonl`, `${JSON.stringify({ id, ...row })}\n`)
      .publish({ businessDate: date(id) });
  }
  const table = await registered(project);
  for (const [, , , filter] of columns)
    expect
      .soft(await sql(`select id from ${table} where ${filter} order by id`).catch(String), filter)
      .toEqual([[6], [12]]);
  expect(await sql(`select count(*) from ${table}`)).toEqual([[12]]);
});
