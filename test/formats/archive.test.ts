import { randomBytes } from "node:crypto";
import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { expect, onTestFinished, test } from "vitest";
import yazl from "yazl";
import { Archive } from "../../src/formats/xlsx/archive.js";
import { Sandbox } from "../support/sandbox.js";

test("a part that is left half read does not disturb another reading", async () => {
  const path = new Sandbox().path("t.zip");
  const zip = new yazl.ZipFile();
  const cells = Array.from({ length: 20_000 }, () => `<c>${randomBytes(16).toString("hex")}</c>`);
  zip.addBuffer(Buffer.from(`<sheet>${cells.join("")}</sheet>`), "sheet.xml");
  zip.end();
  await pipeline(zip.outputStream, createWriteStream(path));
  const archive = await Archive.open(path);
  onTestFinished(() => archive.close());

  const peek = async () => {
    for await (const _ of archive.stream("sheet.xml", { open() {} })) break;
  };
  let tags = 0;
  await Promise.all([archive.read("sheet.xml", { open: () => tags++ }), ...Array.from({ length: 20 }, peek)]);
  expect(tags).toBe(cells.length + 1);
});
