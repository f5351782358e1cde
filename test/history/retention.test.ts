import { describe, expect, test } from "vitest";
import { atEveryStep, COLUMNS, delivery, port, statuses } from "../support/publishing.js";
import { DAY, productIn, Sandbox } from "../support/sandbox.js";

const NEXT = "2026-10-03";

/** A release for each `label@date`, or `label` on the usual day. */
async function withHistory(
  steps,
  fields = { outputs: [port("latest", "out/latest.csv"), port("dated", "out/{business_date}.csv")] },
) {
  const project = new Sandbox().product(undefined, COLUMNS, fields);
  for (const step of steps) {
    const [label, businessDate = DAY] = step.split("@");
    await project.write("t.csv", delivery(label)).publish({ businessDate });
  }
  return project;
}

const currentOf = async (project) => (await project.call("history", "t")).releases.find(({ current }) => current).id;
const verdicts = async (project) => (await project.call("verify")).releases.map(({ status }) => status);

describe("rollback", () => {
  test("withdraws what is ranked above, delivers again, and names the files that it cannot mend", async () => {
    const project = await withHistory(["good", "bad", `worse@${NEXT}`, "older@2026-10-01"]);
    const product = productIn(await project.json("rollback t --to v1"));
    expect(product).toMatchObject({
      status: "published",
      release: "v000001",
      withdrawn: ["v000002", "v000003"],
      warnings: [expect.stringContaining(`out/${NEXT}.csv`)],
    });
    expect([await currentOf(project), project.read("out/latest.csv"), project.read(`out/${DAY}.csv`)]).toEqual([
      "v000001",
      delivery("good"),
      delivery("good"),
    ]);
    expect([(await project.call("query", 'select max(v) from "t@v3"')).rows, await verdicts(project)]).toEqual([
      [["worse"]],
      Array(4).fill("verified"),
    ]);
    expect((await project.call("inspect", `t@${DAY}`)).release).toBe("v000001");
  });

  test("holds against the same delivery, on its date and the next, but not against a corrected one", async () => {
    const project = await withHistory(["good", "bad"]);
    await project.call("rollback", "t", { to: "v1" });
    const status = async (label, options) => (await project.write("t.csv", delivery(label)).publish(options)).status;
    expect([await status("bad"), await status("bad", { businessDate: NEXT }), await status("good")]).toEqual([
      "blocked",
      "blocked",
      "cached",
    ]);
    expect([await status("better"), await status("bad", { force: true }), await status("bad")]).toEqual([
      "published",
      "published",
      "cached",
    ]);
  });

  test("a withdrawn release is not retried, nor rolled back to", async () => {
    const project = await withHistory(["good"]);
    await project
      .write(`out/${NEXT}.csv`, "in the way")
      .write("t.csv", delivery("bad"))
      .publish({ businessDate: NEXT });
    await project.call("rollback", "t", { to: DAY });
    project.remove(`out/${NEXT}.csv`);
    expect((await project.call("retry")).runs).toEqual([]);
    await project.cli("rollback t --to v2", { code: 1 });
  });

  test("changes nothing for an unknown or damaged target", async () => {
    const project = await withHistory(["good", "bad"]);
    await project.cli("rollback t --to v7", { code: 2 });
    project.write("releases/t/v000001/part-0.parquet", "x");
    await project.cli("rollback t --to v1", { code: 3 });
    expect([await currentOf(project), project.read("out/latest.csv")]).toEqual(["v000002", delivery("bad")]);
  });

  test("survives a kill at every step", { timeout: 400_000 }, async () => {
    const command = ["rollback", "t", "--to", "v1"];
    const outcomes = new Set();
    await atEveryStep(await withHistory(["good", "bad", "worse"]), command, "^(?!query)", async (project, fault) => {
      expect((await project.start(command, fault("SIGKILL")).ended).signal).toBe("SIGKILL");
      const current = await currentOf(project);
      outcomes.add(current);
      await project.call("retry");
      expect(project.read("out/latest.csv")).toBe(delivery(current === "v000001" ? "good" : "worse"));
      expect(statuses(productIn(await project.call("rollback", "t", { to: "v1" })))).toEqual([
        "published",
        "published",
      ]);
      expect([project.read(`out/${DAY}.csv`), project.list("releases/_open"), await verdicts(project)]).toEqual([
        delivery("good"),
        [],
        Array(3).fill("verified"),
      ]);
    });
    expect(outcomes).toEqual(new Set(["v000001", "v000003"]));
  });
});

