import { expect, test } from "vitest";
import { BIN, DAY, Sandbox } from "../support/sandbox.js";

const simple = () => new Sandbox().product("v\n1\n", { v: "integer" }, { outputs: [{ id: "p" }] });

test.each([
  ["", "Name a command"],
  ["publsh", "Did you mean publish?"],
  ["run --bogus", "dataraft run --help"],
  ["run u", "No product is called u"],
  ["run --business-date 2026-02-30", "is not a date"],
  ["run --source t", "ID=PATH"],
  ["run --source x=t.csv", "no such input"],
  ["run --memory-limit lots", "512MB"],
  ["run t --out t.csv", "is an input of t"],
  ["run t --out releases/x.csv", "releases folder"],
  ["run t --out x.doc", "is not a format that DataRaft can write"],
  ["publish --wait soon", "seconds"],
  ["inspect", "either a product or --run"],
  ["inspect t@v9", "has no release v9"],
  ["inspect --run ../../x", "No run has the id"],
  ["rows t --limit -1", "whole number"],
  ["sla --from 2026-10-02 --at noon", "is not a time"],
  ["lineage --format png", "tree, mermaid, dot"],
  ["-C nowhere run", "does not exist"],
])("`dataraft %s` is wrong usage, in text and in JSON", async (line, expected) => {
  const project = simple();
  const args = line.split(" ").filter(Boolean);
  const { stdout, stderr } = await project.cli(args, { code: 2 });
  expect([stdout, stderr]).toEqual(["", expect.stringContaining(expected)]);
  expect(await project.json(args, { code: 2 })).toMatchObject({ error: { kind: "usage" } });
  expect([project.exists("releases"), project.read("t.csv")]).toEqual([false, "v\n1\n"]);
});

test("every command's help has an example", async () => {
  const project = new Sandbox();
  const { stdout } = await project.cli("--help");
  const commands = [...stdout.matchAll(/^ {2}([a-z]+) /gm)]
    .map(([, name]) => name)
    .filter((name) => !["help", "dataraft"].includes(name));
  expect(commands).toContain("publish");
  for (const name of commands)
    expect((await project.cli([name, "--help"])).stdout).toMatch(new RegExp(`Examples:\\n.*\\n  dataraft ${name}`));
});

test("the highest exit code wins", async () => {
  const project = simple().product("v\nx\n", { v: "integer" }, { id: "bad", outputs: [{ id: "p" }] });
  await project.cli("publish", { code: 1 });
  await project
    .product(undefined, { v: "integer" }, { id: "absent", outputs: [{ id: "p" }] })
    .json("publish", { code: 3 });
  await project
    .product("v\n1\n", { v: "integer" }, { id: "half", outputs: [{ id: "p", target: { file: "t.csv/x.csv" } }] })
    .cli("publish -q", { code: 4 });
  for (const command of ["status", "inspect bad", "history bad", "rows bad"]) await project.cli(command);
});

test("the hint after a failed port is a command that finishes the delivery", async () => {
  const outputs = [{ id: "p", target: { file: "out/t.csv" } }];
  const project = new Sandbox().product("v\n1\n", { v: "integer" }, { outputs }).write("out", "not a folder");
  const hintOf = async (command) => {
    const { stdout } = await project.cli(command, { code: 4 });
    return /\n {2}dataraft (.+?) {2}.*\n$/.exec(stdout)[1];
  };
  expect(await hintOf(`publish --business-date ${DAY}`)).toBe("retry");
  project.remove("out");
  await project.cli("retry");

  project.write("out/t.csv", "edited by hand").write("t.csv", "v\n2\n");
  for (const command of [`publish --business-date ${DAY}`, "retry --quiet"])
    expect(await hintOf(command)).toBe("retry --redeliver");
  await project.cli("retry --redeliver");
  expect(project.read("out/t.csv")).toBe("v\n2\n");
});

test("--quiet is silent on success, and speaks of warnings and failures", async () => {
  const project = new Sandbox().insurance();
  for (const command of ["validate", "run", `publish --business-date ${DAY}`, "retry", "verify"])
    expect((await project.cli(`${command} --quiet`)).said).toBe("");
  project.edit("specs/payments.yaml", "check: amount >= 0", "{ check: amount < 0, action: warn }");
  const { stdout } = await project.cli("run --quiet");
  expect([stdout.includes("warning amount < 0"), stdout.includes("brokers")]).toEqual([true, false]);
});

test("control characters in data cannot drive the terminal", async () => {
  const project = new Sandbox().product('v\n"\x1b]0;title\x07\x9b2J\u202e\nx"\n', { v: "integer" });
  for (const [command, code] of [
    ["run", 1],
    ["rows t", 0],
    ["rows t --json", 0],
  ]) {
    expect((await project.cli(command, { code, env: { FORCE_COLOR: "1" } })).said.replaceAll("\n", "")).not.toMatch(
      /\p{Cc}/u,
    );
  }
});

test("a reader that stops early is no failure, and a full stdout is", async () => {
  const project = new Sandbox().product(`v\n${"1\n".repeat(200_000)}`, { v: "integer" });
  const shell = (script) => ({ launcher: ["bash", "-o", "pipefail", "-c", script, "-", process.execPath] });
  expect((await project.cli("run t --out - -q", shell('"$@" | head -2'))).said).toBe("v\n1\n");
  if (process.platform === "linux")
    for (const command of ["run t --out -", "run --json"])
      await project.cli(command, { code: 3, ...shell('"$@" > /dev/full') });
});

test("the host's zone and locale change nothing", async () => {
  const recipe = [{ mutate: { d: '"at"::date', y: 'year("at")' } }];
  const project = new Sandbox()
    .write("dataraft.yaml", "timezone: Europe/Berlin")
    .product("at\n2026-01-05 00:30:00\n", { at: "timestamp", d: "date", y: "integer" }, { recipe });
  const { stdout } = await project.cli("run t --out -", { env: { TZ: "America/New_York", LC_ALL: "th_TH.UTF-8" } });
  expect(stdout).toBe("at,d,y\n2026-01-04T23:30:00Z,2026-01-05,2026\n");
});

test("help and completion load no engine, and a run without a terminal loads no ink", async () => {
  const project = simple();
  const loaded = async (args) => (await project.start(args, { env: { NODE_DEBUG: "esm,module" } }).ended).stderr;
  const [help, run] = [await loaded(["--help"]), await loaded(["publish"])];
  expect([help.includes(BIN), help.includes("duckdb.node"), run.includes("duckdb.node")]).toEqual([true, false, true]);
  expect(await loaded(["__complete", "--", "dataraft pub"])).not.toContain("duckdb.node");
  expect(run).not.toMatch(/node_modules\/(ink|react|ajv|iconv-lite)\//);
});
