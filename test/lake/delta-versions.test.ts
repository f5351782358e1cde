import { chmodSync, cpSync, statSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { isDataFile } from "../../src/adapters/delta/data-files.js";
import { openFolder } from "../../src/adapters/delta/folder.js";
import { COLUMNS, date, deliver, FEED, rowsOf } from "../incremental/support.js";
import { Sandbox } from "../support/sandbox.js";
import { actionsOf, ask, PLACES, portStatus, tableRows, versions, withTable } from "./delta.js";

const counts = (project, version) => ["add", "remove"].map((kind) => actionsOf(project, version, kind).length);

test.each(PLACES)("each release and each rollback is a version of one table in %s", async (place) => {
  const project = withTable(place, { incremental: "append" });
  await deliver(project, 1, ["1,10"]);
  await deliver(project, 2, ["2,20"]);
  await deliver(project, 1, ["1,11"]);
  expect((await deliver(project, 1, ["1,11"])).status).toBe("cached");
  await project.call("rollback", "t", { to: "v2" });
  expect(await versions(project)).toEqual(["t@v000001", "t@v000002", "t@v000003", "rollback to t@v000002"]);
  const expected = [["1,10"], ["1,10", "2,20"], ["1,11", "2,20"], ["1,10", "2,20"]];
  for (const [version, rows] of expected.entries()) expect(await tableRows(project, version)).toEqual(rows);
  expect(await ask(project, "table.history(1)[0]['dataraft']")).toMatchObject({
    release: "v000002",
    business_date: date(2),
    rollback_from: "v000003",
  });
  expect(await ask(project, "list(table.protocol())")).toEqual([1, 1, null, null]);
  expect(await ask(project, "pl.scan_delta(path, storage_options=options).collect()['v'].sum()")).toBe(30);
  expect(await portStatus(project)).toBe("verified");
});

test("an earlier date of a full refresh does not replace a later one", async () => {
  const project = withTable("a folder");
  await deliver(project, 2, ["1,2"]);
  expect((await deliver(project, 1, ["1,1"])).ports[0].status).toBe("superseded");
  await deliver(project, 3, []);
  expect([await tableRows(project, 0), await tableRows(project)]).toEqual([["1,2"], []]);
  expect(await ask(project, "pl.read_delta(path).columns")).toEqual(["id", "v"]);
});

test("append adds one file, and keeps two deliveries that have the same bytes", async () => {
  const project = withTable("a folder", { incremental: "append", key: undefined });
  for (const day of [1, 2, 3])
    await deliver(project, day, ["1,1"], { accept: ["repeated_delivery"], reason: "The same again." });
  await deliver(project, 2, ["2,2"]);
  expect([0, 1, 2, 3].map((version) => counts(project, version)).join(" ")).toBe("1,0 1,0 1,0 1,1");
  expect(await tableRows(project)).toEqual(["1,1", "1,1", "2,2"]);
});

test.each([
  { partition_by: "day" },
  { incremental: FEED, partition_by: "day" },
  { incremental: "history", partition_by: "day" },
])("%j replaces only the partitions that change", async (fields) => {
  const project = withTable("a folder", fields, COLUMNS);
  await deliver(project, 1, [`1,${date(1)},1,U,1`, `2,${date(2)},1,U,1`]);
  await deliver(project, 2, [`1,${date(1)},1,U,1`, `2,${date(2)},2,U,5`]);
  expect([counts(project, 1), await tableRows(project)]).toEqual([[1, 1], await rowsOf(project)]);
});

test.each(["merge", "history"])("a small change to a large table of %s adds a small part of it", async (strategy) => {
  const project = withTable("a folder", { incremental: strategy }, { id: "integer", rowid: "string" });
  const rows = Array.from({ length: 90_000 }, (_, id) => `${id},a${id % 997}`);
  await deliver(project, 1, rows);
  const changed = ["-1,new", "40000,changed"];
  await deliver(project, 2, strategy === "merge" ? changed : [...changed, ...rows.toSpliced(40_000, 1)]);
  expect(counts(project, 0)[0]).toBeGreaterThan(6);
  expect(counts(project, 1)[1]).toBeLessThanOrEqual(3);
  expect(await tableRows(project)).toEqual(await rowsOf(project));
});

test.each([{ incremental: FEED }, { incremental: "history" }, { incremental: "restate", partition_by: "day" }])(
  "after random deliveries, corrections and rollbacks of %j, the table is the current release",
  async (fields) => {
    const project = withTable("a folder", fields, COLUMNS);
    const step = fc.record({ day: fc.nat(3), ids: fc.subarray([1, 2, 3, 4]), back: fc.nat(3) });
    const standing = [];
    for (const [index, { day, ids, back }] of fc.sample(step, { seed: 7, numRuns: 12 }).entries()) {
      if (!back && standing.length > 1) {
        standing.pop();
        await project.call("rollback", "t", { to: standing.at(-1) });
      } else {
        const rows = ids.map((id) => `${id},${date(1 + (id % 2))},${index},${(id + index) % 5 ? "U" : "D"},${index}`);
        const { status, release } = await deliver(project, day + 1, rows);
        if (status === "published") standing.push(release);
      }
      if (standing.length) expect(await tableRows(project)).toEqual(await rowsOf(project));
    }
    expect((await versions(project)).length).toBeGreaterThan(6);
  },
);

test("the table follows the contract, and older versions keep their columns", async () => {
  const project = withTable("a folder", { incremental: "append" });
  await deliver(project, 1, ["1,10"]);
  const columns = { id: "integer", v: "decimal(24,2)", seen: { type: "datetime", nullable: true } };
  withTable("a folder", { incremental: "append", contract: { version: "2.0.0" } }, columns, project);
  expect((await deliver(project, 2, ["2,2.50,2026-10-02 01:02:03"])).status).toBe("published");
  expect(await tableRows(project)).toEqual(["1,10.00,", "2,2.50,2026-10-02 01:02:03"]);
  await project.call("rollback", "t", { to: "v1" });
  for (const version of [0, 2]) expect(await ask(project, "rows(table)", version)).toEqual([{ id: 1, v: 10 }]);
  expect(await ask(project, "list(table.protocol())")).toEqual([3, 7, ["timestampNtz"], ["timestampNtz"]]);
  expect(new Set([0, 1, 2].map((version) => actionsOf(project, version, "metaData")[0].id)).size).toBe(1);
});

test.each(PLACES)("VACUUM, other programs' checkpoints and the cleanup of the log do no harm in %s", async (place) => {
  const project = withTable(place, { incremental: "append" });
  await deliver(project, 1, ["1,1"]);
  await deliver(project, 1, ["1,2"]);
  await ask(project, "table.alter.set_table_properties({'delta.logRetentionDuration': 'interval 0 seconds'})");
  const vacuum = "table.vacuum(0, dry_run=False, enforce_retention_duration=False, full=True)";
  expect(await ask(project, vacuum)).toHaveLength(1);
  await ask(project, "table.create_checkpoint(), table.cleanup_metadata()");
  expect(await versions(project)).not.toContain("t@v000002");
  expect(await portStatus(project)).toBe("verified");
  await project.call("rollback", "t", { to: "v1" });
  await deliver(project, 2, ["2,2"]);
  expect(await tableRows(project)).toEqual(["1,1", "2,2"]);
  expect(await ask(project, "table.metadata().configuration")).toHaveProperty(["delta.logRetentionDuration"]);
  expect((await project.call("verify")).releases.every(({ status }) => status === "verified")).toBe(true);
});

test("a checkpoint has the whole state", async () => {
  const project = withTable("a folder", { incremental: "append" });
  await deliver(project, 1, ["1,0"]);
  for (let day = 1; day <= 10; day++) await deliver(project, day, [`${day},${day}`]);
  const hint = JSON.parse(project.read("lake/t/_delta_log/_last_checkpoint"));
  expect(hint).toMatchObject({ version: 10, size: 15, numOfAddFiles: 10 });
  for (const name of project.list("lake/t/_delta_log").slice(0, 10)) project.remove(`lake/t/_delta_log/${name}`);
  await deliver(project, 11, ["11,11"]);
  expect(actionsOf(project, 11, "metaData")).toEqual([]);
  expect([counts(project, 11), await tableRows(project)]).toEqual([[1, 0], await rowsOf(project)]);
  expect(await ask(project, "len(list(table.to_pyarrow_dataset().get_fragments(ds.field('v') == 3)))")).toBe(1);
  expect(await ask(project, "table.vacuum(0, enforce_retention_duration=False)")).toHaveLength(1);
  for (const text of ["", '{"version":70}']) {
    project.write("lake/t/_delta_log/_last_checkpoint", text);
    expect(await portStatus(project)).toBe("verified");
  }
});

const APPEND =
  "deltalake.write_deltalake(path, pa.table({'id': [7], 'v': [7]}), mode='append', storage_options=options)";

test.each(PLACES)("a table that someone else has made in %s is refused, unless overwrite is set", async (place) => {
  const project = withTable(place);
  await ask(project, APPEND.replace("mode=", "partition_by='v', mode="));
  const [port] = (await deliver(project, 1, ["1,1"], { redeliver: true })).ports;
  expect([port.error.message, await tableRows(project)]).toEqual([
    expect.stringContaining("did not write it"),
    ["7,7"],
  ]);
  await withTable(place, { target: { overwrite: true } }, undefined, project).call("retry");
  expect([await tableRows(project, 0), await tableRows(project)]).toEqual([["7,7"], ["1,1"]]);
});

test("the table of the same product in another project is refused", async () => {
  const [first, second] = [withTable("a folder"), new Sandbox()];
  await deliver(first, 1, ["1,1"]);
  withTable("a folder", { target: { delta: first.table } }, undefined, second);
  expect((await deliver(second, 1, ["1,1"])).ports[0].error.message).toContain("this port did not write it");
});

test.each([APPEND, "table.update({'v': '5'}, predicate='id = 1')", "table.restore(0)", "table.optimize.compact()"])(
  "%s is reported and kept, until the port is redelivered",
  async (change) => {
    const project = withTable("a folder", { incremental: "append" });
    for (const day of [1, 2]) await deliver(project, day, [`${day},1`]);
    await ask(project, change);
    expect(await portStatus(project)).toBe("modified");
    const [port] = (await deliver(project, 3, ["3,1"])).ports;
    expect(port.error.message).toBe("lake/t has changed since this port wrote it.");
    await project.call("retry", { redeliver: true });
    expect([await tableRows(project), await portStatus(project)]).toEqual([["1,1", "2,1", "3,1"], "verified"]);
  },
);

test.each([
  ["table.alter.add_constraint({'small': 'v < 5'})", "writer version 3"],
  ["table.alter.set_table_properties({'delta.appendOnly': 'true'})", "delta.appendOnly"],
])("after %s, the table is not written", async (change, feature) => {
  const project = withTable("a folder", { target: { overwrite: true } });
  await deliver(project, 1, ["1,1"]);
  await ask(project, change);
  expect((await deliver(project, 2, ["1,9"])).ports[0].error.message).toContain(`uses ${feature},`);
});

test("a folder with other files, and a damaged log, are refused", async () => {
  const project = withTable("a folder", { target: { overwrite: true } }).write("lake/t/notes.txt", "mine");
  expect((await deliver(project, 1, ["1,1"])).ports[0].error.message).toContain("VACUUM would delete");
  project.remove("lake/t/notes.txt");
  for (const day of [1, 2]) await deliver(project, day, [`1,${day}`]);
  const first = `lake/t/_delta_log/${"0".repeat(20)}.json`;
  expect((await deliver(project.write(first, '{"add'), 3, ["1,3"])).ports[0].error.message).toContain("is damaged");
  project.remove(first);
  expect((await deliver(project, 3, ["1,3"])).ports[0].error.message).toContain("0.json is missing");
});

test("a lost table, an older copy and a lost data file are restored", async () => {
  const project = withTable("a folder", { incremental: "append" });
  await deliver(project, 1, ["1,1"]);
  cpSync(project.table, project.path("copy"), { recursive: true });
  await deliver(project, 2, ["2,2"]);
  const expectRestored = async (status, options) => {
    expect(await portStatus(project)).toBe(status);
    await deliver(project, 2, ["2,2"], options);
    expect([await tableRows(project), await portStatus(project)]).toEqual([["1,1", "2,2"], "verified"]);
  };
  project.remove("lake/t");
  await expectRestored("missing");
  project.remove("lake/t");
  cpSync(project.path("copy"), project.table, { recursive: true });
  await expectRestored("missing");
  project.remove(`lake/t/${actionsOf(project, 0, "add")[0].path}`);
  await expectRestored("modified", { redeliver: true });
});

test.each(PLACES)("verify finds a data file with other bytes of the same size in %s", async (place) => {
  const project = withTable(place, { incremental: "append" });
  for (const day of [1, 2]) await deliver(project, day, [`${day},${day}`]);
  const folder = openFolder(project.table, { root: project.root, signal: new AbortController().signal });
  const [name] = (await folder.list("")).filter(isDataFile).sort();
  await folder.put(name, "x".repeat((await folder.get(name)).length));
  expect(await portStatus(project)).toBe("modified");
  await deliver(project, 2, ["2,2"], { redeliver: true });
  expect([await tableRows(project), await portStatus(project)]).toEqual([["1,1", "2,2"], "verified"]);
});

test("a classified column has its values in the data files, which the folder's readers may read, but not in the log", async () => {
  const columns = { id: "integer", email: { type: "string", classification: "pii" } };
  const project = withTable("a folder", {}, columns).write("lake/t/.keep", "");
  chmodSync(project.table, 0o755);
  await deliver(project, 1, ["1,canary@example.com"]);
  expect(project.everything("lake/t/_delta_log")).not.toContain("canary");
  expect(await ask(project, "table.to_pyarrow_table(filters=[('email', '>', 'c')]).num_rows")).toBe(1);
  expect(statSync(`${project.table}/${actionsOf(project, 0, "add")[0].path}`).mode & 0o777).toBe(0o644);
});

test("each member of a group has its own table", async () => {
  const project = withTable("a folder").spec("Group", "g", { products: ["t", "u"] });
  project.product("id\n5\n", { id: "integer" }, { id: "u", outputs: [{ id: "p", target: { delta: "lake/u" } }] });
  for (const day of [1, 2]) await deliver(project, day, [`1,${day}`]);
  await project.call("rollback", "group:g", { to: "v1" });
  expect(await tableRows(project)).toEqual(["1,1"]);
  expect(await versions({ table: project.path("lake/u") })).toEqual([
    "u@v000001",
    "u@v000002",
    "rollback to u@v000001",
  ]);
});
