import { createHmac } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { COLUMNS, PUBLISH, withFault } from "../support/publishing.js";
import { killNode, PASSWORD, startNode, TOKEN_KEY, untilReady } from "../support/trino.js";
import { cluster, Lakehouse, sql } from "./support.js";

function over(project, scale) {
  return project.spec("Product", "t", {
    source: { trino: `tpch.${scale}.orders`, extra: "ignore" },
    contract: { columns: { orderkey: "integer", comment: "string" } },
    outputs: [{ id: "p", target: { trino: project.name("shown") } }],
  });
}

function running({ schema }) {
  return sql(
    `select count(*) from system.runtime.queries where source like 'dataraft-%' and state = 'RUNNING' and query like 'create table%${schema}%'`,
  );
}

/** A published project, whose next publication has been writing for a moment and would go on for minutes. */
async function inMidQuery() {
  const project = over(new Lakehouse(), "tiny");
  await project.cli(PUBLISH);
  const process = over(project, "sf100").start(PUBLISH);
  await expect.poll(() => running(project), { timeout: 60_000 }).toEqual([[1]]);
  return { project, ...process };
}

async function expectAsBefore(project) {
  expect([project.releases(), await project.tables()]).toEqual([["v000001"], ["shown", "t_v000001"]]);
  expect(await sql(`select count(*) from ${project.name("shown")}`)).toEqual([[15_000]]);
  expect([await running(project), project.list("releases/_staging")]).toEqual([[[0]], []]);
}

test("SIGINT cancels the query", async () => {
  const { project, child, ended } = await inMidQuery();
  child.kill("SIGINT");
  expect((await ended).code).toBe(3);
  await expectAsBefore(project);
});

test("a killed command's query is cancelled by the next one", async () => {
  const { project, child, ended } = await inMidQuery();
  child.kill("SIGKILL");
  await ended;
  await project.cli("retry");
  await expectAsBefore(project);
});

test.each([
  ["before its manifest is in place", "^store.commitFolder", []],
  ["after its manifest is in place", "^store.put .*_index", ["shown", "t_v000001"]],
])("a kill %s leaves only what was committed", async (_, step, tables) => {
  const project = over(new Lakehouse(), "tiny");
  expect((await project.start(PUBLISH, withFault("SIGKILL", 1, step)).ended).signal).toBe("SIGKILL");
  expect(await project.tables()).toEqual(["t_v000001"]);
  await project.cli("retry");
  expect(await project.tables()).toEqual(tables);
});

function token() {
  const signed = [{ alg: "HS256" }, { sub: "tester" }]
    .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
    .join(".");
  return `${signed}.${createHmac("sha256", TOKEN_KEY).update(signed).digest("base64url")}`;
}

test("a password or a token goes over TLS, and nowhere else", async () => {
  const engine = { trino: cluster.secureUrl, ca: cluster.certificate };
  const project = new Lakehouse({ engine }).product("id,v\n1,a\n", COLUMNS);
  const said = async (env, code) => (await project.cli([...PUBLISH, "t"], { env, code })).said;
  const all = [await said({ TRINO_USER: "tester", TRINO_PASSWORD: PASSWORD }), await said({ TRINO_TOKEN: token() })];
  all.push(await said({ TRINO_USER: "tester", TRINO_PASSWORD: "canary-wrong" }, 3));
  expect(all.at(-1)).toContain("did not accept the credentials");
  project.configure({ engine: { trino: cluster.secureUrl, token: "${SECRET}" } });
  all.push(await said({ SECRET: token() }, 3));
  expect(all.at(-1)).toContain("no trusted TLS");
  expect(all.join() + project.everything("releases")).not.toMatch(/canary|eyJ/);
});

test("a worker killed in mid-query releases nothing, and the next publication succeeds", async () => {
  const { project, ended } = await inMidQuery();
  killNode(cluster.folder, "worker");
  startNode(cluster.folder, "worker");
  // Queries can stall for this long, even after the cluster has seemed ready. That must not reach the next test.
  const settled = sleep(45_000);
  expect(await ended).toMatchObject({ code: 3, stdout: expect.stringContaining("A query on Trino failed") });
  await settled;
  await untilReady(cluster.url, cluster.folder);
  await expectAsBefore(project);
  await over(project, "tiny").cli([...PUBLISH, "--force"]);
  expect(project.releases()).toEqual(["v000001", "v000002"]);
});
