import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { Sandbox } from "../support/sandbox.js";
import { COLUMNS, Team } from "./support.js";

const messages = async (project) => (await project.diagnostics()).map(({ message }) => message);

test("each environment has its own store, ports, variables and settings", async () => {
  const project = new Team({ vars: { by: 2 }, dev: { vars: { out: "dev", by: 5 }, timezone: "Asia/Tokyo" } });
  project.compute("v * $by");
  expect((await project.in("prod").release()).environment).toBe("prod");
  await project.in("dev").release();
  expect([project.read("prod/u.csv"), project.read("dev/u.csv")]).toEqual(["id,v\n1,2\n2,4\n", "id,v\n1,5\n2,10\n"]);
  const zoneOf = (env) => JSON.parse(project.read(`releases-${env}/u/v000001/manifest.json`)).timezone;
  expect([zoneOf("prod"), zoneOf("dev"), project.exists("releases")]).toEqual(["UTC", "Asia/Tokyo", false]);
});

test("--env wins over DATARAFT_ENV, which wins over the default", async () => {
  const project = new Team({ default_environment: "dev" });
  const env = { DATARAFT_ENV: "prod" };
  expect((await project.json("run t")).environment).toBe("dev");
  expect((await project.json("run t", { env })).environment).toBe("prod");
  expect((await project.json("run t --env dev", { env })).environment).toBe("dev");
});

test("without an environment, only commands that need no store work", async () => {
  const project = new Team().spec("Test", "doubles", {
    product: "u",
    given: { t: [{ id: 1, v: 4 }] },
    expect: { rows: [{ id: 1, v: 8 }] },
  });
  for (const operation of ["run", "publish", "status", "verify", "retry", "prune", "plan", "impact"])
    await expect(project.call(operation), operation).rejects.toMatchObject({ kind: "usage", message: /environment/ });
  expect((await project.call("test")).status).toBe("passed");
  expect(project.list(".")).toEqual(["dataraft.yaml", "specs", "t.csv"]);
  await expect(project.in("prd").call("run")).rejects.toMatchObject({ remedy: "Did you mean prod?" });
});

test("validate checks every environment", async () => {
  const project = new Team({ default_environment: "prod", prod: { vars: { out: "prod", by: 2 } } }).compute("v * $by");
  expect((await project.cli("validate", { code: 2 })).stderr).toMatch(
    /The variable by has no value[\s\S]*environment dev has/,
  );
  await project.cli("validate --env prod");
});

test.each([
  [{ dev: { releases: "releases-prod" } }, /overlaps with the store of prod/],
  [{ dev: { releases: "releases-prod/dev" } }, /overlaps with the store of prod/],
  [{ dev: { releases: "link" } }, /overlaps with the store of prod/],
  [{ dev: { vars: { out: "prod" } } }, /also the target of u.p in prod/],
  [{ dev: { vars: { out: "releases-prod" } } }, /inside the store of prod/],
  [{ dev: { defer: "dev" } }, /dev is not an environment that can be named here/],
  [{ default_environment: "live" }, /live is not an environment/],
  [{ dev: { timezon: "UTC" } }, /Unknown key timezon/],
  [{ dev: { anomalies: "sometimes" } }, /anomalies cannot be/],
  [{ prod: { engine: { trino: "http://127.0.0.1:1", catalog: "c", schema: "s" } } }, /Trino cluster that dev does not/],
])("%j is refused", async (settings, message) => {
  const project = new Team(settings).write("releases-prod/.keep", "");
  symlinkSync(project.path("releases-prod"), project.path("link"));
  expect(await messages(project.in("dev"))).toEqual([expect.stringMatching(message)]);
});

test("a hook knows its environment, even if the specs are broken", async () => {
  const failed = ["sh", "-c", "echo $DATARAFT_ENV > hooked"];
  const project = new Team({ default_environment: "dev", prod: { hooks: { failed } } }).compute("absent +");
  await project.cli("publish --env prod", { code: 2 });
  expect(project.read("hooked")).toBe("prod\n");
});

test("--var cannot point dev at production's port", async () => {
  expect(await messages(new Team().in("dev", { out: "prod" }))).toEqual([expect.stringMatching(/also the target/)]);
});

test("a shared store also stops the commands that work without the specs", async () => {
  const project = new Team({ dev: { releases: "releases-prod" } });
  expect((await project.cli("rollback u --to v1 --env dev", { code: 2 })).stderr).toContain("overlaps");
});

test("an existing store becomes one environment's, and is never left behind", async () => {
  const project = new Sandbox().product("id,v\n1,1\n", COLUMNS, {
    outputs: [{ id: "p", target: { file: "out/t.csv" } }],
  });
  await project.publish();
  project.edit("specs/Product-t.yaml", "out/", "{out}/");
  project.write(
    "dataraft.yaml",
    "default_environment: prod\nvars: { out: dev }\nenvironments:\n  dev:\n  prod: { vars: { out: out } }\n",
  );
  expect(await messages(project)).toEqual(["releases has releases, but is no environment's store."]);
  project.edit("dataraft.yaml", "prod: {", "prod: { releases: releases,");
  expect(await project.publish()).toMatchObject({ status: "cached", release: "v000001" });
});
