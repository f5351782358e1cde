// Every record of a file is its header, a row, or left out on purpose, and the records of a run say which.
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { DuckDbEngine } from "../../src/engines/duckdb/engine.js";
import { inspectView } from "../../src/views/inspect.js";
import { rows, workbook } from "../formats/support.js";
import { checkNamed, nullable, Sandbox, table } from "../support/sandbox.js";
import { sample } from "./converting.js";

const COLUMNS = { id: "integer", net_amount: nullable("string") };
const TITLED = "Export\n\nid,Net amount\n1,a\n\n,\n2,b\nEND\n";

function countsOf({ inputs }) {
  return inputs[0].files.map(({ rows, left_out }) => ({ rows, ...left_out }));
}

test.each([
  ["t.csv", TITLED, { footer: "^END" }, [1, 3, 1]],
  ["t.csv", TITLED.replace("END\n", ""), { skip: 2 }, [1, 3, 0]],
  ["t.csv", Buffer.from(TITLED, "utf16le"), { skip_footer: 1, encoding: "utf-16le" }, [1, 3, 1]],
  ["t.tsv.gz", gzipSync("id\tNet amount\n1\ta\n\n2\tb"), {}, [0, 1, 0]],
  [
    "t.csv",
    "Export\n1,a\n2,b\n",
    { skip: 1, header: false, columns: { id: "integer", net_amount: "string" } },
    [1, 0, 0],
  ],
  ["t.jsonl", '{"id":1,"net_amount":"a"}\n\n{"id":2}\n\n', {}, [0, 2, 0]],
  ["t.json", '[{"id":1,"net_amount":"a"},\n\n{"id":2}]\n', {}, [0, 0, 0]],
  ["t.xlsx", workbook(rows(["A"], [], ["B"], ["id", "net_amount"], [1, "a"], [], [2, "b"])), { skip: 1 }, [2, 2, 0]],
])("%s is counted (%#)", async (file, data, source, [titles, blank, footer]) => {
  const product = await new Sandbox().product(await data, COLUMNS, { file, source }).check();
  expect([product.rows, countsOf(product)]).toEqual([2, [{ rows: 2, titles, blank, footer }]]);
});

test.each([
  'id,"Net\namount"\r\n12,a\r\n34,b\r\n',
  'id,"Net\r\namount"\r12,a\r34,b\r',
  '\ufeff"id,",Net amount\r\n12,a\r\n34,b\r\n',
])("the rows below the header of %j are all read", async (data) => {
  expect(await new Sandbox().product(data, COLUMNS).acceptedText()).toBe("id,net_amount\n12,a\n34,b\n");
});

test("a Parquet file is counted by the engine", async () => {
  const project = new Sandbox().product("id,Net amount\n1,a\n2,b\n", COLUMNS);
  await project.check("t", { out: project.path("u.parquet") });
  project.product(undefined, COLUMNS, { id: "u", file: "u.parquet" });
  expect(countsOf(await project.check("u"))).toEqual([{ rows: 2, titles: 0, blank: 0, footer: 0 }]);
});

test("the manifest and the text have the counts, and a repeated publication is cached", async () => {
  const project = new Sandbox().product(TITLED, COLUMNS, { source: { footer: "^END" }, outputs: [{ id: "p" }] });
  const { said } = await project.cli("publish --business-date 2026-10-02");
  expect(said).toContain("left out 1 title row and 1 footer row of t.csv");
  const counts = [{ rows: 2, titles: 1, blank: 3, footer: 1 }];
  expect(countsOf(JSON.parse(project.read("releases/t/v000001/manifest.json")))).toEqual(counts);
  const again = await project.publish();
  expect([again.status, countsOf(again)]).toEqual(["cached", counts]);

  const inspection = await project.call("inspect", "t");
  expect(inspectView(inspection).join("\n")).toContain("2 rows without 1 title row and 1 footer row");
  const older = JSON.parse(JSON.stringify(inspection), (key, value) =>
    key === "files" ? value.map(({ rows, left_out, ...file }) => file) : value,
  );
  expect(inspectView(older).join("\n")).toMatch(/t\.csv .*sha256:\w{12}(?!,)/);
});

/** Makes the engine lose the first row of each file whose path matches, as a fault in its reader would. */
function loseRows(path) {
  const { select } = DuckDbEngine.prototype;
  const spy = vi.spyOn(DuckDbEngine.prototype, "select").mockImplementation(function (query, mode) {
    const lossy = query
      .replace("header = true, skip = 0", "header = true, skip = 1")
      .replace("header = false", "header = true");
    return select.call(this, path.test(query) ? lossy : query, mode);
  });
  onTestFinished(() => spy.mockRestore());
}

