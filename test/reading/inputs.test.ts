import { describe, expect, test } from "vitest";
import { checkNamed, DAY, failures, nullable, Sandbox } from "../support/sandbox.js";

function over(file, files, columns = { a: "integer" }, source = {}) {
  const sandbox = new Sandbox().product(undefined, columns, { file, source });
  for (const [name, content] of Object.entries(files)) sandbox.write(name, content);
  return sandbox;
}

describe("paths", () => {
  const files = { "in/1.csv": "a,b\n1,2\n", "in/2.csv": "A\n3\n", "in/3.csv": "B;a\n6;5\n" };

  test("a glob matches columns by name, and a nullable one need not be in every file", async () => {
    const sandbox = over("in/*.csv", files, { a: "integer", b: nullable("integer") });
    expect(await sandbox.acceptedText()).toBe("a,b\n1,2\n3,\n5,6\n");
  });

  test("a file that lacks a required column is named", async () => {
    const product = await over("in/*.csv", files, { a: "integer", b: "integer" }).check();
    expect(checkNamed(product, "schema").message).toBe("in/2.csv lacks b.");
  });

  test("a glob passes over hidden files, lock files and folders, and takes files without rows", async () => {
    const others = { "in/.2.csv": "a\n2\n", "in/~$3.csv": "x", "in/4.csv/5.csv": "a\n5\n", "in/0.csv": "a\n" };
    expect(await over("in/*.csv", { "in/1.csv": "a\n1\n", ...others }).acceptedText()).toBe("a\n1\n");
  });

  test("** goes to any depth", async () => {
    expect(await over("in/**/*.csv", { "in/1.csv": "a\n1\n", "in/x/y/2.csv": "a\n2\n" }).acceptedText()).toBe(
      "a\n1\n2\n",
    );
  });

  test.each(["a=9/x[1]?.csv", "a=9/x[1]?*.csv"])("in %s only * is special", async (file) => {
    const sandbox = over(file, { "a=9/x[1]?.csv": "a\n1\n", "a=9/x1y.csv": "a\n2\n", "a=9/x[1]y.csv": "a\n3\n" });
    expect(await sandbox.acceptedText()).toBe("a\n1\n");
  });

  test("the business date is filled in", async () => {
    const sandbox = over("{business_date}/{business_date:%Y%m%d}-*.csv", { "2026-10-02/20261002-a.csv": "a\n1\n" });
    expect(await sandbox.acceptedText("t", { businessDate: DAY })).toBe("a\n1\n");
    expect((await sandbox.check("t", { businessDate: "2026-10-01" })).status).toBe("missing");
  });

  test.each(["none.csv", "in/*.csv"])("%s is missing", async (file) => {
    expect((await over(file, {}).check()).status).toBe("missing");
  });

  test("one unreadable file of a glob hides no other", async () => {
    const sandbox = over("in/*.csv", { "in/1.csv": "a\n1\n2,3\n", "in/2.csv": 'a\n"1\n', "in/3.csv": "a\n1\n" });
    const { message } = checkNamed(await sandbox.check(), "readable");
    expect(message).toMatch(/in\/2.csv has a quote.*in\/1.csv, row 3/);
  });
});

describe("columns", () => {
  const data = "Nr.,Body Mass (g),x,x\n1,007,p,q\n";

  test("are picked by header or by position, and extra: ignore leaves the others", async () => {
    const columns = { id: { type: "integer", header: "nr" }, second: { type: "string", header: 4 } };
    const contract = { id: "integer", body_mass_g: "string", second: "string" };
    const sandbox = over("t.csv", { "t.csv": data }, contract, { columns, extra: "ignore" });
    expect(await sandbox.acceptedText()).toBe("id,body_mass_g,second\n1,007,q\n");
  });

  test("that the specs do not name come along as strings", async () => {
    const sandbox = new Sandbox().product("a,Post Code,\n1,007,x\n", { a: "integer" });
    expect(failures(await sandbox.check())).toEqual({ schema: 1 });
    sandbox.product(undefined, { a: "integer" }, { contract: { allow_extra: true } });
    expect(await sandbox.acceptedText()).toBe("a,post_code,column_3\n1,007,x\n");
  });

  test("that the input declares must be present", async () => {
    const source = { columns: { b: { type: "string", header: 5 } } };
    const product = await over("t.csv", { "t.csv": "a\n1\n" }, { a: "integer", b: nullable("string") }, source).check();
    expect(checkNamed(product, "schema").message).toContain("lacks b");
  });

  test.each([
    [{ trim: false }, "a,b\n1, x \n2,NA\n"],
    [{ nulls: ["NA"] }, "a,b\n1,x\n2,\n"],
    [{ delimiter: ":" }, "a,b\n1,x\n2,NA\n"],
  ])("follow %j", async (source, expected) => {
    const text = "a,b\n 1 , x \n2,NA\n".replaceAll(",", source.delimiter ?? ",");
    expect(await over("t.csv", { "t.csv": text }, { a: "integer", b: nullable("string") }, source).acceptedText()).toBe(
      expected,
    );
  });
});

