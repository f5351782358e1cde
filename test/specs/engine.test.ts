// What validate says about Trino. It never asks the cluster, so none is needed.
import { expect, test } from "vitest";
import { freePort } from "../support/ports.js";
import { Sandbox } from "../support/sandbox.js";

const ENGINE = { trino: "https://trino.example.com", catalog: "lake", schema: "products" };
const columns = { id: "integer", day: "date" };

function onTrino(fields, engine = ENGINE) {
  return new Sandbox()
    .write("dataraft.yaml", JSON.stringify({ engine }))
    .spec("Product", "t", { source: { trino: "a.b.c" }, contract: { columns }, ...fields });
}

test.each([
  [{}, undefined],
  [{ source: { trino: "b.c" } }, "not a fully qualified name"],
  [{ source: { trino: "a.b.c", date_format: "%d" } }, "Unknown key date_format"],
  [{ source: { trino: "a.b.c", columns: { day: { type: "date", format: "%d/%m/%Y" } } } }, "format is not supported"],
  [{ partition_by: "day" }, "partition_by is not supported"],
  [{ recipe: [{ arrange: "id" }], outputs: [{ id: "p", target: { file: "a.csv" } }] }, "keeps no order"],
  [{ outputs: [{ id: "p", target: { trino: "A.b.c" } }] }, "an input of t"],
  [{ quality: [{ check: "id / 2 > 1" }] }, "Trino"],
])("%j: %s", async (fields, message) => {
  const found = await onTrino(fields).diagnostics();
  expect(found.map((one) => one.message)).toEqual(message ? [expect.stringContaining(message)] : []);
});

test("a table needs the engine, a test needs its rows, and a password needs a variable", async () => {
  expect((await onTrino({}).write("dataraft.yaml", "").diagnostics())[0].message).toContain("needs Trino");
  const tested = onTrino({}).spec("Test", "x", { product: "t", expect: { status: "completed" } });
  expect((await tested.diagnostics())[0].remedy).toBe("Add t under given.");
  const { said } = await onTrino({}, { ...ENGINE, password: "canary" }).cli("validate", { code: 2 });
  expect([said.includes("name of a variable"), said.includes("canary")]).toEqual([true, false]);
});

test("a cluster that is down exits 3, and a password is never sent without TLS", async () => {
  const project = onTrino({}, { ...ENGINE, trino: `http://127.0.0.1:${await freePort()}` });
  for (const command of ["run", "verify"])
    expect((await project.cli(command, { code: 3 })).said).toContain("could not be reached");
  expect((await project.cli("run", { code: 2, env: { TRINO_PASSWORD: "x" } })).said).toContain("over TLS only");
});
