import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { analyse } from "../../src/project/analyse.js";
import { folderSource, withBuffers } from "../../src/project/source.js";
import { DIAGNOSTIC_CODES } from "../../src/spec/diagnostic-codes.js";
import { REPOSITORY, Sandbox } from "../support/sandbox.js";

const PAGE = readFileSync(join(REPOSITORY, "docs/reference/diagnostics.md"), "utf8");
const PRODUCT = `kind: Product
id: t
source: { file: t.csv, columns: { a: integer }, extra: ignore }
contract: { columns: { a: integer } }
`;
const TEST = "---\nkind: Test\nid: x\nproduct: t\n";
const TRINO = "engine: { trino: 'http://127.0.0.1:1', catalog: lake, schema: s }";

/** For each code: what to append to PRODUCT, and optionally the text of dataraft.yaml. */
const EXAMPLES = {
  "invalid-encoding": ["owner: \ufffd"],
  "invalid-yaml": ["quality:\n\t- check: a > 0"],
  "limit-exceeded": [`# ${"x".repeat(2 ** 21)}`],
  "cannot-check": ["", "specs: ${DATARAFT_NOT_SET}"],
  "unknown-kind": ["---\nkind: Polcy\nid: p\nrequire: owner"],
  "unknown-key": ["ownr: me"],
  "missing-key": ["policies:\n  - when: publish\n    action: warn\n\nowner: me"],
  "invalid-value": ["quality: [{ check: a > 0, action: warm }]"],
  "unused-setting": ["inputs: { x: { file: x.csv, sheet: 1 } }"],
  "conflicting-settings": ["inputs: { x: { file: x.csv, decimal: ',', thousands: ',' } }"],
  "unknown-type": ["inputs: { x: { file: x.csv, columns: { a: int } } }"],
  "unknown-file-format": ["inputs: { x: { file: x.xls } }"],
  "invalid-pattern": ["inputs: { x: { file: x.csv, footer: '(' } }"],
  "invalid-date-format": ["inputs: { x: { file: x.csv, date_format: DD/MM } }"],
  "invalid-placeholder": ["inputs: { x: { file: '{busines_date}.csv' } }"],
  "invalid-path": ["inputs: { x: { file: ~/x.csv } }"],
  "protected-path": ["outputs: [{ id: p, target: { file: t.csv } }]"],
  "invalid-rule": ["quality: [{ name: r }]"],
  "invalid-partition": ["partition_by: a"],
  "invalid-adapter": ["", "adapters: [dataraft-absent-adapter]"],
  "invalid-name": ["inputs: { data: { file: x.csv } }"],
  "duplicate-name": ["outputs: [{ id: p }, { id: p }]"],
  "ambiguous-name": [
    "inputs: { x: { product: u, release: v1 }, y: { product: u, release: v2 } }\nrecipe: [{ union: u }]\n" +
      "---\n{ kind: Product, id: u, source: { file: u.csv }, contract: { columns: { a: integer } } }",
  ],
  "unknown-id": ["policies: [absent]"],
  "unknown-table": ["quality: [{ check: a in (from other) }]"],
  "unknown-column": ["quality: [{ check: aa > 0 }]"],
  "dependency-cycle": ["recipe: [{ sql: from t }]"],
  "type-mismatch": ["quality: [{ check: a }]"],
  "contract-mismatch": ["recipe: [{ mutate: { b: a } }]"],
  "contract-required": ["---\n{ kind: Product, id: u, source: { product: t }, outputs: [{ id: p }] }"],
  "version-mismatch": ["outputs: [{ id: p, version: 2 }]"],
  "sql-syntax": ["quality: [{ check: a > }]"],
  "sql-not-allowed": ["quality: [{ check: a > $other }]"],
  "sql-not-deterministic": ["quality: [{ check: a > random() }]"],
  "unknown-function": ["quality: [{ check: abss(a) > 0 }]"],
  "invalid-aggregate": ["quality: [{ assert: a > 0 }]"],
  "invalid-sql": ["quality: [{ check: lower(a) = 'x' }]"],
  "sql-not-portable": ["quality: [{ check: a == 1 }]", TRINO],
  "unsupported-on-engine": ["outputs: [{ id: p, target: { trino: a.b.c } }]"],
  "classified-in-query-log": [
    "inputs: { x: { file: x.csv, contract: { columns: { s: { type: string, classification: pii } } } } }",
    TRINO,
  ],
  "unused-test-input": [`${TEST}given: { other: [] }`],
  "missing-test-input": [`inputs: { x: { trino: a.b.c } }\n${TEST}`, TRINO],
  "unknown-expectation": [`${TEST}expect: { failed: [shema] }`],
};

test("the reference page lists exactly the codes", () => {
  expect([...PAGE.matchAll(/^\| `(.+?)` \| \S/gm)].map(([, code]) => code)).toEqual(DIAGNOSTIC_CODES);
});

test("the example on the reference page is what validate --json prints", async () => {
  const project = new Sandbox().insurance().edit("specs/payment_totals.yaml", "paid >= 0", "0 <= payd");
  const { diagnostics } = await project.json("validate", { code: 2 });
  expect(diagnostics).toEqual([JSON.parse(/```json\n(.*?)```/s.exec(PAGE)[1])]);
});

test("each code that the analysis gives has this position and wording", async () => {
  const { root } = new Sandbox();
  const lines = [];
  for (const code of DIAGNOSTIC_CODES.filter((each) => !["policy-violation", "invalid-odcs"].includes(each))) {
    const [spec, settings = ""] = EXAMPLES[code];
    const buffers = { "specs/t.yaml": `${PRODUCT}${spec}\n`, "dataraft.yaml": settings };
    const { project, diagnostics } = await analyse(withBuffers(folderSource(root), buffers));
    project.close();
    expect(diagnostics[0]?.code).toBe(code);
    const { line, column, end_line, end_column, message, remedy } = diagnostics[0];
    lines.push(`${code} ${line}:${column}-${end_line}:${end_column}\n  ${message}\n  ${remedy}\n`);
  }
  await expect(lines.join("")).toMatchFileSnapshot("codes.snapshot.txt");
});
