import { describe, expect, test } from "vitest";
import { NEEDS_EXACT_PATH } from "../../src/compile/convert.js";
import { DUCKDB } from "../../src/compile/dialect.js";
import { flowOf } from "../../src/compile/flow.js";
import { convertColumns } from "../../src/compile/typing.js";
import { patternProblem } from "../../src/engines/trino/dialect/patterns.js";
import { parseType } from "../../src/types/column-type.js";
import { INSTANT } from "../../src/types/engine-types.js";
import { withNearMisses } from "../reading/converting.js";
import { spelledDates, spelledNumbers, TIMES } from "../reading/spelling-samples.js";
import { expectAlike, rowsOn, sample, TRINO, tableOf } from "./both-engines.js";
import { doubles, floats, PATTERNS, POWERS_OF_TWO, SUBJECTS, VALUES } from "./value-samples.js";

const TARGETS = [
  "string",
  "integer",
  "number",
  "boolean",
  "date",
  "time",
  "timestamp",
  "decimal(6,2)",
  "decimal(38,20)",
];
const BERLIN = { zone: "Europe/Berlin" };

/** Column `v` of a table, once for each target. A target is a type's name and a style. */
function typing(dialect, table, from, targets, marking) {
  const names = targets.map((_, index) => `c${index}`);
  const flow = flowOf(
    `select n, ${names.map((name) => `v as ${name}`).join(", ")} from (${table})`,
    names.map((name) => ({ name })),
    ["n"],
    dialect,
  );
  const retypings = targets.map(([type, style], index) => [names[index], { from, type: parseType(type), style }]);
  return convertColumns(flow, new Map(retypings), marking);
}

/** For each text, each target's value and rejected text. */
function expectSameConversions(texts, from, targets, marking = "if needed") {
  const query = (dialect, table) => {
    const { flow, rejections } = typing(dialect, table, from, targets, marking);
    const cells = flow.columns.flatMap(({ name, type }) => [
      dialect.textOf(name, type),
      rejections.get(name)?.text ?? "null",
    ]);
    return `select n, ${cells.join(", ")} from (${flow.sql})`;
  };
  return expectAlike(
    texts,
    from,
    query,
    targets.flatMap(([type]) => [type, `no ${type}`]),
  );
}

