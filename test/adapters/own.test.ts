// A project's own adapters.
import { expect, test } from "vitest";
import { COLUMNS, PUBLISH, withFault } from "../support/publishing.js";
import { failures, Sandbox } from "../support/sandbox.js";

const MODULE = `
import { appendFileSync, existsSync, readFileSync } from "node:fs";
const schema = { required: ["log"], properties: { log: { type: "string" }, file: { type: "string" }, size: { type: "integer" }, pin: { writeOnly: true } } };
const describe = ({ log }) => ({ place: log });
export default {
  name: "log",
  source: { schema, describe, async read({ log, pin }) {
    if (log === "throws") throw new Error("refused " + pin + " at https://me:hunter2@example.com/");
    const odd = log === "odd" ? [{ id: 2 ** 53 + 2, n: NaN, at: new Date("") }] : [];
    return { columns: [{ name: "n", type: "decimal(4,1)" }, { name: "never" }], rows: [{ id: 9007199254740993n, n: 1.5, at: new Date(0) }, ...odd] };
  } },
  target: { schema, describe, repeat: () => "append",
    async stage({ log }, delivery) {
      const lines = [];
      for await (const row of delivery.rows()) lines.push(delivery.release + JSON.stringify(row) + "\\n");
      return { rows: lines.length, commit: async () => appendFileSync(log, lines.join("")), abort: async () => {} };
    },
    async find({ log }, { earlier }) {
      const write = existsSync(log) && earlier.find(({ release }) => readFileSync(log, "utf8").includes(release));
      return write ? { write } : undefined;
    },
  },
};`;

function project() {
  return new Sandbox().write("log.mjs", MODULE).write("dataraft.yaml", "adapters: [./log.mjs]");
}

function reading(source, fields = {}) {
  const contract = { columns: { id: "integer", at: "timestamp" }, allow_extra: true };
  return project().spec("Product", "t", { source, contract, ...fields });
}

test("validate holds the settings to the adapter's schema, in one pass", async () => {
  const outputs = [{ id: "p", target: { log: "x", sise: 1 } }];
  const found = await reading({ log: "a", file: "b", size: "many", extra: "ignor" }, { outputs }).diagnostics();
  expect(found.map(({ excerpt }) => excerpt.trim())).toEqual(['"size": "many",', '"extra": "ignor"', '"sise": 1']);
  expect(found.at(-1).remedy).toBe("Did you mean size?");
});

test.each([
  ["adapters: [./absent.mjs]", "could not be loaded"],
  ["adapters: [./log.mjs, ./log.mjs]", "The name log is taken."],
])("%s is a diagnostic, and verify still works", async (settings, message) => {
  const broken = project().write("dataraft.yaml", settings);
  expect((await broken.diagnostics())[0]).toMatchObject({
    file: "dataraft.yaml",
    message: expect.stringContaining(message),
  });
  await broken.cli("verify");
});

test("rows come through exactly, with the source's types where the specs give none", async () => {
  const recipe = [{ mutate: { twice: "n * 2" } }];
  expect(await reading({ log: "a" }, { recipe }).accepted()).toEqual([
    { id: "9007199254740993", at: "1970-01-01T00:00:00Z", n: "1.5", never: "", twice: "3.0" },
  ]);
});

test("what JSON would turn into null fails its type", async () => {
  expect(failures(await reading({ log: "odd" }).check())).toEqual({ "type:n": 1, "type:at": 1 });
});

test("an adapter's error is shown and stored without its secrets", async () => {
  for (const pin of ["${PIN}", "canary-77"]) {
    const failing = reading({ log: "throws", pin });
    const { said } = await failing.cli("run", { code: 3, env: { PIN: "canary-77" } });
    expect(said).toContain("The adapter log failed: refused");
    expect(said + failing.everything("releases")).not.toMatch(/canary-77|hunter2/);
  }
});

test("a kill between an append and its receipt does not repeat it", async () => {
  const appending = project().product("id,v\n1,a\n", COLUMNS, { outputs: [{ id: "p", target: { log: "out.log" } }] });
  await appending.start(PUBLISH, withFault("SIGKILL", 2, "^store.put .*_locations")).ended;
  expect(appending.read("out.log")).toBe('v000001{"id":"1","v":"a"}\n');
  expect((await appending.json("retry")).runs[0].status).toBe("published");
  expect(appending.read("out.log")).toBe('v000001{"id":"1","v":"a"}\n');
});

test("a project that uses only files loads no other adapter's library", async () => {
  const plain = new Sandbox()
    .product("id,v\n1,a\n", COLUMNS, { outputs: [{ id: "p", target: { file: "out.csv" } }] })
    .write("list.cjs", 'process.on("exit", () => console.error(Object.keys(require.cache).join()));');
  const { stderr } = await plain.cli(PUBLISH, { launcher: [process.execPath, "--require", "./list.cjs"] });
  expect([...new Set(stderr.match(/(?<=node_modules\/)[^/]+/g))].sort()).toEqual(["@duckdb", "detect-libc"]);
});
