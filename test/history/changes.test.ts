import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { contractChanges } from "../../src/governance/contract-changes.js";
import { checkNamed, DAY, failures, nullable, productIn, Sandbox } from "../support/sandbox.js";

const COLUMNS = { id: "integer", v: "integer" };
const NEXT = "2026-10-03";

test.each([
  ["integer", "decimal(12,2)", "breaking"],
  ["decimal(12,2)", "DECIMAL(12, 2)", undefined],
  ["integer", { nullable: true }, "breaking"],
  [{ nullable: true }, {}, "review"],
  [{ nullable: false }, {}, undefined],
  [{ unique: true }, {}, "breaking"],
  [{ enum: ["1", "2"] }, { enum: ["2", "3"] }, "breaking"],
  [{ enum: ["1", "2"] }, { enum: ["2.0", "1"] }, undefined],
  [{ enum: ["1", "2"] }, { enum: ["2"] }, "review"],
  [{ enum: ["1"] }, {}, "breaking"],
  [{}, { min: "0" }, "review"],
  [{ min: "10" }, { min: "9" }, "breaking"],
  [{ max: "9007199254740992" }, { max: "9007199254740993" }, "breaking"],
  [{ max: "10" }, { max: "9" }, "review"],
  [{ type: "date", min: "2026-01-02" }, { type: "date", min: "2026-01-01" }, "breaking"],
  [
    { type: "timestamp", max: "2026-01-01T01:00:00+01:00" },
    { type: "timestamp", max: "2026-01-01 00:00:00" },
    undefined,
  ],
  [{ type: "string", max_length: 3 }, { type: "string", max_length: 4 }, "breaking"],
  [{ type: "string", pattern: "a" }, { type: "string", pattern: "b" }, "review"],
  [{ type: "string", pattern: "a" }, "string", "breaking"],
  [{ references: "a.b" }, {}, "breaking"],
  [{}, { description: "x" }, "safe"],
])("a column that goes from %j to %j is %s", (before, after, severity) => {
  const contract = (column) => ({
    columns: { v: typeof column === "string" ? column : { type: "integer", ...column } },
  });
  expect(contractChanges(contract(before), contract(after)).map((change) => change.severity)).toEqual(
    severity ? [severity] : [],
  );
});

test.each([
  [{ columns: { id: "integer" } }, "columns.v", "breaking"],
  [{ columns: { ...COLUMNS, w: "string" } }, "columns.w", "safe"],
  [{ key: ["id", "v"] }, "key", "breaking"],
  [{ key: undefined }, "key", "breaking"],
  [{ grain: "One row" }, "grain", "review"],
  [{ quality: [{ check: "v > 0" }] }, "contract.quality", "review"],
])("a contract with %j changes %s: %s", (change, field, severity) => {
  const before = { key: "id", columns: COLUMNS };
  expect(contractChanges(before, { ...before, ...change })).toMatchObject([{ field, severity }]);
});

describe("impact", () => {
  test("sees products that were only built for a release, and names the columns downstream", async () => {
    const project = new Sandbox().insurance();
    await project.publish({ id: "monthly_performance" });
    expect(await project.json("impact")).toMatchObject({ changes: [], downstream: [], new_products: [] });
    project.edit("specs/policies.yaml", "premium: decimal(12,2)", "premium: decimal(13,2)");
    const { changes, downstream } = await project.json("impact", { code: 1 });
    expect(changes).toMatchObject([{ product: "policies", field: "columns.premium.type", severity: "breaking" }]);
    expect(downstream).toEqual([
      { product: "portfolio", columns: ["premium"] },
      { product: "monthly_performance", columns: ["premium", "outstanding"] },
    ]);
    await project.cli("impact payments");
  });

  test("against a commit needs no releases, and works in a subfolder of the repository", async () => {
    const project = new Sandbox();
    const spec = (id, columns) =>
      JSON.stringify({ kind: "Product", id, source: { file: "t.csv" }, contract: { columns } });
    project.write("sub dir/specs/é.yaml", spec("t", COLUMNS)).write("sub dir/specs/deep/u.yml", spec("u", COLUMNS));
    for (const args of ["init -q", "add .", "-c user.name=test -c user.email=test@example.org commit -qm first"])
      execFileSync("git", args.split(" "), { cwd: project.root });
    const against = (ref, code) => project.json(["-C", "sub dir", "impact", `--against=${ref}`], { code });
    project.write("sub dir/specs/é.yaml", spec("t", { ...COLUMNS, w: "date" }));
    expect((await against("HEAD", 0)).changes).toMatchObject([{ product: "t", severity: "safe" }]);
    project.remove("sub dir/specs/deep");
    expect((await against("HEAD", 1)).changes).toContainEqual(
      expect.objectContaining({ product: "u", message: "is removed" }),
    );
    for (const ref of ["nowhere", "--output=x"])
      expect((await against(ref, 2)).error.message).toContain("git cannot read");
  });
});