describe("conversions", () => {
  test.each(Object.entries(VALUES))("from %s agree", async (from, texts) => {
    await expectSameConversions(
      [null, ...texts],
      from,
      TARGETS.map((type) => [type, BERLIN]),
    );
  });

  test.each([
    ["numbers", spelledNumbers(["#", "#", "$#", "#%"]), ["integer", "decimal(38,8)", "number"], {}],
    ["amounts", spelledNumbers(["#", "Fr. #", "#Fr."]), ["decimal(38,8)"], { currency: "Fr.", isPointAmbiguous: true }],
    ["percentages", spelledNumbers(["#", "#%"], 6), ["decimal(38,8)", "number"], { percent: true }],
    ["dates", spelledDates(["", "", ...TIMES]), ["date", "timestamp", "time"], {}],
  ])("of %s in other spellings agree", async (_, spelled, types, style) => {
    const texts = sample(
      withNearMisses(
        spelled.map(({ text }) => text),
        " \n.,-(|0１Mé",
      ),
      2000,
    );
    const targets = types.map((type) => [type, { ...BERLIN, anySpelling: true, ...style }]);
    const rows = await expectSameConversions(
      [null, "1:05 pm", ...texts, ...VALUES.VARCHAR.slice(0, 200)],
      "VARCHAR",
      targets,
    );
    expect(rows.filter(([value]) => value !== null).length).toBeGreaterThan(50);
  });

  test("null marks, UTC and decimals with no whole part agree, in the marking always", async () => {
    const style = { zone: "UTC", nulls: ["NA", "0", "é", "", "1\0"] };
    const targets = ["string", "integer", "timestamp", "decimal(4,4)"].map((type) => [type, style]);
    await expectSameConversions(VALUES.VARCHAR, "VARCHAR", targets, "always");
  });

  test.each([
    ["Europe/Berlin", "2026-03-29", "2026-10-25", "2090-10-29", "1893-04-01"],
    ["Australia/Lord_Howe", "2026-04-05", "2026-10-04"],
    ["Pacific/Apia", "2011-12-30", "2011-09-24"],
  ])("local times around the clock changes of %s agree", async (zone, ...days) => {
    const locals = days.flatMap((day) =>
      Array.from({ length: 288 }, (_, step) =>
        new Date(Date.parse(day) + (step - 96) * 900_000).toISOString().slice(0, 19),
      ),
    );
    const targets = [undefined, "earlier", "later"].map((ambiguous) => ["timestamp", { zone, ambiguous }]);
    const rows = await expectSameConversions(locals, "VARCHAR", targets);
    expect(rows.some(([value, , earlier, , later]) => value === null && earlier < later)).toBe(true);
  });

  test.each([
    ["DOUBLE", "decimal(38,2)", ["19.99", "2e12"], "19.995"],
    ["DOUBLE", "number", ["0.1"], "nan"],
    ["DECIMAL(15,3)", "decimal(6,2)", ["19.990"], "19.995"],
    ["DATE", "date", ["9999-12-31"], "10000-01-01"],
    ["VARCHAR", "integer", ["-12"], " 12"],
    ["VARCHAR", "decimal(6,2)", ["19.99"], "19.995"],
    ["VARCHAR", "date", ["2026-01-31"], "2026-+1-31"],
    ["VARCHAR", "timestamp", ["2026-01-31T10:00:00Z", "2026-01-31 10:00:00.5+05:30"], "2026-01-31T10:00:60Z"],
  ])(
    "in the marking never, %s as %s takes the usual values, and raises for a misfit",
    async (from, type, fitting, misfit) => {
      await expectSameConversions([null, ...fitting], from, [[type, BERLIN]], "never");
      const { flow } = typing(TRINO, tableOf(TRINO, [misfit], from), from, [[type, BERLIN]], "never");
      await expect(rowsOn(TRINO, flow.sql)).rejects.toThrow(NEEDS_EXACT_PATH);
    },
  );

  test.each([
    ["INTEGER", "integer"],
    ["INTEGER", "number"],
    ["BIGINT", "decimal(21,2)"],
    ["DECIMAL(6,2)", "decimal(7,3)"],
    ["DOUBLE", "string"],
  ])("%s as %s needs no marker", (from, type) => {
    for (const dialect of [DUCKDB, TRINO]) expect(typing(dialect, "t", from, [[type, BERLIN]]).marker).toBeUndefined();
  });

  test.each(["VARCHAR", INSTANT])("an instant from %s is in the project's zone", async (from) => {
    const { flow } = typing(
      TRINO,
      `select 1 as n, ${from === INSTANT ? "timestamp" : ""} '2026-01-01 00:00:00.000000 UTC' as v`,
      from,
      [["timestamp", BERLIN]],
    );
    expect(await rowsOn(TRINO, `select c0 from (${flow.sql})`)).toEqual([
      ["2026-01-01 05:45:00.000000 Asia/Kathmandu"],
    ]);
  });

  test("a marker holds more columns than one array can list", async () => {
    const rows = await expectSameConversions(["1", "2147483647"], "INTEGER", Array(300).fill(["decimal(6,2)", BERLIN]));
    expect(rows.map((row) => row.slice(-2))).toEqual([
      ["1.00", null],
      [null, "2147483647"],
    ]);
  });
});

describe("texts", () => {
  const many = {
    ...VALUES,
    DOUBLE: [...POWERS_OF_TWO.DOUBLE, ...doubles(10_000)],
    FLOAT: [...POWERS_OF_TWO.FLOAT, ...floats(5000)],
  };

  test.each(Object.entries(many))("of a %s are DuckDB's, and read back", async (type, texts) => {
    const query = (dialect, table) => `select n, ${dialect.textOf("v", type)} from (${table})`;
    const written = (await expectAlike([null, ...texts], type, query)).flat();
    expect(
      (await rowsOn(TRINO, `${query(TRINO, tableOf(TRINO, written.slice(0, 15_000), type))} order by n`)).map(
        ([, text]) => text,
      ),
    ).toEqual(written.slice(0, 15_000));
  });
});

describe("patterns", () => {
  const matching = (patterns) => (dialect, table) =>
    `select n, ${patterns.map((pattern) => `cast(${dialect.matchesPattern("v", pattern)} as varchar)`).join(", ")} from (${table})`;

  test("match the same values", async () => {
    const valid = [];
    for (const pattern of PATTERNS) {
      const isValid = await rowsOn(DUCKDB, `select ${DUCKDB.matchesPattern("''", pattern)}`).then(Boolean, () => false);
      if (isValid && !patternProblem(pattern)) valid.push(pattern);
    }
    expect(valid.length).toBeGreaterThan(PATTERNS.length * 0.8);
    for (let start = 0; start < valid.length; start += 100) {
      const some = valid.slice(start, start + 100);
      await expectAlike([null, ...SUBJECTS], "VARCHAR", matching(some), some);
    }
  });

  test("separators and ignored case match the same characters", async () => {
    const characters = Array.from({ length: 0x110000 }, (_, code) => String.fromCodePoint(code));
    const subjects = characters.filter((character) => /[\p{CWCM}\p{Z}\p{Cf}]/u.test(character));
    const patterns = ["\\p{Z}", "\\PZ", "(?i)\\w", "(?i)\\W", "(?i)[a-j]", "(?i)[^K-R]", "(?i)s", "(?i)[€×°]"];
    await expectAlike(subjects, "VARCHAR", matching(patterns), patterns);
  });
});
