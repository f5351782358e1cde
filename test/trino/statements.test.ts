// What reaches the cluster: each statement once, and no classified value.
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { answer, serve } from "../support/trino-stand-in.js";
import { cluster, Lakehouse, sql } from "./support.js";

test("a gateway that loses every third answer changes no row", async () => {
  const faults = [{ status: 502 }, "reset", "cut", { status: 429, headers: { "retry-after": "0" } }];
  let count = 0;
  const gateway = await serve(async (request, response) => {
    const { method, url } = request;
    const headers = Object.entries(request.headers).filter(([name]) => name.startsWith("x-trino"));
    const page = await fetch(cluster.url + url, { method, headers, body: (await text(request)) || undefined });
    answer(response, Buffer.from(await page.arrayBuffer()), ++count % 3 ? undefined : faults[count % faults.length]);
  });
  // Large enough for a `create table`, several `insert`s, and several pages on the way back.
  const rows = Array.from({ length: 3000 }, (_, id) => `${id},${"v".repeat(1000)}\n`).join("");
  const outputs = [{ id: "p", target: { file: "out.csv" } }];
  const project = new Lakehouse({ engine: { trino: gateway } });
  project.product(`id,v\n${rows}`, { id: "integer", v: "string" }, { key: "id", outputs });
  expect((await project.publish()).status).toBe("published");
  expect([project.read("out.csv") === `id,v\n${rows}`, await project.tables()]).toEqual([true, ["t_v000001"]]);
});

test("classified values reach the query log only where the engine allows it", async () => {
  const project = new Lakehouse();
  const source = await project.table("raw", "select 1 as id, 'A' || 'nn' as name");
  const marker = `${project.schema}-value`;
  const logged = async () =>
    (await sql(`select 1 from system.runtime.queries where source like 'dataraft%' and query like '%${marker}%'`))
      .length;
  project
    .write("list.csv", "id,n\n1,2\n")
    .write("swap.csv", `id,name\n1,${marker}\n`)
    .spec("Product", "t", {
      source,
      inputs: { list: { file: "list.csv" } },
      recipe: [{ lookup: { from: "list", by: "id" } }],
      contract: { columns: { id: "integer", name: { type: "string", classification: "pii" }, n: "integer" } },
    })
    .spec("Metric", "total", { product: "t", value: "sum(n)", dimensions: ["name"] });
  expect((await project.publish()).status).toBe("published");

  const commands = ["run t --source t=swap.csv", `measure total --where name=${marker}`];
  for (const command of commands) expect((await project.cli(command, { code: 2 })).said).toContain("query log");
  expect(await logged()).toBe(0);
  project.configure({ engine: { allow_classified_in_query_log: true } });
  for (const command of commands) await project.cli(command);
  expect(await logged()).toBeGreaterThan(0);
});
