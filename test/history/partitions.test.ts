import { describe, expect, test } from "vitest";
import { port } from "../support/publishing.js";
import { checkNamed, failures, nullable, Sandbox } from "../support/sandbox.js";

const COLUMNS = { d: "date", id: "integer", v: "integer" };
const day = (number) => `2026-10-0${number}`;

function daily(fields = {}, columns = COLUMNS, project = new Sandbox()) {
  return project.product(undefined, columns, {
    file: "in/{business_date}.csv",
    key: "id",
    partition_by: "d",
    ...fields,
  });
}

async function filled(fields) {
  const project = daily(fields);
  for (const number of [1, 2, 3])
    project.write(`in/${day(number)}.csv`, `d,id,v\n${day(number)},${number},${number}\n`);
  await project.cli(`backfill t --from ${day(1)} --to ${day(3)}`);
  return project;
}

const deliver = (project, number, text, options) =>
  project.write(`in/${day(number)}.csv`, text).publish({ businessDate: day(number), ...options });
const rowsOf = async (project, table = "t") =>
  (await project.call("query", `from "${table}" order by id`)).rows.map((row) => row.join());

test("a correction replaces its partitions, shares the rest, and becomes current", async () => {
  const project = await filled({ outputs: [{ ...port("p", "out.csv"), sla: { available_by: "09:00" } }] });
  const report = await project
    .write(`in/${day(1)}.csv`, `d,id,v\n${day(1)},9,10\n`)
    .call("publish", { businessDate: day(1) });
  expect(report).toMatchObject({
    business_date: day(1),
    products: [{ release: "v000004", rows: 3, ports: [{ sla: { deadline: `${day(1)}T09:00:00Z` } }] }],
  });
  expect((await project.call("history", "t")).releases.at(-1)).toMatchObject({
    business_date: day(3),
    delivered_date: day(1),
    current: true,
  });
  expect(project.read("out.csv")).toBe(`d,id,v\n${day(2)},2,2\n${day(3)},3,3\n${day(1)},9,10\n`);
  expect(await rowsOf(project, "t@v3")).toContain(`${day(1)},1,1`);
  const { files } = JSON.parse(project.read("releases/t/v000004/manifest.json"));
  expect(files.map(({ path }) => path)).toEqual([
    `part-${day(1)}.parquet`,
    `../v000002/part-${day(2)}.parquet`,
    `../v000003/part-${day(3)}.parquet`,
  ]);
});

test("a delivery may hold several dates, and repeating an older one does not undo it", async () => {
  const project = await filled();
  await deliver(project, 4, `d,id,v\n${day(4)},4,4\n${day(2)},2,20\n`);
  expect(await rowsOf(project)).toEqual([`${day(1)},1,1`, `${day(2)},2,20`, `${day(3)},3,3`, `${day(4)},4,4`]);
  const { runs } = await project.json(`backfill t --from ${day(1)} --to ${day(4)}`);
  expect([runs.map(({ status }) => status), (await rowsOf(project))[1]]).toEqual([
    ["cached", "cached", "cached", "cached"],
    `${day(2)},2,20`,
  ]);
});

test("the key and unique columns are checked across the whole result, by run too", async () => {
  const project = await filled();
  daily({}, { ...COLUMNS, v: { type: "integer", unique: true } }, project).write(
    `in/${day(4)}.csv`,
    `d,id,v\n${day(4)},1,7\n${day(4)},8,2\n`,
  );
  expect(failures(await project.check("t", { businessDate: day(4) }))).toEqual({ unique_key: 2, "unique:v": 2 });
  expect((await deliver(project, 4, `d,id,v\n${day(4)},1,7\n${day(1)},8,1\n`)).status).toBe("published");
});