test("a breaking contract needs a higher major version, even by force", async () => {
  const project = new Sandbox().product("id,v\n1,1\n", COLUMNS, { contract: { version: "1.9" } });
  await project.publish();
  const weaker = (version, fields) =>
    project.product(undefined, { ...COLUMNS, v: nullable("integer") }, { contract: { version }, ...fields });
  expect(await weaker("1.10").publish({ force: true })).toMatchObject({
    status: "blocked",
    error: { message: expect.stringContaining("columns.v.nullable") },
  });
  expect((await weaker("2.0.0", { outputs: [{ id: "p", version: 1 }] }).diagnostics())[0].message).toContain(
    "promises version 1",
  );
  expect((await weaker("2.0.0", { outputs: [{ id: "p", version: 2 }] }).publish()).release).toBe("v000002");
});

test("an unreadable current manifest stops a publication, unless it is forced", async () => {
  const project = new Sandbox().product("id,v\n1,1\n", COLUMNS);
  await project.publish();
  project.write("releases/t/v000001/manifest.json", "{");
  await project.cli(["publish", "t", "--business-date", NEXT], { code: 3 });
  expect(await project.publish({ businessDate: NEXT, force: true })).toMatchObject({
    release: "v000002",
    warnings: [expect.stringContaining("damaged")],
  });
});

describe("a pinned input", () => {
  async function pinned(source) {
    const project = new Sandbox().product("id,v\n2,1\n1,1\n", COLUMNS, { key: "id" });
    await project.publish();
    await project.write("t.csv", "id,v\n1,2\n").publish({ businessDate: NEXT });
    return project.spec("Product", "reader", { source: { product: "t", ...source }, contract: { columns: COLUMNS } });
  }

  test("reads the release of its date, or the one that it names, and no source", async () => {
    const project = await pinned({ release: "latest" });
    project.remove("t.csv");
    expect(await project.acceptedText("reader", { businessDate: DAY })).toBe("id,v\n1,1\n2,1\n");
    expect(await project.acceptedText("reader", { businessDate: "2026-12-01" })).toBe("id,v\n1,2\n");
    expect((await project.check("reader", { businessDate: "2026-01-01" })).status).toBe("missing");
    expect((await (await pinned({ release: "v1" })).check("reader")).inputs).toMatchObject([
      { product: "t", release: "v000001" },
    ]);
  });

  test("is verified, and counts towards `cached`", async () => {
    const project = await pinned({ release: "latest" });
    const status = async () => (await project.publish({ id: "reader" })).status;
    expect([await status(), await status()]).toEqual(["published", "cached"]);
    await project.write("t.csv", "id,v\n1,3\n").publish();
    expect((await project.call("status", { select: ["reader"] })).products[0].dependencies).toBe("changed");
    expect(await status()).toBe("published");
    expect((await project.call("lineage", "reader@v2")).edges).toEqual([
      { from: "t.csv", to: "t@v000003" },
      { from: "t@v000003", to: "reader" },
    ]);
    project.write("releases/t/v000003/part-0.parquet", "x");
    await project.cli(["publish", "reader", "--business-date", DAY], { code: 3 });
  });

  test("sees what the same run has just published", async () => {
    const project = (await pinned({ release: "latest" })).write("t.csv", "id,v\n7,7\n8,8\n9,9\n");
    const report = await project.call("publish", { select: ["+reader"], businessDate: NEXT });
    expect(productIn(report, "reader")).toMatchObject({
      status: "published",
      rows: 3,
      inputs: [{ release: "v000003" }],
    });
    expect(productIn(report).status).toBe("published");
  });

  test("holds its range against the release, not against the spec", async () => {
    const project = await pinned({ release: "latest", version: "^1" });
    project.product(undefined, { id: "integer", v: "string" }, { contract: { version: "2.0.0" } });
    expect((await project.check("reader")).status).toBe("completed");
    await project.publish({ businessDate: NEXT });
    expect(await project.check("reader")).toMatchObject({
      status: "blocked",
      error: { message: expect.stringContaining("accepts ^1") },
    });
  });
});