describe("prune", () => {
  const pruned = async (project, options) =>
    (await project.call("prune", { apply: true, ...options })).releases.map(({ id }) => id);

  test("previews, then removes replaced releases' data and keeps every manifest", async () => {
    const project = await withHistory(["a", "b", `c@${NEXT}`]);
    expect(await project.json("prune")).toMatchObject({ applied: false, releases: [{ id: "v000001" }] });
    expect(await verdicts(project)).toEqual(Array(3).fill("verified"));
    expect([await pruned(project), await pruned(project), project.list("releases/t/v000001")]).toEqual([
      ["v000001"],
      [],
      ["manifest.json"],
    ]);
    expect([await pruned(project, { before: "2099-01-01" }), await verdicts(project)]).toEqual([
      ["v000002"],
      ["pruned", "pruned", "verified"],
    ]);
    await project.cli("verify");
    for (const command of ["diff t@v1", "rollback t --to v1"])
      expect((await project.cli(command, { code: 3 })).said).toContain("pruned");
    expect((await project.write("t.csv", delivery("b")).publish()).status).toBe("published");
  });

  test("keeps what a report, a pin or a port needs, and what has no sound successor", async () => {
    const project = await withHistory(["a"], { outputs: [port("p", "out/{release}.csv")] });
    project.spec("Metric", "m", { product: "t", value: "count(*)", approved: true });
    await project.call("freezeReport", "r", { metrics: ["m"] });
    project
      .write("out/v000003.csv", "in the way")
      .spec("Product", "reader", { source: { product: "t", release: "v2" }, contract: { columns: COLUMNS } });
    for (const label of "bcde") await project.write("t.csv", delivery(label)).publish();
    expect((await project.call("prune")).releases.map(({ id }) => id)).toEqual(["v000004"]);
    project.write("releases/t/v000005/part-0.parquet", "x");
    const { releases, kept } = await project.call("prune", { apply: true });
    expect([releases, kept.map(({ reason }) => reason)]).toEqual([
      [],
      [
        "the report r uses it",
        "reader is pinned to it",
        "a port has not received it yet",
        "v000005, which follows it, is damaged",
      ],
    ]);
  });

  test("does not count a withdrawn release as a replacement", async () => {
    const project = await withHistory(["a", "b", `c@${NEXT}`]);
    await project.call("rollback", "t", { to: "v1" });
    await project.write("t.csv", delivery("d")).publish({ businessDate: NEXT });
    expect(await pruned(project)).toEqual(["v000003"]);
  });

  test("removes failing rows once nothing leads to them", async () => {
    const project = await withHistory(["a", "b"], { quality: [{ check: "id > 0", action: "warn" }] });
    await project.check();
    await project.check();
    expect((await project.call("prune", { apply: true })).row_files).toHaveLength(2);
    for (const reference of ["t", "t@v2"]) expect((await project.call("rows", reference)).rows).toHaveLength(1);
    expect((await project.cli("rows t@v1")).said).toContain("no longer kept");
  });

  test("survives a kill at every step", { timeout: 400_000 }, async () => {
    const command = ["prune", "--apply"];
    const start = await withHistory(["a", "b", "c"], { quality: [{ check: "id > 0", action: "warn" }] });
    await atEveryStep(start, command, "", async (project, fault) => {
      expect((await project.start(command, fault("SIGKILL")).ended).signal).toBe("SIGKILL");
      expect((await verdicts(project)).filter((status) => status !== "pruned" && status !== "verified")).toEqual([]);
      await pruned(project);
      expect([await verdicts(project), project.list("releases/t/v000001"), project.list("releases/t/v000002")]).toEqual(
        [["pruned", "pruned", "verified"], ["manifest.json"], ["manifest.json"]],
      );
    });
  });
});