describe("when the contract changes", () => {
  test("an added nullable column is null in the kept partitions", async () => {
    const project = daily({}, { w: nullable("string"), ...COLUMNS }, await filled());
    await deliver(project, 4, `d,id,v,w\n${day(4)},4,4,x\n`);
    expect([(await rowsOf(project)).slice(2), (await rowsOf(project, "t@v3"))[0]]).toEqual([
      [`,${day(3)},3,3`, `x,${day(4)},4,4`],
      `${day(1)},1,1`,
    ]);
    await project.cli("verify");
  });

  test("kept rows must meet it too, unless the product starts afresh", async () => {
    const project = daily({}, { ...COLUMNS, v: { type: "integer", min: 3 } }, await filled());
    const refused = await deliver(project, 4, `d,id,v\n${day(4)},4,4\n`);
    expect([failures(refused), checkNamed(refused, "min:v").message]).toEqual([
      { "min:v": 2 },
      expect.stringContaining("--afresh"),
    ]);
    await project.cli(`backfill t --from ${day(3)} --to ${day(4)} --afresh`);
    expect(await rowsOf(project)).toHaveLength(2);
  });

  test("a retyped column is converted without loss, or blocks", async () => {
    const project = daily({ contract: { version: "2.0.0" } }, { ...COLUMNS, v: "decimal(2,2)" }, await filled());
    expect(failures(await deliver(project, 4, `d,id,v\n${day(4)},4,0.5\n`))).toEqual({ "type:v": 3 });
    await daily({ contract: { version: "2.0.0" } }, { ...COLUMNS, v: "decimal(3,2)" }, project).publish({
      businessDate: day(4),
    });
    expect((await rowsOf(project))[0]).toBe(`${day(1)},1,1.00`);
  });

  test("a product that becomes partitioned keeps its other dates", async () => {
    const project = daily({ partition_by: undefined });
    await deliver(project, 1, `d,id,v\n${day(1)},1,1\n${day(2)},2,2\n`);
    await deliver(daily({}, COLUMNS, project), 2, `d,id,v\n${day(2)},2,20\n`);
    expect(await rowsOf(project)).toEqual([`${day(1)},1,1`, `${day(2)},2,20`]);
  });
});

test("an empty delivery keeps everything", async () => {
  const project = daily({ contract: { allow_empty: true } });
  await deliver(project, 1, "d,id,v\n");
  expect(await rowsOf(project)).toEqual([]);
  await deliver(project, 2, `d,id,v\n${day(2)},2,2\n`);
  await deliver(project, 3, "d,id,v\n");
  expect([await rowsOf(project), project.list("releases/t/v000003")]).toEqual([
    [`${day(2)},2,2`],
    ["deliveries.json", "manifest.json"],
  ]);
});

test("a damaged partition is never built on, and is mended by delivering it again", async () => {
  const project = await filled();
  project.write(`releases/t/v000002/part-${day(2)}.parquet`, "x");
  expect((await deliver(project, 4, `d,id,v\n${day(4)},4,4\n`)).status).toBe("error");
  expect([(await project.publish({ businessDate: day(2) })).status, (await rowsOf(project)).length]).toEqual([
    "published",
    3,
  ]);
});

test("a change rule compares one delivery with the one before", async () => {
  const project = await filled({ quality: [{ name: "steady", change: { measure: "count(*)", max: "0%" } }] });
  expect(failures(await deliver(project, 4, `d,id,v\n${day(4)},4,4\n${day(4)},5,5\n`))).toEqual({ steady: 1 });
});

test("partition_by needs a date that is never null", async () => {
  for (const [column, expected] of [
    ["integer", "not a date column"],
    [nullable("date"), "may be null"],
  ]) {
    expect((await daily({}, { ...COLUMNS, d: column }).diagnostics())[0].message).toContain(expected);
  }
});