describe("a failure shows the setting that reads the values", () => {
  async function remedyFor(type, values, source) {
    const sandbox = new Sandbox().product(
      `k;v\n${values.map((value) => `x;${value}\n`).join("")}`,
      { k: "string", v: nullable(type) },
      { source },
    );
    const { status, message, remedy } = checkNamed(await sandbox.check(), "type:v");
    return status === "passed" ? undefined : `${message} ${remedy}`;
  }

  test.each([
    ["decimal(8,2)", ["1,50", "2"], 'decimal: ","', { decimal: "," }],
    ["decimal(8,2)", ["1.200,50"], 'thousands: "."', { thousands: "." }],
    ["decimal(8,2)", ["1,200.50"], 'thousands: ","', { thousands: "," }],
    ["integer", ["1,200"], 'thousands: "," or decimal: ","', { thousands: "," }],
    ["integer", ["1.250"], 'thousands: "."', { thousands: "." }],
    ["number", ["1 200,5"], 'thousands: " " and decimal: ","', { thousands: " ", decimal: "," }],
    ["integer", ["1'200"], `thousands: "'"`, { thousands: "'" }],
    ["date", ["13/10/2026"], 'date_format: "%d/%m/%Y" to', { date_format: "%d/%m/%Y" }],
    ["date", ["02/10/2026"], '"%d/%m/%Y" or "%m/%d/%Y"', { date_format: "%m/%d/%Y" }],
    ["date", ["13.10.26"], 'date_format: "%d.%m.%y"', { date_format: "%d.%m.%y" }],
    ["date", ["Oct 3, 2026"], 'date_format: "%b %d, %Y"', { date_format: "%b %d, %Y" }],
    ["date", ["2026-1-5"], 'date_format: "%Y-%m-%d"', { date_format: "%Y-%m-%d" }],
    [
      "timestamp",
      ["10/13/2026 1:05 PM"],
      'timestamp_format: "%m/%d/%Y %I:%M %p"',
      { timestamp_format: "%m/%d/%Y %I:%M %p" },
    ],
    ["integer", ["1", "NA", "-"], "nulls: [NA, '-']", { nulls: ["NA", "-"] }],
    ["integer", ["1", "Total"], "skip_footer: 1", { skip_footer: 1 }],
  ])("%s %j: %s", async (type, values, setting, source) => {
    expect(await remedyFor(type, values, { spellings: false })).toContain(setting);
    expect(await remedyFor(type, values, { spellings: false, ...source })).toBeUndefined();
  });

  test.each([
    ["integer", ["(1,200)", "1,200,300"], 'thousands: "," or decimal: ","', { thousands: "," }],
    ["integer", ["1.250"], 'thousands: "."', { thousands: "." }],
    ["decimal(8,2)", ["-€87", "1,5 €"], 'currency: "€"', { currency: "€" }],
    ["number", ["12.5%"], "v: { percent: true }", { columns: { v: { type: "number", percent: true } } }],
    ["date", ["13/10/2026", "02/10/2026"], '"%d/%m/%Y" or "%m/%d/%Y"', { date_format: "%d/%m/%Y" }],
    ["date", ["13-OCT-26"], 'date_format: "%d-%b-%y"', { date_format: "%d-%b-%y" }],
    ["timestamp", ["02.10.2026 13:00"], 'timestamp_format: "%d.%m.%Y %H:%M"', { timestamp_format: "%d.%m.%Y %H:%M" }],
    ["timestamp", ["13.10.26 13:00"], 'timestamp_format: "%d.%m.%y %H:%M"', { timestamp_format: "%d.%m.%y %H:%M" }],
  ])("with spellings, %s %j: %s", async (type, values, setting, source) => {
    expect(await remedyFor(type, values)).toContain(setting);
    expect(await remedyFor(type, values, source)).toBeUndefined();
  });

  test.each([
    ["decimal(6,2)", "19.995", "more decimals"],
    ["decimal(6,2)", "87654.32", "too large"],
    ["decimal(6,2)", "87 USD", "currency sign or code"],
    ["decimal(6,2)", "1.022,001", "more decimals"],
    ["decimal(6,2)", "(87,654.32)", "too large"],
    ["decimal(6,2)", "#DIV/0!", "spreadsheet's errors"],
    ["number", "9007199254740993", "more digits"],
    ["date", "46297", "day numbers"],
    ["date", "2031-02-30", "does not exist"],
    ["date", "2031-02-03 13:00", "time of day"],
  ])("or the cause, without the value: %s %s", async (type, value, cause) => {
    const said = await remedyFor(type, [value]);
    expect(said).toContain(cause);
    expect(said).not.toContain(value);
  });

  test.each([
    ["22,001", { thousands: "." }, "more decimals"],
    ["1.022,001", { thousands: "." }, "more decimals"],
    ["22,001", { decimal: "," }, "more decimals"],
    ["87,654.32", { thousands: "," }, "too large"],
    ["8,76.5", { thousands: "," }, "groups of three"],
    ["\u221287", { spellings: false }, "remove spellings: false"],
    ["€87", { currency: "$" }, "another currency than $"],
    ["1,200.50", { decimal: "," }, "the input has a decimal comma"],
    ["12.5", { columns: { v: { type: "decimal(6,2)", percent: true } } }, "needs its % sign"],
    ["0.125e0", { columns: { v: { percent: true } } }, "more decimals"],
    ["12.5%", { columns: { v: { type: "decimal(6,2)", percent: true } } }, "more decimals"],
  ])("for %s under %j", async (value, source, cause) => {
    expect(await remedyFor("decimal(6,2)", [value], source)).toContain(cause);
  });

  test("for a local time that daylight saving repeats", async () => {
    const columns = { v: { type: "timestamp", timezone: "Europe/Berlin" } };
    expect(await remedyFor("timestamp", ["2026-10-25 02:30"], { columns })).toContain(
      "ambiguous_time: earlier or later",
    );
    expect(await remedyFor("timestamp", ["25.10.2026 02:30"], { columns })).toContain("ambiguous_time");
    expect(await remedyFor("timestamp", ["2026-10-25 02:30"], { columns, ambiguous_time: "later" })).toBeUndefined();
  });
});
