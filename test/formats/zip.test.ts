import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { unzip } from "../../src/formats/zip/unzip.js";
import { UnreadableFile } from "../../src/ingest/layout/scan.js";
import { DAY, Sandbox } from "../support/sandbox.js";
import { refusal, rows, workbook, zip } from "./support.js";

const archive = (bytes, source, columns = { a: "integer" }) =>
  new Sandbox().product(bytes, columns, { file: "t.zip", source });

test("the only file of an archive is read", async () => {
  const project = archive(await zip({ "data/t.csv": "a\n1\n", "__MACOSX/data/._t.csv": "x", ".DS_Store": "x" }));
  expect(await project.acceptedText()).toBe("a\n1\n");
  expect((await project.check()).inputs[0].files).toMatchObject([{ path: "t.zip", rows: 1, members: ["data/t.csv"] }]);
});

test("all members that match are read in name order, counted, and named by failing rows", async () => {
  const members = {
    "b.jsonl": '{"a":2}\n',
    "a.csv.gz": gzipSync("Title\n\na\n1\n"),
    "c.xlsx": await workbook(rows(["a"], [3])),
  };
  const project = archive(await zip({ ...members, "old/a.csv": "a\n9\n" }), { member: "*" });
  expect(await project.acceptedText()).toBe("a\n1\n2\n3\n");
  expect((await project.check()).inputs[0].files).toMatchObject([{ rows: 3, left_out: { titles: 1, blank: 1 } }]);
  await project.write("t.zip", await zip({ ...members, "d.csv": "a\n4\nx\n" })).check();
  expect((await project.call("rows", "t", {})).rows).toMatchObject([{ file: "t.zip/d.csv", row: 3 }]);
});

test("member takes the business date, and format names a member's format", async () => {
  const bytes = await zip({ "2026-10-01.dat": "a\n1\n", [`${DAY}.dat`]: "a\n2\n" });
  expect(
    await archive(bytes, { member: "{business_date}.dat", format: "csv" }).acceptedText("t", { businessDate: DAY }),
  ).toBe("a\n2\n");
});

/** Changes a field of the archive's first directory entry. */
async function patched(offset, value, size) {
  const bytes = await zip({ "a.csv": "a\n1\n", "b.csv": "a\n2\n" });
  for (const at of [bytes.indexOf("PK\x01\x02"), bytes.lastIndexOf("PK\x01\x02")])
    bytes.writeUIntLE(value, at + offset, size);
  return bytes;
}

test.each([
  [
    "several files",
    () => zip({ "a.csv": "a\n1\n", "readme.txt": "x" }),
    undefined,
    /2 members: a.csv and readme.txt.*member/,
  ],
  ["no match", () => zip({ "data/a.csv": "a\n1\n" }), "*.csv", /no member that matches \*.csv.*It has data\/a.csv/],
  ["no files", () => zip({}), undefined, /without files/],
  ["an unknown extension", () => zip({ "a.pdf": "x" }), undefined, /t.zip\/a.pdf has an extension/],
  ["text", async () => "a\nSECRET\n", undefined, /not a whole zip archive/],
  ["a password", () => patched(8, 1, 2), "*", /password/],
  ["another method", () => patched(10, 12, 2), "*", /other than Deflate/],
  ["a wrong checksum", () => patched(16, 1, 4), "*", /not a whole zip archive/],
  ["too many bytes", () => patched(24, 3e9, 4), "*", /unpacks to more than 4096 MiB/],
  ["more bytes than it declares", () => patched(24, 2, 4), "*", /not a whole zip archive/],
  ["one name twice", () => patched(46, 97, 1), "*", /a.csv twice/],
])("refuses an archive with %s", async (_, bytes, member, message) => {
  expect(await refusal(archive(await bytes(), { member }))).toMatch(message);
});

test("a damaged or cut archive is refused, or gives the same bytes", async () => {
  const text = `a\n${Array.from({ length: 50 }, (_, n) => n * n).join("\n")}\n`;
  const [whole, project] = [await zip({ "a.csv": text }, { mtime: new Date(1e12) }), new Sandbox()];
  await fc.assert(
    fc.asyncProperty(fc.nat(whole.length - 1), fc.option(fc.nat(255), { freq: 3 }), async (at, byte) => {
      project.write("t.zip", byte === null ? whole.subarray(0, at) : Buffer.from(whole).fill(byte, at, at + 1));
      const result = await unzip(project.path("t.zip"), undefined, { scratchFile: () => project.path("out") }).catch(
        (error) => error,
      );
      if (!(result instanceof UnreadableFile)) expect([result.length, project.read("out")]).toEqual([1, text]);
    }),
    { seed: 1, numRuns: 300 },
  );
});
