import { expect, test } from "vitest";
import { Sandbox } from "../support/sandbox.js";
import { amounts, withTest } from "./support.js";

const PUBLISH = "publish: true\nbusiness_date: 2025-01-02\n";

test.each([
  ["given: {polices: []}", "polices", /does not depend on polices/, "Did you mean policies?"],
  ["given: {portfolio: [], policies: []}", "policies", /Nothing would read policies/, "Remove one"],
  ["given: {policies: [], policies.source: []}", "policies.source", /is repeated/, "remove one"],
  ["given: {portfolio: [{premum: 1}]}", "premum", /policies has no column premum/, "Did you mean premium?"],
  ["given: {policies: [{premium: 1,50}]}", "50", /has no value/, "Quote"],
  ["given: {policies: [[1]]}", "[1]", /must be/, ""],
  [
    "expect: {failed: [premium_non_negative]}",
    "premium_non_negative",
    /no check called/,
    "Did you mean policies.premium_non_negative?",
  ],
  [
    "expect: {warned: [not_overpayd]}",
    "not_overpayd",
    /no check called/,
    "Did you mean monthly_performance.not_overpaid?",
  ],
  ["given: {portfolio: []}\nexpect: {failed: [policies.schema]}", "policies.schema", /no check called/, "Did you mean"],
  ["expect: {rows: [{payd: 1}]}", "payd", /has no column payd/, "Did you mean paid?"],
  ["expect: {rows: [{}]}", "rows", /name no column/, "Name one"],
  ["expect: {ports: {reporting_extract: published}}", "ports", /Only a test that publishes/, "publish: true"],
  ["expect: {status: published}", "published", /Only a test that publishes/, "publish: true"],
  [`${PUBLISH}expect: {status: completed}`, "completed", /does not end as completed/, "published"],
  [
    `${PUBLISH}expect: {ports: {reporting_extrct: published}}`,
    "reporting_extrct",
    /no port/,
    "Did you mean reporting_extract?",
  ],
  [`${PUBLISH}expect: {sla: {daily_0900: late}}`, "daily_0900", /no port with an SLA/, "reporting_extract"],
  [
    `${PUBLISH}expect: {policies: {require_ownr: pass}}`,
    "require_ownr",
    /no publishing policy/,
    "Did you mean require_owner?",
  ],
  ["business_date: 2026-02-30", "2026-02-30", /not a date/, "2026-10-02"],
  ["publish: true", "x", /needs a business date/, "business_date"],
])("%s is refused", async (fields, marked, message, remedy) => {
  const [found, ...others] = await withTest(new Sandbox().insurance(), fields, "monthly_performance").diagnostics();
  expect(others).toEqual([]);
  expect(found).toMatchObject({
    file: "specs/test.yaml",
    message: expect.stringMatching(message),
    remedy: expect.stringContaining(remedy),
  });
  expect(found.excerpt.slice(found.column - 1, found.column - 1 + found.length)).toBe(marked);
});

test("an unknown product, a pinned one and a column that would be ignored", async () => {
  const project = amounts({ source: { extra: "ignore" } }).spec("Product", "reader", {
    source: { product: "t", release: "v1" },
    contract: { columns: { id: "integer" } },
  });
  const remedies = async (...args) => (await withTest(project, ...args).diagnostics()).map(({ remedy }) => remedy);
  expect(await remedies("", "raeder")).toEqual(["Did you mean reader?"]);
  expect(await remedies("given: {t: []}", "reader")).toEqual(["Give the rows to reader instead."]);
  expect(await remedies("given: {t: [{id: 1, amont: 1}]}")).toEqual(["Did you mean amount?"]);
});
