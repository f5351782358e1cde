import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { open } from "node:fs/promises";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { sha256OfFile } from "../../src/base/hash.js";
import { DuckDbEngine } from "../../src/engines/duckdb/engine.js";
import { IN_BUCKET } from "../support/bucket-store.js";
import { DAY, failures, nullable, Sandbox } from "../support/sandbox.js";

const ROWS = 110_000;
const COLUMNS = { Note: "string", id: "integer", paid: { type: "decimal(8,2)", min: 0 } };

/** Over 8 MiB, with ids in no order. `changed` replaces rows by their position. */
function delivery(changed = {}) {
  const row = (at) => changed[at] ?? `${(at * 7) % ROWS},${at % 100}.50,${"x".repeat(70)}`;
  return `ID,paid,note\n${Array.from({ length: ROWS }, (_, at) => row(at)).join("\n")}\n`;
}

function manifestOf(project) {
  return JSON.parse(project.read(`releases/t/${project.releases().at(-1)}/manifest.json`));
}

test("a large file that needs no change is released with the contract's columns, and delivered in key order", async () => {
  const outputs = [{ id: "out", target: { file: "out.csv" } }];
  const project = new Sandbox().product(delivery(), COLUMNS, { key: "id", outputs });
  expect(await project.publish()).toMatchObject({ status: "published", rows: ROWS });
  expect(manifestOf(project).columns.map(({ name, id }) => `${name} ${id}`)).toEqual(["Note 1", "id 2", "paid 3"]);
  expect(project.read("out.csv")).toBe(await project.acceptedText());
  expect((await project.call("verify")).releases).toMatchObject([{ status: "verified" }]);
});

test.skipIf(IN_BUCKET)("without a key, its rows keep their order, and classified ones stay private", async () => {
  const project = new Sandbox().product(delivery(), COLUMNS, {
    contract: { governance: { classification: "confidential" } },
  });
  await project.publish();
  expect(manifestOf(project).sorted).toBe(true);
  if (!project.bucket) expect(statSync(project.path("releases/t/v000001/part-0.parquet")).mode & 0o007).toBe(0);
  const { rows } = await project.call("query", "select id from t limit 3");
  expect(rows.map(([id]) => Number(id))).toEqual([0, 7, 14]);
});

test.each([
  [{ 100000: "0,1.00,x" }, { unique_key: 2 }, [2, 100_002]],
  [{ 100000: "-1,-1.00,x" }, { "min:paid": 1 }, [100_002]],
  [{ 100000: "-1,1.00," }, { "not_null:Note": 1 }, [100_002]],
  [{ 100000: "-1,tbc,x" }, { "type:paid": 1 }, [100_002]],
])("its failing rows are found and traced: %j", async (changed, failed, rows) => {
  const project = new Sandbox().product(delivery(changed), COLUMNS, { key: "id" });
  expect(failures(await project.publish())).toEqual(failed);
  expect((await project.failingRows()).map(([, row]) => row)).toEqual(rows);
  expect([project.releases(), project.list(".dataraft")]).toEqual([[], []]);
});

/** The same rows in eleven files. */
function inParts(changed, fields) {
  const [header, ...lines] = delivery(changed).trimEnd().split("\n");
  const project = new Sandbox().product(undefined, COLUMNS, { file: "in/*.csv", key: "id", ...fields });
  for (let part = 0; part < 11; part++)
    project.write(`in/${part + 10}.csv`, [header, ...lines.slice(part * 10_000, (part + 1) * 10_000), ""].join("\n"));
  return project;
}

test("a glob is released whole, with the number of rows in each file", async () => {
  const project = inParts({ 25000: "" });
  expect(await project.publish()).toMatchObject({ status: "published", rows: ROWS - 1 });
  expect(manifestOf(project).inputs[0].files.map(({ rows }) => rows)).toEqual(Array(11).fill(10_000).with(2, 9999));
  const { rows } = await project.call("query", "select count(distinct id), sum(paid) from t");
  expect(rows[0].map(Number)).toEqual([ROWS - 1, 5_499_999.5]);
});

test.each([
  [{ 100000: "-1,-1.00,x" }, "min:paid", 2],
  [{ 100500: "-1,tbc,x" }, "type:paid", 502],
  [{ 100500: "-1,1.00,x,y" }, "readable", 502],
  [{ 100000: "ID,paid,note" }, "readable", 2],
  [{ 100500: "ID,paid,note" }, "readable", 502],
])("a failing row in a glob's last file is traced: %j", async (changed, check, row) => {
  const project = inParts(changed);
  expect(failures(await project.publish())).toEqual({ [check]: 1 });
  expect((await project.call("rows", "t", {})).rows).toMatchObject([{ check, file: "in/20.csv", row }]);
});

test("quarantined rows are left out of the release, and of the check of its key", async () => {
  const changed = { 3: "0,tbc,x", 70000: "7,-1.00,x", 100000: "14,-1.00," };
  const project = new Sandbox().product(delivery(changed), COLUMNS, { key: "id", quarantine_invalid: "1%" });
  expect(await project.publish()).toMatchObject({ status: "published", rows: ROWS - 3, quarantined: 3 });
  const { rows } = await project.call("query", "select count(distinct id), count(paid), min(paid) from t");
  expect(rows[0].map(Number)).toEqual([ROWS - 3, ROWS - 3, 0.5]);
});