describe("backfill", () => {
  test("publishes due dates only, and stops at a failure unless it is told to keep going", async () => {
    const project = daily({
      partition_by: undefined,
      outputs: [{ id: "p", sla: { available_by: "09:00", weekdays_only: true } }],
    });
    for (const number of [1, 5, 6]) project.write(`in/${day(number)}.csv`, `d,id,v\n${day(number)},1,1\n`);
    const outcome = async (more = "") => {
      const { runs, remaining } = await project.json(`backfill t --from ${day(1)} --to ${day(6)} ${more}`.trim(), {
        code: 3,
      });
      return [runs.map(({ business_date, status }) => `${business_date.at(-1)} ${status}`), remaining];
    };
    expect(await outcome()).toEqual([
      ["1 published", "2 missing"],
      [day(5), day(6)],
    ]);
    expect(await outcome("--keep-going")).toEqual([["1 cached", "2 missing", "5 published", "6 published"], []]);
  });

  test("takes selectors as publish does, and publishes each product on its own due dates", async () => {
    const sla = { available_by: "09:00", weekdays_only: true };
    const project = daily({ partition_by: undefined, outputs: [{ id: "p", sla }] });
    project.product(undefined, COLUMNS, { id: "every", file: "in/{business_date}.csv", outputs: [{ id: "p" }] });
    project.product("id\n1\n", { id: "integer" }, { id: "undated", outputs: [{ id: "p" }] });
    for (const number of [2, 3]) project.write(`in/${day(number)}.csv`, `d,id,v\n${day(number)},1,1\n`);
    const range = { from: day(2), to: day(3) };
    const selected = async (select, more) =>
      (await project.call("backfill", select, { ...range, ...more })).runs.map((run) => run.selected.toSorted());
    const { stdout } = await project.cli(`backfill --from ${day(2)} --to ${day(3)}`);
    expect(stdout).toContain("Left out undated");
    expect(["t", "every", "undated"].map((id) => project.releases(id).length)).toEqual([1, 2, 0]);
    expect(await selected([])).toEqual([["every", "t"], ["every"]]);
    expect(await selected([], { exclude: ["every"] })).toEqual([["t"]]);
    await expect(selected(["t", "undated"])).rejects.toThrow("Nothing in undated depends");
    await expect(selected([], { afresh: true })).rejects.toThrow("takes one product");
  });

  test("--stale without a selector also publishes what its own runs make stale", async () => {
    const project = daily({ partition_by: undefined, incremental: "append" });
    const consumer = (id, source) =>
      project.spec("Product", id, { source, contract: { columns: COLUMNS }, outputs: [{ id: "p" }] });
    consumer("u", { product: "t" });
    consumer("w", { product: "u", release: "latest" });
    const deliver = (number, v) => project.write(`in/${day(number)}.csv`, `d,id,v\n${day(number)},${number},${v}\n`);
    for (const number of [1, 2]) await deliver(number, 1).call("publish", { businessDate: day(number) });
    await deliver(1, 9).publish({ businessDate: day(1) });
    await project.call("backfill", [], { stale: true });
    expect((await project.call("query", "select sum(v) from w")).rows).toEqual([["10"]]);
    expect((await project.call("backfill", [], { stale: true })).runs).toEqual([]);
  });

  test("takes a product whose SQL uses the date, and refuses a range that makes no sense", async () => {
    const project = new Sandbox().product(
      "id\n1\n",
      { id: "integer", d: "date" },
      { recipe: [{ mutate: { d: "$business_date" } }], partition_by: "d" },
    );
    for (const range of [
      `--from ${day(2)} --to ${day(1)}`,
      `--from ${day(1)} --to 2162-01-01`,
      `--from 1.10.2026 --to ${day(1)}`,
    ])
      await project.cli(`backfill t ${range}`, { code: 2 });
    await project.cli(`backfill t --from ${day(1)} --to ${day(2)}`);
    // Both rows have the same id, so the query may return either first.
    expect((await rowsOf(project)).sort()).toEqual([`1,${day(1)}`, `1,${day(2)}`]);
  });
});
