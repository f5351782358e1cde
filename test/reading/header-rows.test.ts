import { expect, test } from "vitest";
import { rows, workbook } from "../formats/support.js";
import { Sandbox } from "../support/sandbox.js";

const COLUMNS = { region: "string", plan_q1: "integer", plan_q2: "integer", actual_q1: "integer" };
const READ = "region,plan_q1,plan_q2,actual_q1\nNorth,1,2,3\n";

function project(data, source, columns = COLUMNS) {
  const { file = "t.csv" } = source;
  return new Sandbox().write(file, data).spec("Product", "t", { source: { file, ...source }, contract: { columns } });
}

test.each([
  ",Plan,,Actual\nregion,Q1,Q2,Q1\nNorth,1,2,3\n",
  "Sales\n\nregion,Plan,,Actual\n,Q1,Q2,Q1\nNorth,1,2,3\n",
  "region;Actual;Plan;\n;Q1;Q2;Q1\nNorth;3;2;1\n",
])("the rows of a header are joined, and matched by name: %j", async (data) => {
  expect(await project(data, { header_rows: 2 }).acceptedText("t")).toBe(READ);
});

test("a workbook's header may have two rows too", async () => {
  const book = await workbook(
    rows([], [null, "Plan", null, "Actual"], ["region", "Q1", "Q2", "Q1"], ["North", 1, 2, 3]),
  );
  expect(await project(book, { file: "t.xlsx", header_rows: 2 }).acceptedText("t")).toBe(READ);
});

test("a file whose header has lost a row is blocked, and its first row of data is not taken for one", async () => {
  await project("region,Q1,Q2,Q1\nNorth,1,2,3\nSouth,4,5,6\n", { header_rows: 2 }).cli("run", { code: 1 });
  await project("region,plan_q1,plan_q2,actual_q1\nNorth,1,2,3\nSouth,4,5,6\n", { header_rows: 2 }).cli("run", {
    code: 1,
  });
});

test("a file without a header has no header rows", async () => {
  const source = { header: false, header_rows: 2, columns: COLUMNS };
  expect((await project("", source).cli("validate", { code: 2 })).said).toContain("Remove header_rows");
});

test("copies of the header are refused, unless they are to be skipped", async () => {
  const [data, columns] = ["a,b\n1,2\na,b\n3,4\na,b\n", { a: "integer", b: "integer" }];
  expect((await project(data, {}, columns).cli("run", { code: 1 })).said).toContain("repeated_header: skip");
  expect(await project(data, { repeated_header: "skip" }, columns).acceptedText("t")).toBe("a,b\n1,2\n3,4\n");
});