test("a reader's failing rows are traced to its lines", async () => {
  const project = new Sandbox().product(delivery(), COLUMNS, { key: "id" }).spec("Product", "reader", {
    source: { product: "t" },
    contract: { key: "id", columns: COLUMNS },
    quality: [{ name: "known", check: "id <> 7" }],
  });
  await project.call("publish", { select: ["t", "reader"], businessDate: DAY });
  expect([project.releases(), await project.failingRows("reader")]).toEqual([["v000001"], [["known", 3]]]);
});

test("files that are hashed on other threads get their own hashes, and can be stopped", async () => {
  const project = new Sandbox();
  const contents = [40, 3, 20].map((size) => Buffer.alloc(size << 20, size));
  const paths = contents.map((content, index) => project.write(`${index}`, content).path(`${index}`));
  const controller = new AbortController();
  const stopped = sha256OfFile(paths[0], controller.signal).catch((error) => error.name);
  setTimeout(() => controller.abort());
  expect(await Promise.all(paths.map((path) => sha256OfFile(path)))).toEqual(
    contents.map((content) => createHash("sha256").update(content).digest("hex")),
  );
  expect(await stopped).toBe("AbortError");
});

describe("the large result of a recipe", () => {
  const joined = (changed, { recipe = [], columns = {}, ...fields } = {}, rates = "") => {
    const factors = Array.from({ length: ROWS - 10 }, (_, id) => `${id},${id % 3}`);
    return new Sandbox()
      .product(delivery(changed), COLUMNS, { id: "sales", key: "id" })
      .product(`id,factor\n${factors.join("\n")}\n${rates}`, { id: "integer", factor: "integer" }, { id: "rates" })
      .spec("Product", "t", {
        source: { product: "sales" },
        recipe: [
          { lookup: { from: "rates", by: "id", unmatched: "keep" } },
          { mutate: { total: "paid * coalesce(factor, 1)" } },
          ...recipe,
        ],
        contract: {
          key: "id",
          columns: { total: { type: "decimal(6,2)", max: 500 }, ...COLUMNS, factor: nullable("integer"), ...columns },
        },
        outputs: [{ id: "out", target: { file: "out.csv" } }],
        ...fields,
      });
  };

  test("is released with the rows that a dry run accepts", async () => {
    const project = joined();
    expect(await project.publish()).toMatchObject({ status: "published", rows: ROWS });
    expect(project.read("out.csv")).toBe(await project.acceptedText());
    expect((await project.call("verify")).releases).toMatchObject([{ status: "verified" }]);
  });

  test.each([
    ["row by row", []],
    ["with a window", [{ mutate: { factor: "max(factor) over (partition by paid)" } }]],
  ])("has the statistics of the same rows in a table: %s", async (_, recipe) => {
    const statisticsWith = async (...steps) => {
      const project = joined({}, { recipe: [...recipe, ...steps] });
      await project.publish();
      return manifestOf(project).statistics;
    };
    const statistics = await statisticsWith();
    expect(statistics).toMatchObject({ rows: ROWS, sampled: expect.closeTo(1000, -2.5) });
    // A result that must keep its order is not written straight to its file.
    expect(statistics).toEqual(await statisticsWith({ arrange: "id" }));
  });

  // The row at 100,000 has the id 40,000, and so the factor 1.
  test.each([
    ["a setting", { 100000: "40000,501.00,x" }, {}, { "max:total": 1 }],
    ["its type", { 100000: "40000,10000.00,x" }, {}, { "type:total": 1 }],
    ["a rule", { 100000: "40000,1.00,y" }, { quality: [{ name: "x", check: "note <> 'y'" }] }, { x: 1 }],
  ])("has a row that fails %s traced to its line", async (_, changed, fields, failed) => {
    const project = joined(changed, fields);
    expect(failures(await project.publish())).toEqual(failed);
    expect(await project.failingRows()).toEqual([[Object.keys(failed)[0], 100_002]]);
    expect(project.releases()).toEqual([]);
  });

  test("is blocked by a key that the recipe repeats", async () => {
    const project = joined({}, { recipe: [{ mutate: { id: "greatest(id, 1)" } }] });
    expect(failures(await project.publish())).toEqual({ unique_key: 2 });
  });

  test("is blocked by a repeated key in the lookup table", async () => {
    expect(failures(await joined({}, {}, "5,1\n").publish())).toEqual({ "lookup:rates": 2 });
  });

  test("keeps the order of an arrange step", async () => {
    const project = joined({}, { recipe: [{ arrange: "id desc" }] });
    await project.publish();
    const { rows } = await project.call("query", "select id from t limit 2");
    expect(rows.map(([id]) => Number(id))).toEqual([ROWS - 1, ROWS - 2]);
  });
});

test("returning the engine's memory keeps the limit that the user has set", async () => {
  const engine = await DuckDbEngine.open({ timezone: "UTC", memoryLimit: "200MiB" });
  try {
    await engine.returnMemory();
    expect(await engine.select("select current_setting('memory_limit')")).toEqual([["200.0 MiB"]]);
  } finally {
    engine.close();
  }
});

test.skipIf(IN_BUCKET)("a disk error that only the first sync reports stops the release", async () => {
  const project = new Sandbox().product(delivery(), COLUMNS, { key: "id" });
  const file = await open(project.path("t.csv"));
  const failure = Object.assign(new Error("EIO: i/o error, fsync"), { code: "EIO", syscall: "fsync" });
  const sync = vi.spyOn(Object.getPrototypeOf(file), "sync").mockRejectedValueOnce(failure);
  onTestFinished(() => sync.mockRestore());
  await file.close();
  expect(await project.publish()).toMatchObject({ status: "error" });
  expect(project.releases()).toEqual([]);
  expect(await project.publish()).toMatchObject({ status: "published", rows: ROWS });
});
