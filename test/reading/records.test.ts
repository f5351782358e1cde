import fc from "fast-check";
import { expect, test } from "vitest";
import { recordsOf } from "../../src/formats/csv/records.js";

async function* inPieces(text, size) {
  for (let at = 0; at < text.length; at += size) yield text.slice(at, at + size);
}

test("rows are the same wherever the pieces of text end", async () => {
  const cell = fc.string({ unit: fc.constantFrom(...'ab ,"\r\n\ufeff'), maxLength: 4 });
  const line = fc.record({
    cells: fc.array(cell, { minLength: 1, maxLength: 3 }),
    end: fc.constantFrom("\n", "\r\n", "\r"),
    padding: fc.constantFrom("", "", "  "),
  });
  const property = fc.asyncProperty(fc.array(line), fc.integer({ min: 1, max: 20 }), async (lines, size) => {
    let text = "";
    for (const { cells, end, padding } of lines) {
      const quoted = (value) =>
        /[",\r\n]/.test(value) ? `${padding}"${value.replaceAll('"', '""')}"${padding}` : value;
      const next = cells.map(quoted).join(",") + end;
      // An LF right after a CR would be the same line end.
      text += text.endsWith("\r") && next === "\n" ? "\r" : next;
    }
    const rows = [];
    for await (const batch of recordsOf(inPieces(text, size), ",")) rows.push(...batch);
    expect(rows).toEqual(lines.map(({ cells }) => cells));
  });
  await fc.assert(property, { seed: 20261002, numRuns: 2000 });
});
