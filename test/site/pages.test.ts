import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { decodeHTML } from "entities";
import { expect, onTestFinished, test } from "vitest";
import { StorageError } from "../../src/index.js";
import { DAY, Sandbox } from "../support/sandbox.js";
import { at, dailyReleases, everything, HOSTILE, hostileProject, textOf } from "./projects.js";

test("a project that has never run has every page, and each link leads somewhere", async () => {
  const project = new Sandbox().insurance();
  const { files, products } = await project.call("docs");
  expect(products).toBe(6);
  expect(project.exists("releases")).toBe(false);
  const page = textOf(project, "product-monthly_performance.html");
  expect(page).toContain("Execution never run");
  expect(page).toContain("This product has no release yet.");
  expect(page).toContain(
    "portfolio.premium , payment_totals.paid originally from policies.premium in fixtures/policies.csv, payments.amount",
  );
  expect(page).toContain("not_overpaid outstanding >= 0 block");
  for (const file of files.filter((name) => name.endsWith(".html")))
    for (const [, target, anchor] of project
      .read(`site/${file}`)
      .matchAll(/(?:href|src)="(?!data:)([^"#]*)#?([^"]*)"/g))
      expect(project.read(`site/${target || file}`)).toContain(anchor && `id="${anchor}"`);
});

test("releases are current, withdrawn or pruned, and the calendar has each day's verdict", async () => {
  const project = await dailyReleases(4);
  await project.call("rollback", "t", { to: "v3" });
  await project.call("prune", { before: "2026-08-02", apply: true });
  await at("2026-08-05T12:00:00Z", () => project.call("docs"));
  const page = textOf(project, "product-t.html");
  for (const told of [
    "v000001 pruned",
    "v000003 current",
    "v000004 withdrawn",
    "v000003, for 2026-08-03, 3 rows",
    "2 met L 1 late ✗ 1 missing W 1 withdrawn",
  ])
    expect(page).toContain(told);
  expect(textOf(project, "index.html")).toContain("Recently on time 2 of 5");
});

test("a long history is cut, unread, and said to be; the current release stays", async () => {
  const project = await dailyReleases(63);
  await project.call("rollback", "t", { to: "v1" });
  project
    .write("releases/t/v000002/manifest.json", "{")
    .write(`releases/_runs/${project.list("releases/_runs")[1]}`, "{");
  expect((await at("2027-03-15T12:00:00Z", () => project.call("docs"))).warnings).toEqual([]);
  const page = textOf(project, "product-t.html");
  for (const told of ["latest 61 of 63 releases", "latest 60 runs", "v000001 current", "from 2027-01-01 to 2027-03-15"])
    expect(page).toContain(told);
  expect(page).not.toContain("v000003");
});

test.each([
  ["a manifest", () => "t/v000002/manifest.json", "{"],
  ["a run", (project) => `_runs/${project.list("releases/_runs")[0]}`, "{"],
  [
    "a run's shape",
    (project) => `_runs/${project.list("releases/_runs")[0]}`,
    '{"format_version":1,"run_id":"x","products":[{}]}',
  ],
  ["the index of runs", () => "_history/t.jsonl", "{not json}"],
  ["a receipt", () => "t/_ports/v000002.json", "null"],
  ["the withdrawals", () => "t/_withdrawn.json", ""],
])("damage to %s is told, without this machine's paths", async (_, file, text) => {
  const project = (await dailyReleases(2)).product("id\n1\n", { id: "integer" }, { id: "sound" });
  project.write(`releases/${file(project)}`, text);
  const { warnings } = await at("2026-08-02T12:00:00Z", () => project.call("docs"));
  expect(warnings[0]).toMatch(/^t: .* is damaged\.$/);
  expect(textOf(project, "index.html")).toContain("Some records of 1 product cannot be read");
  expect(textOf(project, "product-t.html")).toContain("this page is incomplete");
  expect(textOf(project, "product-sound.html")).toContain("Execution never run");
  expect(everything(project)).not.toContain(project.root);
});

test("it names metrics, reports and failed checks, and holds none of their values", async () => {
  const quality = [
    { name: "small", check: "amount < 5", action: "warn" },
    { name: "steady", change: { measure: "sum(amount)", max: "1%" }, action: "warn" },
  ];
  const project = new Sandbox().product(
    "who,amount\nzebra,7654321\n",
    { who: "string", amount: "integer" },
    { quality },
  );
  project.spec("Metric", "takings", { product: "t", value: "sum(amount)", dimensions: ["who"], approved: true });
  await project.publish({ businessDate: "2026-10-01" });
  await project.write("t.csv", "who,amount\nzebra,9876543\n").publish({ businessDate: DAY });
  await project.call("freezeReport", "third quarter", { metrics: ["takings"], by: ["who"] });
  await project.call("docs");
  expect(textOf(project, "index.html")).toMatch(/takings .*sum\(amount\).* third quarter/);
  expect(textOf(project, "product-t.html")).toMatch(/small warning 1 1 steady warning/);
  expect(everything(project)).not.toMatch(/zebra|7,?654,?321|9,?876,?543/);
});

test("users' text stays text, and no product takes a page of the site", async () => {
  const project = await hostileProject();
  const { files } = await project.call("docs");
  expect(files).toEqual(
    expect.arrayContaining(["index.html", "product-index.html", "lineage.html", "product-lineage.html"]),
  );
  for (const file of files.filter((name) => name.endsWith(".html")))
    expect(project.read(`site/${file}`)).not.toMatch(/<img|<script>/);
  expect(decodeHTML(project.read("site/product-index.html"))).toContain(HOSTILE);
});

test("a product that reads an old release of its own consumer is drawn", async () => {
  const project = new Sandbox()
    .product("id\n1\n", { id: "integer" }, { inputs: { before: { product: "u", release: "v1" } } })
    .spec("Product", "u", { source: { product: "t" }, contract: { columns: { id: "integer" } } });
  await project.call("docs");
  expect(project.read("site/lineage.html")).toContain('href="product-t.html"');
  expect(everything(project)).not.toContain("NaN");
});

test("an outage of the store fails the command, and leaves the last site as it was", async () => {
  const project = await dailyReleases(1);
  await project.call("docs");
  const before = everything(project);
  const failRunReads = (message) => {
    if (message.location.includes("_history")) message.error = new StorageError("The bucket does not answer.");
  };
  subscribe("dataraft:object-store", failRunReads);
  onTestFinished(() => void unsubscribe("dataraft:object-store", failRunReads));
  await expect(project.call("docs")).rejects.toThrow("does not answer");
  expect(everything(project)).toBe(before);
});
