import fc from "fast-check";
import { expect, test } from "vitest";
import { findHeader } from "../../src/features/infer/table/header.js";
import { UnreadableFile } from "../../src/ingest/layout/scan.js";

const words = fc.constantFrom("North", "Ann Lee", "paid", "Oslo", "see note", "Report", "x", "DE");
const numbers = fc.integer({ min: -50, max: 3000 }).map(String);
const dates = fc.integer({ min: 10, max: 28 }).map((day) => `2026-10-${day}`);
const withGaps = (cell) => fc.oneof({ arbitrary: cell, weight: 2 }, fc.constantFrom("", "", "NA"));
const kinds = fc.constantFrom(words, numbers, dates, ...[words, numbers, dates].map(withGaps));
const titles = fc.constantFrom(
  [],
  ["Sales"],
  ["Source: the office"],
  ["Sales", " by region"],
  ["Printed", "2026-10-02"],
);

const files = fc.array(kinds, { minLength: 2, maxLength: 6 }).chain((columns) =>
  fc.record({
    above: fc.array(titles, { maxLength: 4 }),
    header: fc.constant(columns.map((_, index) => `name ${"abcdef"[index]}`)),
    data: fc.array(fc.tuple(...columns), { minLength: 1, maxLength: 8 }),
    isPadded: fc.boolean(),
  }),
);

test("no row of data is taken for a title or a header", () => {
  fc.assert(
    fc.property(files, ({ above, header, data, isPadded }) => {
      const pad = (row) => (isPadded ? header.map((_, index) => row[index] ?? "") : row);
      let found = { start: 0, height: 0 };
      try {
        found = findHeader([...above.map(pad), header, ...data]);
      } catch (error) {
        expect(error).toBeInstanceOf(UnreadableFile);
      }
      expect(found.start + found.height).toBeLessThanOrEqual(above.length + 1);
    }),
    { seed: 20261013, numRuns: 1000 },
  );
});
