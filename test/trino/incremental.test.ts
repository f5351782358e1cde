import { expect, test } from "vitest";
import { COLUMNS, date, deliver, FEED, incremental, rebuild, rowsOf } from "../incremental/support.js";
import { failures } from "../support/sandbox.js";
import { Lakehouse } from "./support.js";

const row = (id, seq, op = "U") => [id, date(1), seq, op, id * 10 + seq];

test("merge equals a rebuild after a late date, a correction and a prune", async () => {
  const project = incremental({ incremental: FEED }, COLUMNS, new Lakehouse());
  const standing = new Map();
  const steps = [
    [3, [row(1, 5, "D"), row(2, 1), row(2, 2)]],
    [1, [row(1, 4), row(3, 1)]],
    [3, [row(2, 3)]],
  ];
  for (const [day, rows] of steps) {
    expect((await deliver(project, day, rows)).error).toBeUndefined();
    expect(await rowsOf(project)).toEqual(rebuild(FEED, standing.set(day, rows)));
  }
  expect((await deliver(project, 1, standing.get(1))).status).toBe("cached");
  await project.call("prune", { apply: true });
  expect(await project.tables()).toEqual(["t_v000003", "t_v000003_all"]);
  expect(await rowsOf(project, `t@${date(2)}`)).toEqual(rebuild(FEED, standing, 2));
  expect((await project.call("verify", { rebuild: true })).releases.at(-1)).toMatchObject({
    status: "verified",
    rebuilt: true,
  });
});

test("append keeps the deliveries that it had as files, checks its key, and feeds a consumer", async () => {
  const project = incremental({ incremental: "append" }, undefined, new Lakehouse());
  project.remove("dataraft.yaml");
  await deliver(project, 1, ["1,1"]);
  project.configure({}).spec("Product", "total", {
    source: { product: "t" },
    recipe: [{ summarise: { columns: { v: "sum(v)" } } }],
    contract: { columns: { v: "integer" } },
  });
  expect((await deliver(project, 2, ["2,5"], { id: "total" })).error).toBeUndefined();
  expect([await rowsOf(project), await rowsOf(project, "total")]).toEqual([["1,1", "2,5"], ["6"]]);
  expect(failures(await deliver(project, 3, ["1,7"]))).toEqual({ unique_key: 2 });
  await project.write(`in/${date(1)}.csv`, "id,v\n1,3\n").call("publish", { select: ["t+"], businessDate: date(1) });
  expect(await rowsOf(project, "total")).toEqual(["8"]);
});

test("validate refuses history and partitions", async () => {
  for (const fields of [{ incremental: "history" }, { incremental: "append", partition_by: "day" }])
    expect(await incremental(fields, COLUMNS, new Lakehouse()).diagnostics()).toMatchObject([
      { code: "unsupported-on-engine" },
    ]);
});
