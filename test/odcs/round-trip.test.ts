import fc from "fast-check";
import { expect, test } from "vitest";
import { Sandbox } from "../support/sandbox.js";
import { imported, verdicts } from "./support.js";

const oneOf = fc.constantFrom;

/** Any of these keys, each with one of its values. */
function some(choices) {
  const fields = Object.entries(choices).map(([key, values]) => [key, oneOf(...values)]);
  return fc.record(Object.fromEntries(fields), { requiredKeys: [], noNullPrototype: true });
}

function column(type, choices) {
  return some({ nullable: [true], unique: [true, false], ...choices }).map((settings) => ({ type, ...settings }));
}

const columns = fc.record({
  id: oneOf("integer"),
  n: column("integer", { min: ["-1", "02"], max: ["9007199254740992"], enum: [["1", "2", "9007199254740993"]] }),
  "net amount": column("decimal(6,2)", { min: ["0.10"], max: ["1e1"] }),
  s: column("string", {
    enum: [["NO", "010", "it's"]],
    pattern: ["[A-Z]+|0.0", "(?i)no", "\\S+"],
    min: ["A"],
    min_length: [3],
    max_length: [3],
  }),
  d: column("date", { min: ["2026-02-01"], enum: [["2026-01-02"]] }),
  ts: column("timestamp", { timezone: ["Asia/Tokyo"], max: ["2026-01-01 12:00:00"], enum: [["2026-01-01 12:00:00"]] }),
});

const WHERE = ["s <> 'NO'", "n > 1 or n is null -- )"];
const THRESHOLDS = ["0", "1 row", "0%", "34%", "50.5%"];
const LENIENT = { where: WHERE, action: ["warn"] };

function ruleOf(form, texts, settings) {
  return fc.tuple(oneOf(...texts), settings).map(([text, rest]) => ({ [form]: text, ...rest }));
}

const CHECKS = [
  "n > 1",
  `"net amount" / n < 5`,
  "s not in (')', '{object}')",
  "n >= avg(n) over ()",
  "d < $business_date",
];
const rule = fc.oneof(
  ruleOf("check", CHECKS, some({ ...LENIENT, threshold: THRESHOLDS })),
  ruleOf("check", CHECKS, fc.record({ action: oneOf("quarantine"), threshold: oneOf(...THRESHOLDS) })),
  ruleOf("assert", ["count(*) >= 3", "count(*) > 0", "sum(n) < 4"], some(LENIENT)),
  ruleOf(
    "sql",
    ["select * from data where n = 1;", "with x as (from data) from x"],
    some({ ...LENIENT, threshold: THRESHOLDS }),
  ),
  ruleOf("change", [{ measure: "count(*)", max: "20%" }], some(LENIENT)),
);

const row = fc.tuple(
  oneOf("1", "2", "3", "4"),
  oneOf("1", "2", "0", "", "NA", "9007199254740993"),
  oneOf("0.10", "0.09", "10.01", "1.234", ""),
  oneOf("NO", "010", "it's", "no", "a b", ""),
  oneOf("2026-01-02", "01/02/2026", "01/02/26", ""),
  oneOf("2026-01-01 12:00:00", "2026-01-01T04:00:00Z", ""),
);

const product = fc.record({
  columns,
  rules: fc.uniqueArray(rule, { maxLength: 4, selector: (one) => one.check ?? one.assert ?? one.sql }),
  contract: some({ key: ["id"], allow_extra: [true], allow_empty: [true] }),
  source: some({
    nulls: [["NA"]],
    date_format: ["%d/%m/%Y", "%d/%m/%y"],
    skip_footer: [1],
    columns: [{ d: { type: "date", format: "%m/%d/%Y" } }, { ts: { type: "timestamp", timezone: "America/Lima" } }],
  }),
  settings: some({ quarantine_invalid: ["100%", "1 row"] }),
  timezone: oneOf("UTC", "Europe/Berlin"),
  rows: fc.array(row, { maxLength: 6 }),
  extra: oneOf("", "", "", ",more"),
});

test("export then import gives the same verdicts", { timeout: 120_000 }, async () => {
  const property = fc.asyncProperty(
    product,
    async ({ columns, rules, contract, source, settings, timezone, rows, extra }) => {
      const csv = [Object.keys(columns), ...rows].map((cells) => `${cells.join(",")}${extra}\n`).join("");
      const project = new Sandbox()
        .write("dataraft.yaml", `timezone: ${timezone}`)
        .product(csv, columns, { contract, source, quality: rules, ...settings });
      const { odcs } = await project.call("odcsExport", "t");
      const back = await imported(odcs, { "t.csv": csv });
      expect(back.complete, JSON.stringify(back.notes)).toBe(true);
      expect(await verdicts(back.project)).toEqual(await verdicts(project));
    },
  );
  await fc.assert(property, { seed: 31, numRuns: 20, endOnFailure: true });
});

test("currency and percent survive export and import", async () => {
  const csv = "price,fee,rate\n$5,€2,12.5%\n";
  const source = { currency: "$", columns: { fee: { currency: "€" }, rate: { percent: true } } };
  const project = new Sandbox().product(csv, { price: "integer", fee: "integer", rate: "number" }, { source });
  const back = await imported((await project.call("odcsExport", "t")).odcs, { "t.csv": csv });
  expect(await back.project.accepted()).toEqual(await project.accepted());
  expect((await project.accepted())[0]).toEqual({ price: "5", fee: "2", rate: "0.125" });
});
