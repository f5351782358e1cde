import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { DAY, nullable, Sandbox } from "../support/sandbox.js";

async function releasesOf(columns, deliveries, fields = { key: "id" }) {
  const project = new Sandbox().product(undefined, columns, fields);
  for (const data of deliveries) expect((await project.write("t.csv", data).publish()).status).toBe("published");
  return project;
}

describe("diff", () => {
  test("counts, totals and samples", async () => {
    const columns = { id: "integer", v: nullable("decimal(20,2)"), s: { type: "string", classification: "pii" } };
    const project = await releasesOf(columns, [
      "id,v,s\n1,1,a\n2,,b\n3,90071992547409930.01,c\n",
      "id,v,s\n1,1,a\n2,0.05,x\n4,0.01,d\n",
    ]);
    expect(await project.call("diff", "t")).toMatchObject({
      added: 1,
      removed: 1,
      changed: 1,
      unchanged: 1,
      columns: [
        { column: "v", changed: 1 },
        { column: "s", changed: 1 },
      ],
      totals: [{ column: "v", before: "90071992547409931.01", after: "1.06", difference: "-90071992547409929.95" }],
      samples: [
        { change: "changed", before: { id: "2", v: null, s: "***" }, after: { v: "0.05" } },
        { change: "added", before: null },
        { change: "removed", after: null },
      ],
    });
    expect(await project.json("diff t@v2 t@v1 --reveal --limit 1")).toMatchObject({
      from: { release: "v000002" },
      samples: [{ after: { s: "b" } }, { after: { id: "3" } }, {}],
    });
  });

  test("a new or widened column does not mark every row as changed", async () => {
    const project = await releasesOf({ id: "integer", v: "decimal(4,1)", gone: "string" }, [
      "id,v,gone\n1,1.5,x\n2,2,x\n",
    ]);
    project.product(
      "id,v,w\n1,1.50,n\n2,2.01,n\n",
      { id: "string", v: "decimal(6,2)", w: "string" },
      { key: "id", contract: { version: "2.0.0" } },
    );
    await project.publish();
    const { changed, unchanged, schema } = await project.call("diff", "t");
    expect([changed, unchanged, schema.map(({ column, change }) => `${column} ${change}`)]).toEqual([
      1,
      1,
      ["id retyped", "v retyped", "w added", "gone removed"],
    ]);
  });

  test("agrees with a plain comparison", async () => {
    const rows = fc.dictionary(fc.constantFrom(..."123456"), fc.constantFrom("", "1", "2"), { minKeys: 1 });
    const text = (table) =>
      `id,v\n${Object.entries(table)
        .map((row) => `${row}\n`)
        .join("")}`;
    await fc.assert(
      fc.asyncProperty(rows, rows, async (a, b) => {
        const project = await releasesOf({ id: "integer", v: nullable("integer") }, [text(a)]);
        await project.write("t.csv", text(b)).publish({ force: true });
        const count = (table, holds) => Object.keys(table).filter(holds).length;
        const expected = {
          added: count(b, (id) => !(id in a)),
          removed: count(a, (id) => !(id in b)),
          unchanged: count(a, (id) => a[id] === b[id]),
          changed: count(a, (id) => id in b && a[id] !== b[id]),
        };
        expect(await project.call("diff", "t")).toMatchObject(expected);
      }),
      { seed: 7, numRuns: 8 },
    );
  });

  test("refuses what it cannot pair or trust", async () => {
    const project = await releasesOf({ id: "integer" }, ["id\n1\n", "id\n1\n1\n"], {});
    expect((await project.cli("diff t", { code: 2 })).said).toContain("has no key");
    await project.product("id\n1\n", { id: "integer" }, { key: "id" }).publish();
    expect((await project.cli("diff t", { code: 2 })).said).toContain("does not identify the rows of t@v000002");
    await project.cli("diff t@v1 t@v3");
    await project.cli("diff t@v1 t@v9", { code: 2 });
    project.write("releases/t/v000001/part-0.parquet", "x");
    expect((await project.cli("diff t@v1 t@v3", { code: 3 })).said).toContain("is modified");
  });
});

