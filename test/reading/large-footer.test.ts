// A large file is copied without its footer, and a small one is rewritten. Both must give the same result.
import fc from "fast-check";
import { expect, test } from "vitest";
import { withoutFooter } from "../../src/formats/csv/cut-footer.js";
import { nullable, Sandbox } from "../support/sandbox.js";

const COLUMNS = { name: "string", amount: "integer", note: nullable("string") };
const ROW = `a,0,${"x".repeat(500)}`;
const [SMALL, LARGE] = [30, 2200];

const data = fc.constantFrom(
  "b,5,é",
  '"b, c",5,',
  "b,tbc,",
  "",
  "",
  ",,",
  'b,5,"x\nTotal,0,\ny"',
  "Total Ltd,5,x",
  "b,5",
);
const notes = fc.constantFrom("", ",,", "# Größe", "#", '"# a, b"', '"# a\nb"', "Total,5,", "Total,0,", "END");
const cases = fc.record({
  lines: fc.tuple(fc.array(data, { maxLength: 2 }), fc.array(notes, { minLength: 1, maxLength: 4 })),
  source: fc.constantFrom({ footer: "^(Total|#|END)" }, { footer: "^Total," }, { skip_footer: 1 }, { skip_footer: 2 }),
  lineEnd: fc.constantFrom("\n", "\r\n"),
  isEnded: fc.boolean(),
});

async function outcome({ lines, source, lineEnd, isEnded }, filler) {
  const text = ["Report", "name,amount,note", ...Array(filler).fill(ROW), ...lines.flat()].join(lineEnd);
  const quality = [{ name: "shown", sql: "from footer", action: "warn" }];
  const project = new Sandbox().product(text + (isEnded ? lineEnd : ""), COLUMNS, { source, quality });
  const { status, checks, inputs } = await project.check();
  const { rows, left_out } = inputs?.[0]?.files[0] ?? {};
  const failing = checks.some(({ failed }) => failed) ? (await project.call("rows", "t", {})).rows : [];
  return {
    status,
    rows: rows && rows - filler,
    left_out,
    checks: checks.map(({ name, status: result, failed, remedy }) => [name, result, failed, remedy]),
    failing: failing.map(({ check, row, values }) => [check, row && row - filler, values]),
  };
}

// Rewriting would give the same rows, only slower.
test("a large file is cut after its last row of data", async () => {
  const body = `${ROW}\r\n`.repeat(LARGE);
  const project = new Sandbox().write("t.csv", `${body},,\r\nTotal,0,\r\n\r\nGröße`);
  const request = {
    path: project.path("t.csv"),
    settings: { footer: "^Total" },
    scratchFile: () => project.path("cut"),
  };
  expect((await withoutFooter({ request, delimiter: ",", offset: 0 })).end).toEqual({
    footer: { rows: [["Total", "0", ""], ["Größe"]], positions: [2, 4] },
    blankRows: 2,
  });
  expect(project.read("cut")).toBe(body);
});

test("the end of a large file is read like that of a small one", async () => {
  const statuses = new Set();
  for (const one of fc.sample(cases, { seed: 1, numRuns: 40 })) {
    const expected = await outcome(one, SMALL);
    expect(await outcome(one, LARGE), JSON.stringify(one)).toEqual(expected);
    statuses.add(expected.status);
  }
  expect([...statuses].sort()).toEqual(["blocked", "completed"]);
});
