// biome-ignore-all lint/suspicious/noTemplateCurlyInString: specs write ${NAME} for the environment
import { expect, test } from "vitest";
import { parse } from "yaml";
import { failures, nullable, Sandbox } from "../support/sandbox.js";
import { imported, verdicts } from "./support.js";

test("the command prints a document in which other tools find the checks", async () => {
  const { stdout } = await new Sandbox().insurance().cli("odcs export policies");
  const { apiVersion, team, servers, schema } = parse(stdout);
  expect([apiVersion, team.name, servers[0].path]).toEqual(["v3.1.0", "Risk Analytics", "fixtures/policies.csv"]);
  expect(schema[0].properties[2]).toEqual({
    name: "premium",
    logicalType: "number",
    physicalType: "DECIMAL(12,2)",
    required: true,
  });
  expect(schema[0].quality[1]).toMatchObject({
    query: "SELECT count(*) FROM {object} WHERE (premium >= 0) IS NOT TRUE",
    mustBe: 0,
  });
});

test("a product with a recipe has no server, and stderr says why", async () => {
  const { stdout, stderr } = await new Sandbox().insurance().cli("odcs export monthly_performance");
  expect([parse(stdout).servers, stderr]).toEqual([undefined, expect.stringContaining("It has a recipe")]);
});

test("a contract that no product uses is exported, and an unknown id is refused", async () => {
  const quality = [{ name: "r", check: "a" }];
  const project = new Sandbox().spec("Contract", "lone", {
    columns: { a: { type: "boolean", enum: ["TRUE"] } },
    quality,
  });
  const [table] = parse((await project.json("odcs export lone")).odcs).schema;
  expect([table.properties[0].quality[0].arguments.validValues, table.quality[1].type]).toEqual([[true], "sql"]);
  expect((await project.cli("odcs export lnoe", { code: 2 })).stderr).toContain("Did you mean lone?");
});

test("values survive printing and a reader of YAML 1.1", async () => {
  const values = ["NO", "010", "1.10", "09:00", "2026-01-01", "a\tb", "\u202e", "\ufdd1", " x\n", "null"];
  const columns = { a: { type: "string", enum: values }, n: { type: "integer", max: "9007199254740993", min: "010" } };
  const { stdout } = await new Sandbox().product(undefined, columns).cli("odcs export t");
  const [a, n] = parse(stdout, { version: "1.1", intAsBigInt: true }).schema[0].properties;
  expect(a.quality[0].arguments.validValues).toEqual(values);
  expect(n.logicalTypeOptions).toMatchObject({ minimum: 10n, maximum: 9007199254740993n });
});

test("the environment stays unread, and no password appears", async () => {
  const description = "From postgres://app:s3@cret@db/x, https://h/x?password=s3cret and https://h:8080/a@b";
  const project = new Sandbox().product(undefined, { a: "string" }, { file: "${IN}/t.csv", description });
  const { said, stdout } = await project.cli("odcs export t", { env: { IN: "hidden" } });
  expect(said).not.toMatch(/s3|cret|hidden/);
  expect(parse(stdout).servers[0].path).toBe("${IN}/t.csv");
  expect(stdout).toContain("postgres://app:***@db/x, https://h/x?password=*** and https://h:8080/a@b");
});

test("an import honours every edit of a native field", async () => {
  const columns = { n: "integer", d: "date", s: nullable("string", { pattern: "a+", enum: ["a"] }) };
  const source = { date_format: "%d/%m/%Y", columns: { n: "integer" } };
  const quality = [{ name: "r", check: "n > 0", action: "quarantine", threshold: "1 row" }];
  let { odcs } = await new Sandbox().product(undefined, columns, { source, quality }).call("odcsExport", "t");
  for (const [old, edited] of [
    ["logicalType: integer", "logicalType: number"],
    ["dd/MM/yyyy", "MM/dd/yyyy"],
    ["^(?:a+)$", "^b+$"],
    ["- a\n", "- b\n"],
    ["n > 0", "n > 1"],
    ["mustBeLessOrEqualTo: 1", "mustBeLessOrEqualTo: 2"],
    ["path: t.csv", "path: u.csv"],
  ]) {
    expect(odcs).toContain(old);
    odcs = odcs.replace(old, () => edited);
  }
  const { project } = await imported(odcs, { "u.csv": "n,d,s\n1,10/02/2026,b\n0.5,10/02/2026,b\n1.5,10/02/2026,b\n" });
  expect(await project.accepted()).toEqual([{ n: "1.5", d: "2026-10-02", s: "b" }]);
  expect(failures(await project.check(), "warning")).toEqual({ r: 2 });
});

test("the products that checks read come along", async () => {
  const files = { "t.csv": "a\n1\n7\n", "far.csv": "x\n1\n" };
  const quality = [{ name: "r", sql: "select * from data where a > (select max(x) from far)" }];
  const project = new Sandbox()
    .product(files["t.csv"], { a: { type: "integer", references: "far.x" } }, { quality })
    .product(files["far.csv"], { x: "integer" }, { id: "far" });
  const back = await imported((await project.call("odcsExport", "t")).odcs, files);
  expect(failures(await back.project.check())).toEqual({ "references:a": 1, r: 1 });
  expect(await verdicts(back.project)).toEqual(await verdicts(project));
});

test("SLAs, governance and descriptions come back, and targets do not", async () => {
  const slas = [
    { available_by: "09:00", timezone: "Europe/Berlin", refresh: "weekly", weekday: "monday", freshness: 1.5 },
    {
      available_by: "7:30",
      timezone: "UTC",
      refresh: "monthly",
      day: "last",
      offset_days: 2,
      holidays: ["2026-12-25"],
    },
  ];
  const outputs = [...slas.map((sla, index) => ({ id: `p${index}`, sla })), { id: "csv", target: { file: "out.csv" } }];
  const contract = {
    version: "2.1.0",
    owner: "Risk",
    grain: "A day",
    description: "Days",
    governance: { classification: "pii" },
  };
  const columns = { d: { type: "date", description: "The day", classification: "public" } };
  const project = new Sandbox().product(undefined, columns, { contract, outputs, tags: ["x"], partition_by: "d" });
  const { odcs, notes } = await project.call("odcsExport", "t");
  const { documents, lost } = await imported(odcs);
  expect(documents).toMatchObject([{ ...contract, columns }, { tags: ["x"], partition_by: "d" }, ...slas]);
  expect(documents[1].outputs).toEqual([{ id: "p0", sla: "t_p0" }, { id: "p1", sla: "t_p1" }, { id: "csv" }]);
  expect([notes.map(({ name }) => name), lost("detail")]).toEqual([["t.csv.target"], ["status"]]);
});

test("nested types and datetime come back from an export", async () => {
  const columns = {
    items: 'list<struct<n: integer, "unit price": decimal(6,2), at: datetime, more: json>>',
    times: { type: "list<timestamp>", timezone: "Europe/Berlin" },
    payload: "json",
    at: "datetime",
  };
  const { stdout } = await new Sandbox().product("", columns).cli("odcs export t");
  expect(parse(stdout).schema[0].properties[0]).toMatchObject({
    logicalType: "array",
    items: { logicalType: "object" },
  });
  const { documents, complete } = await imported(stdout);
  expect([complete, documents[0].columns]).toEqual([true, columns]);
});
