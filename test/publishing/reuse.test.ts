import { appendFileSync, chmodSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { checkNamed, DAY, nullable, productIn, Sandbox } from "../support/sandbox.js";

const ROWS = 300;
const COLUMNS = { id: "integer", amount: "integer", note: "string" };
const NEXT_DAY = "2026-10-03";

/** Over a megabyte, with ids in no order and a blank line. `bad` is the position of a row with a bad amount. */
function delivery(seed, bad?) {
  const lines = Array.from({ length: ROWS }, (_, at) => {
    const amount = at === bad ? "tbc" : 100 + ((at * 31 + seed * 7) % 900);
    return `${at === 5 ? "\n" : ""}${(at * 7) % ROWS},${amount},${"x".repeat(4000)}\n`;
  });
  return `id,amount,note\n${lines.join("")}`;
}

/** `a` and `b` are never released, and both feed `total`. */
function twoSources(fields = {}) {
  return new Sandbox()
    .product(delivery(1), COLUMNS, { id: "a", key: "id", ...fields })
    .product(delivery(2), COLUMNS, { id: "b", key: "id" })
    .spec("Product", "total", {
      source: { product: "a" },
      recipe: [{ sql: "select sum(amount) as amount from (from data union all from b)" }],
      contract: { columns: { amount: "integer" } },
    });
}

function publish(project, options = {}) {
  return project.call("publish", { select: ["total"], businessDate: DAY, ...options });
}

function reused(report) {
  return report.products.flatMap(({ id, reused_from }) => (reused_from ? id : [])).sort();
}

async function rowsOf(project, query) {
  return (await project.call("query", query, { limit: 10_000 })).rows;
}

function cacheOf(project) {
  return `.dataraft/${project.list(".dataraft")[0]}`;
}

function manifestOf(project, id) {
  return JSON.parse(project.read(`releases/${id}/${project.releases(id).at(-1)}/manifest.json`));
}

test("only the products that depend on a changed source are built again", async () => {
  const project = twoSources();
  const first = await publish(project);
  project.write("b.csv", delivery(3));
  const second = await publish(project);
  expect([reused(first), reused(second)]).toEqual([[], ["a"]]);
  expect(productIn(second, "a")).toEqual({ ...productIn(first, "a"), reused_from: first.run_id });
  expect(manifestOf(project, "total").upstream[0]).toMatchObject({
    id: "a",
    reused_from: first.run_id,
    inputs: [{ files: [{ path: "a.csv", rows: ROWS }] }],
    statistics: { rows: ROWS },
  });
  const before = await rowsOf(project, "from total");
  expect(reused(await publish(project, { force: true }))).toEqual([]);
  expect(await rowsOf(project, "from total")).toEqual(before);
});

test("a file with other bytes is read again, even with the same size and time", async () => {
  const project = twoSources();
  utimesSync(project.path("a.csv"), 1e9, 1e9);
  await publish(project);
  project.write("a.csv", delivery(1).replace("\n7,", "\n0,"));
  utimesSync(project.path("a.csv"), 1e9, 1e9);
  expect(productIn(await publish(project), "a").status).toBe("blocked");
});

test.each([
  ["its spec", (project) => project.edit("specs/Product-a.yaml", '"key"', '"allow_empty": true, "key"')],
  ["the time zone", (project) => project.write("dataraft.yaml", "timezone: Asia/Tokyo")],
  ["cache: false", (project) => project.write("dataraft.yaml", "cache: false")],
  ["who may write the cache", (project) => chmodSync(project.path(cacheOf(project)), 0o777)],
  ["prune", (project) => project.call("prune", { apply: true })],
  ["its record", (project) => project.edit(`${cacheOf(project)}/a/result.json`, `"total":${ROWS}`, '"total":1')],
  ["a cut record", (project) => project.write(`${cacheOf(project)}/a/result.json`, "{")],
  [
    "its saved rows",
    (project) => {
      const path = project.path(`${cacheOf(project)}/a/${project.list(`${cacheOf(project)}/a`)[0]}`);
      writeFileSync(path, readFileSync(path).fill(1, 100, 101));
    },
  ],
])("a product is built again after a change to %s", async (_, change) => {
  const project = twoSources();
  await publish(project);
  await change(project);
  const report = await publish(project.write("b.csv", delivery(3)));
  expect([report.status, reused(report)]).toEqual(["published", []]);
});

test("a product is built again after a change to a macro that it uses", async () => {
  const project = twoSources({ quality: [{ name: "enough", check: "is_enough(amount)" }] });
  await publish(project.spec("Macro", "is_enough", { args: ["x"], sql: "x > 0" }));
  project.edit("specs/Macro-is_enough.yaml", "x > 0", "x > 500");
  expect(productIn(await publish(project), "a").status).toBe("blocked");
});

test("a cache that cannot be written does not stop a publication", async () => {
  const project = twoSources();
  await publish(project);
  const cache = cacheOf(project);
  project.remove(cache);
  project.write(cache, "a file").write("b.csv", delivery(3));
  expect((await publish(project)).status).toBe("published");
});

test("another date's release is a copy, unless the product's SQL uses the date", async () => {
  const project = new Sandbox()
    .product(delivery(1), COLUMNS, { id: "plain", key: "id" })
    .product(
      delivery(1),
      { ...COLUMNS, day: "date" },
      { id: "dated", recipe: [{ mutate: { day: "$business_date" } }] },
    );
  const select = ["plain", "dated"];
  await publish(project, { select });
  const { files, run_id } = manifestOf(project, "plain");
  for (const businessDate of [NEXT_DAY, "2026-10-04"]) {
    expect(reused(await publish(project, { select, businessDate }))).toEqual(["plain"]);
    expect(manifestOf(project, "plain")).toMatchObject({
      files: [{ sha256: files[0].sha256 }],
      business_date: businessDate,
      reused_from: run_id,
    });
    expect(await rowsOf(project, "select distinct day from dated")).toEqual([[businessDate]]);
  }
  expect((await project.call("verify")).releases.map(({ status }) => status)).toEqual(Array(6).fill("verified"));

  const harms = [(path) => project.write(path, "damaged"), (path) => project.remove(path)];
  for (const [index, harm] of harms.entries()) {
    harm(`releases/plain/${project.releases("plain").at(-1)}/${files[0].path}`);
    const report = await publish(project, { select, businessDate: `2026-10-0${5 + index}` });
    // A bucket's local cache still has an intact copy.
    expect(reused(report)).toEqual(project.bucket ? ["plain"] : []);
    const { releases } = await project.call("verify");
    const latest = { product: "plain", id: project.releases("plain").at(-1), status: "verified" };
    expect(releases).toContainEqual(expect.objectContaining(latest));
    expect(await rowsOf(project, "select count(*) from plain")).toEqual([[String(ROWS)]]);
  }
});

test("checks against other dates still run for a reused product", async () => {
  const quality = [{ name: "steady", change: { measure: "sum(amount)", max: "10%" } }];
  const project = new Sandbox().product("id,amount,note\n1,1,x\n", COLUMNS, { id: "total", quality });
  await publish(project, { businessDate: "2026-10-01" });
  await publish(project.write("total.csv", delivery(1)), {
    businessDate: NEXT_DAY,
    accept: ["steady"],
    reason: "real",
  });
  const report = await publish(project);
  expect(reused(report)).toEqual(["total"]);
  expect(checkNamed(productIn(report, "total"), "steady").status).toBe("failed");
});

test("saved rows are private, and those of a removed product go", async () => {
  const project = twoSources();
  await publish(project);
  expect(statSync(project.path(cacheOf(project))).mode & 0o077).toBe(0);
  project.remove("specs/Product-total.yaml");
  project.remove("specs/Product-b.yaml");
  await publish(project, { select: ["a"] });
  expect(project.list(cacheOf(project))).toEqual(["a"]);
});

/** Sources with each kind of order, a summary, members, quarantine, and a rule that traces rows to their files. */
function mixedProject(cache) {
  const tagged = { tags: ["part"], quarantine_invalid: "5%" };
  return new Sandbox()
    .write("dataraft.yaml", `cache: ${cache}`)
    .product(delivery(0), COLUMNS, { id: "s0", key: "id", ...tagged })
    .product(delivery(0), COLUMNS, { id: "s1", ...tagged })
    .product(delivery(0), COLUMNS, { id: "s2", recipe: [{ arrange: "amount" }], ...tagged })
    .product(delivery(0), COLUMNS, { id: "s3", quarantine_invalid: "5%" })
    .spec("Product", "counts", {
      source: { product: "s3" },
      recipe: [{ summarise: { by: "amount", columns: { times: "count(*)" } } }],
      contract: { key: "amount", columns: { amount: "integer", times: "integer" } },
    })
    .spec("Product", "total", {
      source: { products: "tag:part", incomplete: "warn" },
      recipe: [{ lookup: { from: "counts", by: "amount", unmatched: "keep" } }, { mutate: { note: "left(note, 1)" } }],
      contract: { columns: { ...COLUMNS, times: nullable("integer") } },
      quality: [{ name: "small", check: "amount < 980", action: "warn" }],
      outputs: [{ id: "out", target: { file: "out.csv" } }],
    });
}

test("any series of deliveries gives the same rows and evidence with and without reuse", async () => {
  const step = fc.record({
    source: fc.nat(3),
    seed: fc.nat(50),
    fault: fc.constantFrom("none", "none", "cell", "cell", "header"),
    isNextDay: fc.boolean(),
  });
  const projects = [mixedProject(true), mixedProject(false)];
  let [day, reuses] = [2, 0];
  const outcomeOf = async (project) => {
    const report = await publish(project, { businessDate: `2026-10-${String(day).padStart(2, "0")}` });
    reuses += reused(report).length;
    const failing = report.products.filter(({ failing_rows }) => failing_rows.length);
    return {
      products: report.products.map(({ id, status, rows, quarantined, checks, inputs, warnings }) => {
        return { id, status, rows, quarantined, checks, inputs, warnings };
      }),
      failingRows: await Promise.all(
        failing.map(async ({ id }) => (await project.call("rows", id, { limit: 999 })).rows),
      ),
      delivered: project.read("out.csv"),
    };
  };
  for (const project of projects) await publish(project);
  for (const { source, seed, fault, isNextDay } of fc.sample(step, { numRuns: 6, seed: 11 })) {
    const text = delivery(seed, fault === "cell" ? seed : undefined);
    for (const project of projects) project.write(`s${source}.csv`, fault === "header" ? `x${text}` : text);
    if (isNextDay) day++;
    expect(await outcomeOf(projects[0])).toEqual(await outcomeOf(projects[1]));
  }
  expect(reuses).toBeGreaterThan(10);
});

test("a copy that changes between its verification and its commit is not released", async () => {
  const project = new Sandbox().product(delivery(1), COLUMNS, { key: "id" });
  await project.publish();
  const onProgress = ({ type }) => {
    if (type !== "done") return;
    const scratch = `.dataraft/${project.list(".dataraft").find((name) => name.startsWith("tmp-"))}`;
    for (const name of project.list(scratch)) appendFileSync(project.path(`${scratch}/${name}`), "x");
  };
  const { products } = await publish(project, { select: ["t"], businessDate: NEXT_DAY, onProgress });
  expect(products[0].error.message).toContain("differs from the one that was checked");
  expect(project.releases()).toEqual(["v000001"]);
});
