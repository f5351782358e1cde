import { describe, expect, test } from "vitest";
import { rows, workbook } from "../formats/support.js";
import { checkNamed, nullable, Sandbox } from "../support/sandbox.js";

const SALES = { region: "string", sales: "integer", note: nullable("string") };
const DATA = [
  ["region", "sales", "note"],
  ["West", 1000, "a"],
  ["East", 234, "b"],
];

const WRITERS = {
  csv: (lines) => lines.map((cells) => `${cells}\n`).join(""),
  xlsx: (lines) => workbook(rows(...lines)),
};

describe.each(Object.keys(WRITERS))("in %s", (format) => {
  const ending = async (footer, source, columns = SALES) =>
    new Sandbox().product(await WRITERS[format]([...DATA, ...footer]), columns, { file: `t.${format}`, source });

  test.each([
    [{ skip_footer: 1 }, [["Total", 1234, null]]],
    [{ skip_footer: 1 }, [[null, 1234, null]]],
    [{ skip_footer: 1 }, [["Total rows", 2, null]]],
    [{ skip_footer: 1 }, [["Source: ERP", null, null]]],
    [{ skip_footer: 1 }, [["Checked by", "Zoë", "today"]]],
    [{ skip_footer: 1, check_totals: false }, [["Total", 2011, null]]],
    [
      { skip_footer: 3 },
      [
        ["Subtotal", 234, null],
        ["Total", 1234, null],
        ["Average", 617, null],
      ],
    ],
    [{ footer: "^END" }, [["END", 2, "x"]]],
    [{ footer: "^END,\\d+" }, [["END", 2], [], ["North", 7, "c"]]],
    [{ footer: "^#" }, [["# one"], ["# two"]]],
  ])("%j leaves out %j", async (source, footer) => {
    const product = await (await ending(footer, source)).check();
    const left_out = { titles: 0, footer: footer.filter((cells) => cells.length).length };
    expect(product).toMatchObject({ status: "completed", rows: 2, inputs: [{ files: [{ rows: 2, left_out }] }] });
  });

  test.each([
    [{ skip_footer: 1 }, [], /could be data.*\(row 3\).*footer: /],
    [{ skip_footer: 1 }, [["North", 777, null]], /could be data.*\(row 4\)/],
    [{ skip_footer: 2 }, [["Total", 1234, null]], /could be data.*\(row 3\)/],
    [{ skip_footer: 1 }, [["Total", 2011, null]], /says 2011, and column 2 adds up to 1234 \(row 4\)/],
    [{ skip_footer: 1 }, [["Total", 2011]], /says 2011, and column 2 adds up to 1234/],
    [{ skip_footer: 1 }, [["Total", 1234, null], ["Source: ERP"]], /ends in a row of totals \(row 4\)/],
    [{ footer: "^Total" }, [["Total", 2011, null]], /says 2011, and column 2 adds up to 1234/],
    [{ skip_footer: 1 }, [[null, 2011, null]], /says 2011, and column 2 adds up to 1234/],
    [{ skip_footer: 1 }, [["Total SA", 777, "c"]], /says 777/],
    [{ footer: "^END" }, [], /has no footer/],
    [{}, [[null, 1234, null]], /ends in a row of totals \(row 4\)/],
  ])("%j refuses %j", async (source, footer, said) => {
    const { status, message, remedy } = checkNamed(await (await ending(footer, source)).check(), "readable");
    expect(`${status} ${message} ${remedy}`).toMatch(new RegExp(`^failed .*${said.source}`));
  });

  test("the last row that matches starts the footer", async () => {
    const project = await ending(
      [
        ["Total SA", 6, "c"],
        ["Total", 1240],
      ],
      { footer: "^Total" },
    );
    expect((await project.accepted()).map(({ region }) => region)).toEqual(["West", "East", "Total SA"]);
  });

  test("a wrong total of a classified column is not shown", async () => {
    const columns = { ...SALES, sales: { type: "integer", classification: "pii" } };
    const product = await (await ending([["Total", 2011, null]], { skip_footer: 1 }, columns)).check();
    expect(checkNamed(product, "readable").message).toBe(
      `t.${format} has a total that is not the sum of any column (row 4).`,
    );
  });

  test("full rows of text above the header are not titles", async () => {
    const data = await WRITERS[format]([
      ["anna", "Berlin"],
      ["name", "city"],
      ["zoe", "Rome"],
    ]);
    const project = new Sandbox().product(data, { name: "string", city: "string" }, { file: `t.${format}` });
    expect(checkNamed(await project.check(), "readable").remedy).toContain("skip: 1");
  });
});

test.each([
  ["1.10\nEast,2.40\nTotal,3.50", "completed"],
  ["1.10\nEast,2.44\nTotal,3.50", "blocked"],
  ["1.104\nEast,2.40\nTotal,3.50", "completed"],
  ['"1,000"\nEast,234\nTotal,"1,234"', "completed"],
  ["(5)\nEast,234\nTotal,229", "completed"],
])("a total is compared as it is written, so %j is %s", async (rest, status) => {
  const project = new Sandbox().product(
    `region,sales\nWest,${rest}\n`,
    { region: "string", sales: "string" },
    { source: { skip_footer: 1 } },
  );
  expect((await project.check()).status).toBe(status);
});

test("a name that starts with Total is no footer", async () => {
  const columns = { firm: "string", city: "string" };
  const project = new Sandbox().product("firm,city\nBP,London\nTotal SA,Paris\n", columns, {
    source: { skip_footer: 1 },
  });
  expect(checkNamed(await project.check(), "readable").message).toContain("could be data");
});

test.each([
  [{ footer: "(" }, "not a regular expression"],
  [{ footer: "x*" }, "matches an empty text"],
  [{ footer: "^END", skip_footer: 1 }, "already says where the data ends"],
])("%j is refused", async (source, said) => {
  const [{ message }] = await new Sandbox().product("", SALES, { source }).diagnostics();
  expect(message).toContain(said);
});

test("a pattern that matches the start of a row of data does not drop the rest of a file that was cut short", async () => {
  const rows = "name,city\nAcme,Rome\nTotal Energies,Paris\nBeta,Oslo\n";
  const project = new Sandbox().product(rows, { name: "string", city: "string" }, { source: { footer: "^Total\\b" } });
  expect((await project.check()).checks[0].message).toContain("could be data where footer matches");
  expect((await project.write("t.csv", `${rows}Total: 3 rows\n`).check()).rows).toBe(3);
});