describe("a change rule", () => {
  const moving = (max, more) =>
    new Sandbox().product("id,v\n1,100\n", COLUMNS, {
      quality: [{ name: "steady", change: { measure: "sum(v)", max }, ...more }],
    });
  const after = async (project, value, businessDate = NEXT) =>
    checkNamed(await project.write("t.csv", `id,v\n1,${value}\n`).check("t", { businessDate }), "steady");

  test("passes without a baseline, and up to its limit either way", async () => {
    const project = moving("7%");
    expect(checkNamed(await project.publish(), "steady")).toMatchObject({ status: "passed", total: 0 });
    expect([
      await after(project, 107),
      await after(project, 93),
      await after(project, 108),
      await after(project, 1, "2026-10-01"),
    ]).toMatchObject([
      { status: "passed" },
      { status: "passed" },
      {
        status: "failed",
        message: "sum(v) rose by 8 (8%), from 100 to 108, against v000001; the allowed change is 7%.",
      },
      { status: "passed" },
    ]);
  });

  test("may be an amount, and may warn", async () => {
    const project = moving("5", { action: "warn" });
    await project.publish();
    expect([(await after(project, 95)).status, (await after(project, 94)).status]).toEqual(["passed", "warning"]);
  });

  test("never compares with a damaged or withdrawn baseline", async () => {
    const project = moving("50%");
    await project.publish();
    await project.write("t.csv", "id,v\n1,150\n").publish({ businessDate: NEXT });
    await project.call("rollback", "t", { to: "v1" });
    expect(failures(await project.write("t.csv", "id,v\n1,200\n").publish({ businessDate: NEXT }))).toEqual({
      steady: 1,
    });
    project.write("releases/t/v000001/part-0.parquet", "x");
    expect((await project.publish({ businessDate: NEXT })).status).toBe("error");
    expect((await project.publish({ businessDate: NEXT, force: true })).warnings).toHaveLength(1);
  });
});

describe("the lifecycle", () => {
  const step = async (project, state, code = 0) => project.json(["lifecycle", "t", state, "--actor", "ops"], { code });

  test("moves one gated step at a time, and records refusals too", async () => {
    const project = new Sandbox().product("id,v\n1,1\n", COLUMNS, {
      policies: [{ id: "owned", when: "activate", require: "owner" }],
    });
    await step(project, "active", 1);
    await project.check();
    project.edit("specs/Product-t.yaml", '"id": "t",', '"id": "t", "description": "Changed",');
    await step(project, "validated", 1);
    await project.check();
    await step(project, "validated");
    await step(project, "active", 1);
    project.edit("specs/Product-t.yaml", '"id": "t",', '"id": "t", "owner": "Finance",');
    await step(project, "active");
    const { state, steps } = await step(project, "draft", 1);
    expect([
      state,
      steps.map(({ to, by, refusal, policies }) => [to, by, Boolean(refusal), policies[0]?.decision]),
    ]).toEqual([
      "active",
      [
        ["active", "ops", true, "block"],
        ["validated", "ops", true, undefined],
        ["validated", "ops", false, undefined],
        ["active", "ops", true, "block"],
        ["active", "ops", false, "pass"],
        ["draft", "ops", true, undefined],
      ],
    ]);
    await step(project, "asleep", 2);
  });

  test("warns consumers, and a retired product takes no release but stays readable", async () => {
    const project = new Sandbox().product("id,v\n1,1\n", COLUMNS, {
      outputs: [{ id: "p", sla: { available_by: "09:00" } }],
    });
    project.spec("Product", "reader", { source: { product: "t" }, contract: { columns: COLUMNS } });
    await project.publish();
    await project.publish({ id: "reader" });
    await step(project, "retired");
    expect(await project.publish({ id: "reader" })).toMatchObject({
      status: "cached",
      warnings: ["reader reads t, which is retired."],
    });
    expect([
      (await project.publish({ force: true })).status,
      project.releases(),
      (await project.json("sla")).slas,
    ]).toEqual(["blocked", ["v000001"], []]);
    expect((await project.call("query", "select v from t")).rows).toEqual([["1"]]);
  });
});
