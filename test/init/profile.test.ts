import { expect, test } from "vitest";
import { nullable, Sandbox } from "../support/sandbox.js";

const COLUMNS = { id: "integer", email: { type: "string", classification: "pii" }, v: nullable("integer") };
const ROWS = "id,email,v\n1,ann@example.org,5\n2,ann@example.org,\n";

test("a file needs no project, and keeps every digit", async () => {
  const box = new Sandbox().write("t.csv", "n;price\n9007199254740993;1,50\n9;NA\n9;10,00\n");
  const { rows, columns } = await box.json("profile t.csv");
  expect(rows).toBe(3);
  expect(columns).toMatchObject([
    { type: "integer", nulls: 0, distinct: 2, min: "9", max: "9007199254740993" },
    { type: "decimal(12,2)", nulls: 1, distinct: 2, min: "1.50", max: "10.00" },
  ]);
  expect(columns[0].frequent[0]).toEqual({ value: "9", count: 2 });
  expect(box.list(".")).toEqual(["t.csv"]);
});

test("a file's ragged rows are left out, and named", async () => {
  const { stdout } = await new Sandbox().write("t.csv", "a,b\n1,2\n3\n4,5\n").cli("profile t.csv");
  expect(stdout).toMatch(/2 rows[\s\S]*row 3 has 1 cell/);
});

test("a product is built now and nothing is written; a release is read as it was", async () => {
  const box = new Sandbox().product(ROWS, COLUMNS);
  expect(await box.json("profile t")).toMatchObject({ of: "product", rows: 2 });
  expect(box.list(".")).toEqual(["specs", "t.csv"]);
  await box.publish();
  box.write("t.csv", `${ROWS}3,bo@example.org,6\n`);
  expect([(await box.json("profile t")).rows, (await box.json("profile t@v1")).rows]).toEqual([3, 2]);
  for (const subject of ["t", "t@v1", "t --json"]) {
    expect((await box.cli(`profile ${subject}`)).said).not.toContain("ann@");
    expect((await box.cli(`profile ${subject} --reveal`)).said).toContain("ann@");
  }
});

test("a blocked product shows its delivery, with invalid values apart from nulls", async () => {
  const box = new Sandbox().product(`${ROWS}3,bo@example.org,1.5\n`, COLUMNS);
  const found = await box.json("profile t");
  expect(found).toMatchObject({ of: "delivery", rows: 3 });
  expect(found.columns[2]).toMatchObject({ nulls: 1, invalid: 1, distinct: 1 });
  expect(found.notes[0].message).toContain("type:v");
  expect(JSON.stringify(found)).not.toContain("@example");
  expect(box.exists("releases")).toBe(false);
});

test("a delivery's column that a recipe makes a classified one is masked", async () => {
  const recipe = [{ rename: { email: "mail" } }];
  const box = new Sandbox().product("id,mail,v\nx,ann@example.org,5\n", COLUMNS, { recipe });
  expect((await box.cli("profile t")).said).not.toContain("ann@");
});

test("the text fits 100 columns", async () => {
  const row = `${"word ".repeat(40)},2026-10-02T13:00:00Z,123456789012.25\n`;
  const box = new Sandbox().write("t.csv", `${"long name ".repeat(9)},at,v\n${row}${row}x,2026-10-03T13:00:00Z,1\n`);
  const { stdout } = await box.cli("profile t.csv");
  expect(Math.max(...stdout.split("\n").map((line) => line.length))).toBeLessThanOrEqual(100);
});
