import { expect, test } from "vitest";
import { refusal } from "../formats/support.js";
import { failures, nullable, Sandbox } from "../support/sandbox.js";

const COLUMNS = { id: "string", amount: nullable("integer"), note: nullable("string") };
const padded = (data, source) => new Sandbox().product(data, COLUMNS, { source: { short_rows: "pad", ...source } });

test("a short row is refused with the setting that pads it", async () => {
  const data = "id,amount,note\na\n\nb,2\nc,3,x\n";
  expect(await refusal(new Sandbox().product(data, COLUMNS))).toMatch(/row 2 has 1 cell.*short_rows: pad/);
  expect(await padded(data).acceptedText()).toBe("id,amount,note\na,,\nb,2,\nc,3,x\n");
  expect((await padded(data).check()).inputs[0].files[0]).toMatchObject({ rows: 3, left_out: { blank: 1 } });
});

test("a long row still fails, and a padded cell is checked like any null", async () => {
  expect(await refusal(padded("id,amount,note\na\nb,2,x,y\n"))).toMatch(/row 3 has 4 cells.*quotes/);
  const project = new Sandbox().product("a,b\n1\n", { a: "integer", b: "integer" }, { source: { short_rows: "pad" } });
  expect(failures(await project.check())).toEqual({ "not_null:b": 1 });
});

test("without a header, the separator is found although no row is full", async () => {
  const source = { header: false, columns: { id: {}, amount: {}, note: {} } };
  expect(await padded("a\nb;2\n", source).acceptedText()).toBe("id,amount,note\na,,\nb,2,\n");
});

test("a short row of totals is not padded into data, and short data is not skipped as a footer", async () => {
  for (const total of ["Total,60", ",60"])
    expect(await refusal(padded(`id,amount,note\na,10\nb,20\nc,30\n${total}\n`))).toMatch(/ends in a row of totals/);
  expect(await refusal(padded("id,amount,note\na,10\nb,25\n", { skip_footer: 1 }))).toMatch(/could be data/);
});
