import { expect, test } from "vitest";
import { nullable, Sandbox } from "../support/sandbox.js";
import { amounts, faultsOf, resultOf } from "./support.js";

const NEGATIVE = "given: {t: [{id: 1, amount: -1}]}\n";
const LARGE = "given: {t: [{id: 1, amount: 5000}]}\n";
const PUBLISH = "publish: true\nbusiness_date: 2025-01-02\n";
const governed = {
  policies: [{ id: "owned", require: ["owner"], action: "warn" }],
  outputs: [{ id: "out", sla: { available_by: "09:00" }, target: { file: "out.csv" } }],
};

test.each([
  ["acceptance", "", NEGATIVE, /to be accepted, but it is blocked\.\nt\.positive failed/],
  [
    "acceptance beside warnings",
    `${LARGE}expect: {warned: [small]}`,
    `${NEGATIVE}expect: {warned: []}`,
    /to be accepted/,
  ],
  ["status", `${NEGATIVE}expect: {status: blocked}`, "expect: {status: blocked}", /to be blocked, but it is completed/],
  ["validation", `${LARGE}expect: {validation: warning}`, `${LARGE}expect: {validation: passed}`, /but it is warning/],
  [
    "a failure",
    `${NEGATIVE}expect: {failed: [positive]}`,
    "expect: {failed: [t.positive]}",
    /Expected t.positive to fail/,
  ],
  [
    "all failures",
    "given: {t: [{id: x, amount: -1}]}\nexpect: {failed: [positive, 'type:id']}",
    "given: {t: [{id: x, amount: -1}]}\nexpect: {failed: [positive]}",
    /t.type:id failed unexpectedly/,
  ],
  ["a warning", `${LARGE}expect: {warned: [t.small]}`, "expect: {warned: [small]}", /Expected t.small to warn/],
  ["no warning", "expect: {warned: []}", `${LARGE}expect: {warned: []}`, /t.small warned unexpectedly/],
  ["a count", "expect: {rows: 2}", "expect: {rows: 0}", /Expected 0 rows, but got 2/],
  [
    "rows",
    "expect: {rows: [{amount: 20}, {amount: 700.5}]}",
    "expect: {rows: [{amount: 20}, {amount: 700.501}]}",
    /1 missing and 1 unexpected/,
  ],
  ["no rows", "expect: {rows: [{id: 2}, {id: 1}]}", "expect: {rows: []}", /2 unexpected/],
  [
    "rows of a blocked product",
    `${LARGE}expect: {rows: 1}`,
    `${NEGATIVE}expect: {status: blocked, rows: []}`,
    /no accepted rows/,
  ],
  [
    "released rows",
    `${PUBLISH}expect: {rows: [{id: 1}, {id: 2}]}`,
    `${PUBLISH}expect: {rows: [{id: 1}]}`,
    /1 unexpected/,
  ],
  [
    "a policy",
    `${PUBLISH}expect: {policies: {owned: warn}}`,
    `${PUBLISH}expect: {policies: {owned: pass}}`,
    /owned, but it is warn/,
  ],
  [
    "a port",
    `${PUBLISH}expect: {ports: {out: published}}`,
    `${PUBLISH}expect: {ports: {out: failed}}`,
    /out, but it is published/,
  ],
  ["a late SLA", `${PUBLISH}expect: {sla: {out: late}}`, `${PUBLISH}expect: {sla: {out: met}}`, /out, but it is late/],
  [
    "an SLA that is met",
    "publish: true\nbusiness_date: 2999-01-02\nexpect: {sla: {out: met}}",
    `${PUBLISH}${NEGATIVE}expect: {status: blocked, sla: {out: late}}`,
    /it has no result/,
  ],
])("%s can pass and fail", async (_, passing, failing, message) => {
  const project = amounts(governed);
  expect(await resultOf(project, passing)).toMatchObject({ status: "passed", failures: [] });
  expect(await resultOf(project, failing)).toMatchObject({
    status: "failed",
    failures: [{ message: expect.stringMatching(message) }],
  });
});

