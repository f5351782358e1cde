import { readFileSync } from "node:fs";
import { DuckDBInstance } from "@duckdb/node-api";
import { expect, test } from "vitest";
import { atEveryStep, COLUMNS, PUBLISH } from "../support/publishing.js";
import { Sandbox } from "../support/sandbox.js";
import { testTables } from "./tables.js";

async function opened(path, work) {
  const instance = await DuckDBInstance.create(path);
  const connection = await instance.connect();
  try {
    return await work(connection);
  } finally {
    connection.closeSync();
    instance.closeSync();
  }
}

testTables(async (project) => {
  const duckdb = project.path("mart.duckdb");
  const sql = (text) => opened(duckdb, async (connection) => (await connection.runAndReadAll(text)).getRowsJson());
  return { endpoint: { duckdb }, sql };
});

async function querying(query, columns) {
  const project = new Sandbox().spec("Product", "t", { source: { duckdb: "a.duckdb", query }, contract: { columns } });
  await opened(project.path("a.duckdb"), (connection) =>
    connection.run("create table t as select 9007199254740993 as n"),
  );
  return project;
}

test("a sum of integers keeps every digit", async () => {
  const project = await querying("select sum(n) as n, uuid '00000000-0000-0000-0000-000000000001' as u from t", {
    n: "integer",
    u: "string",
  });
  expect(await project.accepted()).toEqual([{ n: "9007199254740993", u: "00000000-0000-0000-0000-000000000001" }]);
});

test.each([
  ["from read_text('specs/*')", "can read no other file"],
  ["select n, n from t", "gives n twice"],
])("%s is refused", async (query, message) => {
  expect((await (await querying(query, { n: "integer" })).check()).error.message).toContain(message);
});

test("a file that is absent, or no database, is said to be so and is left alone", async () => {
  const project = await querying("from t", { n: "integer" });
  expect((await project.write("a.duckdb", "n\n1\n").check()).error.message).toMatch(/not a valid DuckDB database/);
  project.remove("a.duckdb");
  expect([(await project.check()).status, project.exists("a.duckdb")]).toEqual(["missing", false]);
});

test("a file that another program has open fails the port in time, and retry delivers", async () => {
  const outputs = ["a", "b"].map((table) => ({ id: table, target: { duckdb: "mart.duckdb", table, timeout: 0.2 } }));
  const project = new Sandbox().product("id,v\n1,a\n", COLUMNS, { outputs });
  const { said } = await opened(project.path("mart.duckdb"), () => project.cli(PUBLISH, { code: 4 }));
  expect(said).toContain("Another program has mart.duckdb open.");
  expect((await project.json("retry")).runs[0].status).toBe("published");
});

const intoMart = () =>
  new Sandbox().product("id,v\n1,a\n", COLUMNS, {
    outputs: [{ id: "p", target: { duckdb: "out/mart.duckdb", table: "t" } }],
  });
const rowsIn = (project) =>
  opened(project.path("out/mart.duckdb"), async (connection) =>
    (await connection.runAndReadAll("select v from t")).getRowsJson(),
  );

test("a new file has the storage version of DuckDB 1.0, and keeps it", async () => {
  const project = intoMart();
  await project.publish();
  await project.publish({ force: true });
  expect(readFileSync(project.path("out/mart.duckdb")).readBigUInt64LE(12)).toBe(64n);
});

test.each([0, 4096, 8192])("a file whose creation stopped after %i bytes is made again", async (bytes) => {
  const project = intoMart();
  await opened(project.path("whole.duckdb"), () => undefined);
  project.write("out/mart.duckdb", readFileSync(project.path("whole.duckdb")).subarray(0, bytes));
  expect([(await project.publish()).status, await rowsIn(project)]).toEqual(["published", [["a"]]]);
});

test("a kill while the file is made leaves nothing in the way", async () => {
  const steps = await atEveryStep(intoMart(), PUBLISH, "/out/", async (project, fault) => {
    await project.start(PUBLISH, fault("SIGKILL")).ended;
    await project.publish();
    expect([await rowsIn(project), project.list("out")]).toEqual([[["a"]], ["mart.duckdb"]]);
  });
  expect(steps).toBeGreaterThan(3);
});
