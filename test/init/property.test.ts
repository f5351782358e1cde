import fc from "fast-check";
import Papa from "papaparse";
import { expect, test } from "vitest";
import { initFrom } from "./support.js";

const LOCALES = [
  { delimiter: ",", point: ".", group: "", date: (y, m, d) => `${y}-${m}-${d}` },
  { delimiter: ",", point: ".", group: ",", date: (y, m, d) => `${m}/${d}/${y}` },
  { delimiter: ";", point: ",", group: ".", date: (y, m, d) => `${d}.${m}.${y}` },
  { delimiter: ";", point: ",", group: "\u202f", date: (y, m, d) => `${d}/${m}/${y}` },
  { delimiter: "\t", point: ".", group: "’", date: (y, m, d) => `${d}.${m}.${y}` },
];

// A cell is how the file writes it, and what it means as `run --out` writes that.
const plain = (text) => ({ written: text, meant: text });

function numbers({ point, group }, scale) {
  return fc.integer({ min: -99_999_999, max: 99_999_999 }).map((units) => {
    const meant = (units / 10 ** scale).toFixed(scale);
    const [whole, fraction] = meant.split(".");
    return { written: whole.replace(/\B(?=(\d{3})+$)/g, group) + (fraction ? point + fraction : ""), meant };
  });
}

function dates({ date }) {
  return fc.integer({ min: 0, max: 30_000 }).map((day) => {
    const meant = new Date(day * 86_400_000).toISOString().slice(0, 10);
    return { written: date(...meant.split("-")), meant };
  });
}

function columnOf(locale, rows) {
  const kinds = [
    ...[0, 2, 3].map((scale) => numbers(locale, scale)),
    dates(locale),
    fc.constantFrom("007", "0420", "12E3", "+4930123456").map(plain),
    fc.constantFrom("NA", "DE", "Zoë", 'say "hi"', "a, b; c", "two\nlines", "Total", "null").map(plain),
  ];
  const gaps = fc.constantFrom({ written: "", meant: "" }, { written: "NA", meant: "" });
  return fc
    .constantFrom(...kinds)
    .chain((kind) => fc.array(fc.oneof({ arbitrary: kind, weight: 6 }, gaps), { minLength: rows, maxLength: rows }));
}

const headers = fc.constantFrom("Amount", "amount", "Größe", "a: b", "# no", "%", "null", "Unit Price", "it's", "{x}");

const files = fc.tuple(fc.constantFrom(...LOCALES), fc.integer({ min: 1, max: 8 })).chain(([locale, rows]) =>
  fc.record({
    delimiter: fc.constant(locale.delimiter),
    newline: fc.constantFrom("\n", "\r\n"),
    title: fc.constantFrom("", "\ufeff", "Monthly report\n\n"),
    columns: fc.array(fc.tuple(headers, columnOf(locale, rows)), { minLength: 1, maxLength: 5 }),
  }),
);

test("init's project runs, with every row and no value changed", async () => {
  await fc.assert(
    fc.asyncProperty(files, async ({ delimiter, newline, title, columns }) => {
      const data = columns[0][1].map((_, row) => [String(row + 1), ...columns.map(([, cells]) => cells[row].written)]);
      const fields = ["Line", ...columns.map(([header]) => header)];
      const { box, types } = await initFrom(
        title.replaceAll("\n", newline) + Papa.unparse({ fields, data }, { delimiter, newline }),
      );
      const kinds = Object.values(types).slice(1);
      const expected = data.map(([line], row) => [
        line,
        ...columns.map(([, cells], index) => cells[row][kinds[index] === "string" ? "written" : "meant"]),
      ]);
      const accepted = (await box.accepted()).map(Object.values);
      expect(accepted).toEqual(expected);
    }),
    { seed: 20261002, numRuns: 30 },
  );
});