test("a refusal by a policy and a failed port can be expected, and fail a test that does not", async () => {
  const refused = amounts({ policies: [{ id: "owned", require: ["owner"] }] });
  expect(await faultsOf(refused, `${PUBLISH}expect: {policies: {owned: block}}`)).toEqual([]);
  expect((await faultsOf(refused, PUBLISH)).join()).toContain("breaks the policy owned");
  const partial = new Sandbox().product(
    "a\n漢\n",
    { a: "string" },
    { outputs: [{ id: "out", target: { file: "o.csv", encoding: "latin1" } }] },
  );
  expect(await faultsOf(partial, `${PUBLISH}expect: {status: partial, ports: {out: failed}}`)).toEqual([]);
  expect((await faultsOf(partial, PUBLISH)).join()).toContain("but it is partial");
});

test("a rule that is named by its SQL may hold a dot", async () => {
  expect(
    await faultsOf(amounts({ quality: [{ check: "amount > 20.5" }] }), "expect: {failed: [amount > 20.5]}"),
  ).toEqual([]);
});

test("a diff pairs rows by their key", async () => {
  const { failures } = await resultOf(amounts(), "expect: {rows: [{id: 1, amount: 7}, {id: 3, amount: 20}]}");
  expect(failures[0].diff.rows).toEqual([
    {
      change: "changed",
      expected: { id: "1", amount: "7.00" },
      actual: { id: "1", amount: "700.50" },
      columns: ["amount"],
    },
    { change: "missing", expected: { id: "3", amount: "20.00" }, actual: null },
    { change: "unexpected", expected: null, actual: { id: "2", amount: "20.00" } },
  ]);
});

test("repeats count, and a value that fits no type is not null", async () => {
  const project = new Sandbox().product("a,b\n1,\n1,\n", { a: "integer", b: nullable("integer") });
  expect(await faultsOf(project, "expect: {rows: [{a: 1, b: null}, {a: 1.0}]}")).toEqual([]);
  expect(await faultsOf(project, "expect: {rows: [{a: 1}]}")).toEqual(["The rows differ: 1 unexpected."]);
  expect(await faultsOf(project, "expect: {rows: [{b: x}, {b: null}]}")).toEqual([
    "The rows differ: 1 missing and 1 unexpected.",
  ]);
});

test("values are compared by their types", async () => {
  const project = new Sandbox().product("n,t,b\n0.1,2026-10-02T10:00:00Z,yes\n", {
    n: "number",
    t: "timestamp",
    b: "boolean",
  });
  expect(await faultsOf(project, "expect: {rows: [{n: 1e-1, t: '2026-10-02T12:00:00+02:00', b: True}]}")).toEqual([]);
  expect(await faultsOf(project, "expect: {rows: [{n: 0.10000001}]}")).toHaveLength(1);
});

test.each(["", PUBLISH])("order counts after a final arrange %j", async (head) => {
  const project = amounts({ recipe: [{ arrange: ["amount"] }] });
  expect(await faultsOf(project, `${head}expect: {rows: [{id: 2}, {id: 1}]}`)).toEqual([]);
  expect(await faultsOf(project, `${head}expect: {rows: [{id: 1}, {id: 2}]}`)).toEqual([
    "The rows are right, but not their order.",
  ]);
});

test("a diff masks what comes from a classified column, even of a product that is not built", async () => {
  const project = new Sandbox()
    .product(undefined, { email: { type: "string", classification: "pii" }, n: "integer" }, { id: "people" })
    .spec("Product", "t", {
      source: { product: "people" },
      recipe: [{ rename: { contact: "email" } }],
      contract: { columns: { contact: "string", n: "integer" } },
    });
  for (const given of ["people", "t"]) {
    const fields = `given: {${given}: [{email: canary, n: 1}]}\nexpect: {rows: [{contact: other, n: 1}]}`;
    const { failures } = await resultOf(project, fields);
    expect(failures[0].diff.rows.map((row) => row.expected ?? row.actual)).toEqual(
      Array(2).fill({ contact: "***", n: "1" }),
    );
    expect(JSON.stringify(await resultOf(project, fields, { reveal: true }))).toContain("canary");
  }
});

test("the rows of a partitioned release are compared whole", async () => {
  const project = new Sandbox().product(
    "day\n2025-01-01\n2025-01-02\n",
    { day: "date" },
    { partition_by: "day", recipe: [{ arrange: ["day desc"] }] },
  );
  expect(await faultsOf(project, `${PUBLISH}expect: {rows: [{day: 2025-01-02}, {day: 2025-01-01}]}`)).toEqual([]);
  expect(await faultsOf(project, `${PUBLISH}expect: {rows: [{day: 2025-01-02}]}`)).toEqual([
    "The rows differ: 1 unexpected.",
  ]);
});
