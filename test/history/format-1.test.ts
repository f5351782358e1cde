// test/fixtures/format-1 is a project with the store that commit 986d555 wrote. It is never regenerated or edited.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { atEveryStep } from "../support/publishing.js";
import { productIn, REPOSITORY, Sandbox } from "../support/sandbox.js";

const options = { env: { OUT: "prod" } };

function oldProject() {
  const project = new Sandbox();
  cpSync(join(REPOSITORY, "test/fixtures/format-1"), project.root, { recursive: true });
  return project;
}

const query = async (project, sql) => (await project.call("query", sql)).rows;

test("every release, partition, failing row and frozen report can be read", async () => {
  const project = oldProject();
  const { releases } = await project.call("verify");
  expect(releases.map(({ product, status }) => `${product} ${status}`)).toEqual([
    ...Array(3).fill("payments verified"),
    "stock pruned",
    ...Array(4).fill("stock verified"),
  ]);
  expect(await query(project, "select day, sum(amount) from payments group by day order by day")).toEqual([
    ["2026-10-01", "12.50"],
    ["2026-10-02", "5.25"],
    ["2026-10-03", "7.00"],
  ]);
  expect(await query(project, `select max(units) from "stock@2026-10-01"`)).toEqual([["11"]]);
  expect((await project.call("rows", "payments@v2")).rows).toMatchObject([
    { check: "type:amount", file: "in/payments-2026-10-02.csv", row: 3, values: { amount: "oops" } },
  ]);
  expect((await project.cli("report verify october")).stdout).toContain("v000003  verified");
  expect((await project.json("lifecycle payments")).state).toBe("validated");
});

test("every command that shows the history works on it", async () => {
  const project = oldProject();
  const { releases, runs } = await project.call("history", "stock");
  expect([releases.map(({ current }) => current), runs.length]).toEqual([[false, false, false, false, true], 6]);
  for (const { run_id } of runs) await project.cli(["inspect", "--run", run_id]);
  for (const command of ["inspect stock@v1", "inspect payments", "lineage payments@v2", "diff stock", "docs"])
    await project.cli(command, options);
  await project.cli("sla -q --from 2026-10-01 --to 2026-10-03", { ...options, code: 1 });
  expect((await project.json("status", options)).products).toMatchObject([
    { id: "payments", release: "v000003", integrity: "verified" },
    {
      id: "stock",
      release: "v000005",
      // The version that wrote this store left the withdrawn date's rows in the table.
      delivery: "modified",
      notes: expect.arrayContaining([
        { problem: expect.stringContaining("v000005"), command: "dataraft retry" },
        expect.objectContaining({ problem: expect.stringContaining("withdrawn rows of 2026-10-03") }),
      ]),
    },
  ]);
});

test("retry delivers the outstanding port and the waiting events", async () => {
  const project = oldProject();
  await project.cli("retry", options);
  expect(project.read("share/stock-2026-10-04.csv")).toBe(project.read("in/stock-2026-10-04.csv"));
  const events = project.read("lineage/events.jsonl").trim().split("\n");
  expect(events.map((line) => JSON.parse(line).eventType)).toEqual(["START", "FAIL", "START", "COMPLETE"]);
});

test("a publication removes the rows that an old rollback left in a table", async () => {
  const project = oldProject();
  expect((await project.cli("verify", { ...options, code: 1 })).said).toContain("withdrawn rows of 2026-10-03");
  await project.cli("publish stock --business-date 2026-10-04", options);
  await project.cli("verify", options);
});

test("it takes new releases, and still refuses the one that was withdrawn", async () => {
  const project = oldProject()
    .write("in/payments-2026-10-04.csv", "id,day,amount\n6,2026-10-04,1.00\n")
    .write("in/stock-2026-10-05.csv", "item,units\nbolt,50\n");
  expect(await project.publish({ id: "payments", businessDate: "2026-10-04" })).toMatchObject({
    release: "v000004",
    rows: 5,
  });
  const report = await project.json("publish stock --business-date 2026-10-05", options);
  expect([productIn(report, "stock").release, project.read("prod/stock.csv")]).toEqual([
    "v000006",
    "item,units\nbolt,50\n",
  ]);
  // As if another version, with other fingerprints, had withdrawn it.
  const withdrawn = "releases/stock/_withdrawn.json";
  project.write(withdrawn, project.read(withdrawn).replace(/"fingerprint": "\w+"/, '"fingerprint": "other"'));
  const { said } = await project.cli("publish stock --business-date 2026-10-03", { ...options, code: 1 });
  expect(said).toContain("the same as v000004");
  await project.cli("verify", options);
});

test("its ports are known: a collected file is not sent again, and a lost table gets its standing dates", async () => {
  const project = oldProject();
  await project.cli("retry", options);
  project.remove("share");
  project.remove("mart.duckdb");
  await project.cli("publish stock --business-date 2026-10-02", options);
  project.spec("Product", "mart", {
    source: { duckdb: "copy.duckdb", query: "select business_date, units from stock where item = 'bolt' order by 1" },
    contract: { columns: { business_date: "date", units: "integer" } },
  });
  cpSync(project.path("mart.duckdb"), project.path("copy.duckdb"));
  expect(await project.acceptedText("mart")).toBe("business_date,units\n2026-10-01,11\n2026-10-02,20\n2026-10-04,40\n");
  await project.cli("publish stock --business-date 2026-10-01", options);
  await project.cli("publish stock --business-date 2026-10-04", options);
  expect(project.list("share")).toEqual([]);
});

test("its partitions become deliveries, whichever step of the first publication is killed", {
  timeout: 600_000,
}, async () => {
  const start = oldProject().write("in/payments-2026-10-02.csv", "id,day,amount\n9,2026-10-09,1.00\n");
  const command = ["publish", "payments", "--business-date", "2026-10-02"];
  const byDay = (project, table = "payments") =>
    query(project, `select sum(amount) from "${table}" group by day order by day`);
  const [before, after] = [
    [["12.50"], ["5.25"], ["7.00"]],
    [["12.50"], ["7.00"], ["1.00"]],
  ];
  const count = await atEveryStep(start, command, "^store\\.\\w+ .*/payments/", async (project, fault) => {
    await project.start(command, fault("SIGKILL")).ended;
    expect([before, after]).toContainEqual(await byDay(project));
    await project.publish({ id: "payments", businessDate: "2026-10-02" });
    expect(await byDay(project, "payments@v3")).toEqual(before);
    await project.call("prune", { select: ["payments"], before: "2026-10-09", apply: true });
    expect([await byDay(project), await byDay(project, "payments@2026-10-01")]).toEqual([after, [["12.50"]]]);
    expect((await project.call("verify", { select: ["payments"], rebuild: true })).releases.at(-1).rebuilt).toBe(true);
  });
  expect(count).toBeGreaterThan(4);
});
