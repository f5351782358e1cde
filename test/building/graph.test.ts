import { expect, test } from "vitest";
import { select } from "../../src/graph/selectors.js";
import { loadProject } from "../../src/index.js";
import { DAY, productIn, Sandbox, table } from "../support/sandbox.js";

const ROOT = "monthly_performance";
const cents = (text) => BigInt(text.replace(".", ""));

test("the insurance figures agree with a plain sum", async () => {
  const project = new Sandbox().insurance();
  const payments = table(project.read("fixtures/payments.csv"));
  const expected = table(project.read("fixtures/policies.csv")).map(({ policy_id, premium }) => [
    policy_id,
    payments
      .filter((payment) => payment.policy_id === policy_id)
      .reduce((left, { amount }) => left - cents(amount), cents(premium)),
  ]);
  expect((await project.accepted(ROOT)).map((row) => [row.policy_id, cents(row.outstanding)])).toEqual(expected);
});

test("selectors", async () => {
  const project = await loadProject(
    new Sandbox().insurance().edit("specs/payments.yaml", "source:", "tags: [finance]\nsource:").root,
  );
  project.close();
  const chosen = (...selectors) => select(project.graph, selectors);
  expect(chosen("portfolio")).toEqual(["portfolio"]);
  expect(chosen("+portfolio").sort()).toEqual(["brokers", "policies", "portfolio"]);
  expect(chosen("brokers+")).toEqual(["brokers", "portfolio", ROOT]);
  expect(chosen("+payment_totals+", "payments")).toEqual(["payments", "payment_totals", ROOT]);
  expect(chosen("tag:finance+")).toEqual(["payments", "payment_totals", ROOT]);
  expect(() => chosen("tag:finanse")).toThrow(
    expect.objectContaining({ kind: "usage", remedy: "Did you mean finance?" }),
  );
  expect(() => chosen("polices")).toThrow(expect.objectContaining({ remedy: "Did you mean policies?" }));
});

test("each product is built once, and only what depends on a fault is skipped", async () => {
  const project = new Sandbox().insurance();
  project.remove("fixtures/payments.csv");
  const steps = [];
  const sources = { policies: project.path("fixtures/bad/policies.csv") };
  const report = await project.call("run", {
    sources,
    onProgress: (event) => event.doing?.startsWith("reading") && steps.push(event.product),
  });
  expect(steps).toEqual(["brokers", "policies"]);
  expect(
    Object.fromEntries(report.products.map(({ id, status, blocked_by }) => [id, [status, ...blocked_by]])),
  ).toEqual({
    brokers: ["completed"],
    policies: ["blocked"],
    portfolio: ["skipped", "policies"],
    payments: ["missing"],
    payment_totals: ["skipped", "payments"],
    [ROOT]: ["skipped", "payments", "policies"],
  });
  expect(report.status).toBe("missing");
  expect(productIn(report, "policies").inputs).toMatchObject([
    { name: "source", swapped: true, files: [{ path: "fixtures/bad/policies.csv" }] },
  ]);
  expect(await project.json(["inspect", "--run", report.run_id])).toEqual(JSON.parse(JSON.stringify(report)));
});

test("a blocked product does not stop the publication of an unrelated one", async () => {
  const outputs = [{ id: "p" }];
  const project = new Sandbox()
    .product("v\nx\n", { v: "integer" }, { outputs })
    .product("v\n1\n", { v: "integer" }, { id: "u", outputs });
  await project.cli("publish", { code: 1 });
  expect([project.releases(), project.releases("u")]).toEqual([[], ["v000001"]]);
});

test("+X releases what is upstream too, and X alone does not", async () => {
  const project = new Sandbox().insurance();
  await project.publish({ id: "portfolio" });
  expect(project.releases("policies")).toEqual([]);
  const report = await project.call("publish", { select: ["+portfolio"], businessDate: DAY });
  expect(Object.fromEntries(report.products.map(({ id, status }) => [id, status]))).toEqual({
    brokers: "published",
    policies: "published",
    portfolio: "cached",
  });
});

test("lineage comes from the specs, and for a release from its manifest", async () => {
  const project = new Sandbox().insurance();
  await project.publish({
    id: "portfolio",
    sources: { brokers: project.write("b.csv", project.read("fixtures/brokers.csv")).path("b.csv") },
  });
  project.remove("fixtures");
  const edges = async (...args) =>
    (await project.call("lineage", ...args)).edges.map(({ from, to }) => `${from}>${to}`).sort();
  expect(await edges("portfolio")).toEqual([
    "brokers>portfolio",
    "fixtures/brokers.csv>brokers",
    "fixtures/policies.csv>policies",
    "policies>portfolio",
  ]);
  expect(await edges("portfolio@v1")).toContain("b.csv>brokers");
  expect(await edges("brokers", { downstream: true })).toEqual(["brokers>portfolio", `portfolio>${ROOT}`]);
  expect((await project.cli("lineage brokers --format mermaid")).stdout).toBe(
    'flowchart LR\n  n0[/"fixtures/brokers.csv"/]\n  n1["brokers"]\n  n0 --> n1\n',
  );
  expect((await project.cli("lineage brokers --format dot")).stdout).toContain('"fixtures/brokers.csv" -> "brokers";');
});
