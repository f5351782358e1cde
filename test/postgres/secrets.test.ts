import { expect, test } from "vitest";
import { COLUMNS, PUBLISH } from "../support/publishing.js";
import { Sandbox } from "../support/sandbox.js";
import { newDatabase } from "./database.js";

const LONG = `Canary${"Zq".repeat(40)}`;

/** All that the command prints and stores. */
async function evidence(project, code, env) {
  const { said } = await project.cli([...PUBLISH, "t", "--junit", "junit.xml"], { code, env });
  return said + project.read("junit.xml") + project.everything("releases");
}

test.each([
  [{ table: "${SECRET}" }, "CanaryTable", 'relation "${SECRET}" does not exist'],
  [{ table: "${SECRET}" }, "CanarySchema.CanaryTable", 'relation "${SECRET}" does not exist'],
  [{ table: "${SECRET}.orders" }, "CanaryÜber", 'relation "${SECRET}.orders" does not exist'],
  [{ table: "${SECRET}" }, '"Canary""Zq Zq"', 'relation "${SECRET}" does not exist'],
  [{ table: "${SECRET}" }, LONG, "cut the name ${SECRET} off"],
  [{ query: "select ${SECRET}" }, LONG, 'column "${SECRET}" does not exist'],
  [{ query: `select ${"x".repeat(58)}\${SECRET}` }, "Canary", 'column "${SECRET}" does not exist'],
  [{ query: "select id_${SECRET}" }, "Canary-ZqZq", 'column "${SECRET}" does not exist'],
  [{ query: "select ${SECRET}(1)" }, "Canary", "function ${SECRET}(integer) does not exist"],
  [{ query: "select '${SECRET}'" }, "a' Canary ZqZq 'b", 'syntax error at or near "${SECRET}"'],
])("reading %j with the secret %s shows only its placeholder", async (source, SECRET, message) => {
  const { url } = await newDatabase();
  const project = new Sandbox().spec("Product", "t", {
    source: { postgres: url, ...source },
    contract: { columns: COLUMNS },
  });
  const text = await evidence(project, 3, { SECRET });
  expect(text).toContain(message);
  expect(text).not.toMatch(/canar|zqzq|zq zq/i);
});

test("a port's errors show no part of a secret table name", async () => {
  const { url, sql } = await newDatabase();
  const env = { SECRET: "CanarySchema.CanaryTable" };
  const outputs = [{ id: "p", target: { postgres: url, table: "${SECRET}", overwrite: true } }];
  const project = new Sandbox().product("id,v\n1,a\n1,a\n", COLUMNS, { outputs });
  expect(await evidence(project, 4, env)).toContain('schema "${SECRET}" does not exist');
  // A deferred constraint fails at the commit, and is named after the table.
  await sql(`create schema CanarySchema;
    create table ${env.SECRET} (id bigint primary key deferrable initially deferred, v text)`);
  const text = await evidence(project, 4, env);
  expect(text).toContain('constraint "${SECRET}_pkey"');
  const refused = await evidence(project.edit("specs/Product-t.yaml", "true", "false"), 4, env);
  expect(refused).toContain("The table ${SECRET} ");
  expect(text + refused).not.toMatch(/canary/i);
});