test.each([
  ["alone", "in/b.csv", 2],
  ["among small files", "in/*.csv", 2],
  ["among small files, itself large", "in/*.csv", 30_000],
])("a file of which the engine loses a row is read the careful way: %s", async (_, file, size) => {
  const ids = Array.from({ length: size }, (_, index) => index + 1);
  const project = new Sandbox().product(undefined, COLUMNS, { file });
  project.write("in/a.csv", "id,net_amount\n0,a\n").write("in/c.csv", "id,net_amount\n-1,c\n");
  project.write("in/b.csv", `id,net_amount\n${ids.map((id) => `${id},${"b".repeat(40)}\n`).join("")}`);
  loseRows(/in\/b\.csv/);
  expect((await project.accepted()).map(({ id }) => Number(id))).toEqual(file.includes("*") ? [0, ...ids, -1] : ids);
});

test("a file of which the engine loses a row in every way fails readable", async () => {
  loseRows(/read_csv/);
  const product = await new Sandbox().product("id,net_amount\n1,a\n2,b\n", COLUMNS).check();
  expect(checkNamed(product, "readable").message).toBe("t.csv has 2 rows, but 1 could be read.");
});

const one = fc.constantFrom;
const ENDS = ["\n", "\r\n", "\r"];
const often = (usual, other) => fc.oneof({ arbitrary: usual, weight: 5 }, other);
/** The sizes are those of the proof's window and of the engine's longest row. */
const texts = often(
  fc.string({ unit: one("x", "é", "日", ",", '"', " x ", ...ENDS), maxLength: 3 }),
  often(one(70_000, 122_870), one(130_000, 2_100_000)).map((size) => "y".repeat(size)),
).map((text) => `a${text}z`);

const files = fc.record({
  end: one(...ENDS),
  /** Which line ends otherwise, if any. */
  odd: often(fc.constant(undefined), fc.tuple(fc.nat(6), one(...ENDS))),
  titles: fc.array(often(one("Export", ""), one("The\nfile", "The\r\nfile", 'A "Q3"', "x".repeat(140_000))), {
    maxLength: 2,
  }),
  header: fc.tuple(often(one("id"), one("id,", "i\nd")), one("Net amount", ...ENDS.map((end) => `Net${end}amount`))),
  bom: one("", "\ufeff"),
  lines: fc.array(often(texts, one("", ",")), { minLength: 1, maxLength: 5 }),
  quotesAll: fc.boolean(),
  isEnded: fc.boolean(),
});

function written({ end, odd, bom, titles, header, lines, quotesAll, isEnded }, footer) {
  const cell = (text) => (text && (quotesAll || /[",\r\n]/.test(text)) ? `"${text.replaceAll('"', '""')}"` : text);
  const body = lines.map((text, index) => (text.length > 1 ? `${cell(String(index))},${cell(text)}` : text));
  const records = [...titles.map(cell), header.map(cell).join(","), ...body, ...footer];
  // An LF right after a CR would be the same line end.
  const endOf = (index) => (odd?.[0] === index && records[index] && records[index + 1] ? odd[1] : end);
  const isOpen = (index) => !isEnded && index === records.length - 1 && records[index];
  return bom + records.map((record, index) => record + (isOpen(index) ? "" : endOf(index))).join("");
}

// A footer makes a file take the careful path.
test.each(sample(fc.oneof(fc.tuple(files), fc.array(files, { minLength: 6, maxLength: 8 })), 24).map((each) => [each]))(
  "the quick and the careful path give the rows that were written, and the same counts (%#)",
  async (models) => {
    const expected = models.flatMap(({ lines }) =>
      lines.flatMap((text, id) => (text.length > 1 ? { id: String(id), net_amount: text } : [])),
    );
    for (const footer of [[], ["END"]]) {
      const source = footer.length ? { footer: "^END" } : {};
      const project = new Sandbox().product(undefined, COLUMNS, {
        file: "in/*.csv",
        source,
        contract: { allow_empty: true },
      });
      for (const [index, model] of models.entries()) project.write(`in/${index}.csv`, written(model, footer));
      const product = await project.check("t", { out: project.path("out.csv") });
      expect(product.checks.filter(({ message }) => message)).toEqual([]);
      expect(table(project.read("out.csv"))).toEqual(expected);
      expect(countsOf(product)).toEqual(
        models.map(({ titles, lines }) => ({
          rows: lines.filter((text) => text.length > 1).length,
          titles: titles.filter(Boolean).length,
          blank: [...titles, ...lines].filter((text) => text.length < 2).length,
          footer: footer.length,
        })),
      );
    }
  },
);
