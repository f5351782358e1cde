import { expect, test } from "vitest";
import { hasInnerBlankLine } from "../../src/adapters/file/drift.js";
import { Sandbox } from "../support/sandbox.js";

const CHUNK = 1 << 20;

test.each([
  ["\n\nx", true],
  ["\r\n\r\nx", true],
  ["\r\rx", true],
  ["\r\nx", false],
  ["\n\n\n", false],
])("%j is told apart wherever a chunk of the file ends", async (end, expected) => {
  const sandbox = new Sandbox();
  for (let shift = 0; shift <= end.length; shift++) {
    sandbox.write("t.csv", "x".repeat(CHUNK - shift) + end);
    expect(await hasInnerBlankLine(sandbox.path("t.csv")), `${shift}`).toBe(expected);
  }
});