describe("query", () => {
  const released = () =>
    releasesOf({ id: "integer", s: "string" }, ["id,s\n1,a\n", 'id,s\n9007199254740993,"=é\n""x"\n2,b\n']);

  test("gives every digit in every format", async () => {
    const project = await released();
    const sql = `select id, s, 0.10::decimal(2,2) d, sum(id) over () * 10000 big, [1] l, (select count(*) from "t@v1") n from T order by id desc limit 1`;
    const printed = async (...args) => (await project.cli(["query", sql, ...args])).stdout;
    expect(await printed("--format", "csv")).toBe(
      `id,s,d,big,l,n\n9007199254740993,"=é\n""x",0.10,90071992547409950000,[1],1\n`,
    );
    expect(await printed("--format", "json")).toBe(
      '[\n{"id":9007199254740993,"s":"=é\\n\\"x","d":0.10,"big":90071992547409950000,"l":[1],"n":1}\n]\n',
    );
    expect(JSON.parse(await printed("--json"))).toMatchObject({
      rows: [{ n: 1 }],
      releases: { t: "v000002", "t@v1": "v000001" },
    });
    expect(await printed()).toContain('9007199254740993  =é\\n"x  0.10');
  });

  test("streams many rows or none as one JSON array, and cuts a table short", async () => {
    const project = await released();
    for (const rows of [0, 100_000])
      expect(
        JSON.parse(
          (await project.cli(["query", `select range i, 'é' e from range(${rows})`, "--format", "json"])).stdout,
        ),
      ).toHaveLength(rows);
    expect((await project.cli(["query", "from range(5)", "--limit", "2"])).stdout).toContain(
      "Showing the first 2 rows",
    );
  });

  test.each([
    ["from read_csv('t.csv')", "cannot be used"],
    ["from 'releases/t/v000001/part-0.parquet'", "outside"],
    ["copy t to 'x.csv'", "one select"],
    ["select 1; select 2", "one select"],
    ["select now()", "reads the clock"],
    ["select idd from t", "Did you mean id?"],
    ["from tt", "Did you mean t?"],
    ['from "t@v7"', "has no release v7"],
    ["select s::integer from t", "could not be cast"],
  ])("refuses %s", async (sql, expected) => {
    const project = await released();
    expect((await project.cli(["query", sql], { code: 2 })).stderr).toContain(expected);
  });
});

describe("metrics", () => {
  const COLUMNS = { d: "date", region: "string", n: "integer", amount: "decimal(20,2)" };
  const DATA =
    "d,region,n,amount\n2026-10-01,North,1,90071992547409930.01\n2026-10-02,North,2,0.10\n2026-10-02,South,2,0.20\n";
  async function measured(fields) {
    const project = await releasesOf(COLUMNS, [DATA], {});
    return project.spec("Metric", "m", {
      product: "t",
      value: "sum(amount)",
      dimensions: ["region", "n"],
      approved: true,
      ...fields,
    });
  }
  const values = async (project, args, code) => (await project.json(`measure m ${args}`.trim(), { code })).values;

  test("are exact, and split and filtered by their own dimensions only", async () => {
    const project = await measured();
    expect(await values(project, "")).toEqual([{ value: "90071992547409930.31" }]);
    expect(await values(project, "--by region --where n=2.0 --where n=7")).toEqual([
      { region: "North", value: "0.10" },
      { region: "South", value: "0.20" },
    ]);
    expect(await values(project, "--where region=North'or'1")).toEqual([{ value: null }]);
    for (const args of ["--by d", "--where amount=1", "--where n=1.5", "--release v9"]) await values(project, args, 2);
  });

  test("a stock holds for one date, and a flow may span dates", async () => {
    const project = await measured({ time: "d", behaviour: "stock" });
    for (const args of ["", "--by region"]) await values(project, args, 1);
    expect([await values(project, `--where d=${DAY}`), (await values(project, "--by d")).length]).toEqual([
      [{ value: "0.30" }],
      2,
    ]);
    expect(await values(await measured({ time: "d", behaviour: "flow" }), "")).toHaveLength(1);
  });

  test.each([
    [{ value: "amount" }, "one value for all the rows"],
    [{ value: "max(region)" }, "must be a number"],
    [{ value: "sum(amont)" }, "no column amont"],
    [{ dimensions: ["regio"] }, "no column regio"],
    [{ time: "n" }, "not a date"],
    [{ behaviour: "stock" }, "needs a date column"],
    [{ product: "u" }, "No Product is called u"],
  ])("%j is a spec error", async (fields, expected) => {
    const project = new Sandbox()
      .product(undefined, COLUMNS)
      .spec("Metric", "m", { product: "t", value: "sum(amount)", ...fields });
    expect((await project.diagnostics()).map(({ message }) => message)).toEqual([expect.stringContaining(expected)]);
  });

  test("a frozen report outlives its spec and a correction, and is never rewritten", async () => {
    const project = await measured();
    const frozen = await project.json("report freeze october --metric m --by region --where n=2");
    await project.write("t.csv", DATA.replace("0.20", "9.99")).publish();
    for (const name of ["october", "October"])
      await project.cli(["report", "freeze", name, "--metric", "m"], { code: 1 });
    await project.cli("report freeze ../x --metric m", { code: 2 });
    project.write("specs/Metric-m.yaml", "kind: [");
    expect(await project.json("report show october")).toEqual(frozen);
    await project.cli("report verify october");
    project.edit("releases/_reports/october.json", "0.20", "0.21");
    expect((await project.json("report verify october", { code: 1 })).metrics[0].status).toBe("different");
    project.remove("releases/t/v000001");
    expect((await project.json("report verify october", { code: 1 })).metrics[0].status).toBe("unavailable");
    expect((await project.cli("report show october")).stdout).toContain("0.21");
  });

  test("nothing is frozen from an unapproved metric or a damaged release", async () => {
    const project = await measured({ approved: false });
    expect((await project.cli("report freeze a --metric m", { code: 1 })).said).toContain("not approved");
    project.edit("specs/Metric-m.yaml", "false", "true").write("releases/t/v000001/part-0.parquet", "x");
    await project.cli("report freeze a --metric m", { code: 3 });
    expect((await project.json("report list")).reports).toEqual([]);
  });
});
