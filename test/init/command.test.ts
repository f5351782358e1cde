import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { Sandbox } from "../support/sandbox.js";
import { initFrom } from "./support.js";

const ROWS = "id,v\n1,a\n2,b\n";

test("init makes its folder, and a project that publishes", async () => {
  const box = new Sandbox();
  const { created } = await box.json("init -C new/shop");
  expect(created).toEqual([
    "dataraft.yaml",
    ".gitignore",
    "data/orders.csv",
    "specs/orders.yaml",
    ".dataraft-schemas/",
    ".vscode/settings.json",
  ]);
  await box.cli("-C new/shop publish");
  expect(box.read("new/shop/exports/orders.csv")).toBe(box.read("new/shop/data/orders.csv"));
  expect((await box.cli("init -C new/shop", { code: 2 })).said).toContain("is a project already");
});

test("init replaces no file", async () => {
  const box = new Sandbox().write("data/orders.csv", "mine").write(".gitignore", "releases\n");
  expect((await box.cli("init", { code: 2 })).said).toContain("data/orders.csv exists already");
  expect([box.list("."), box.read("data/orders.csv")]).toEqual([[".gitignore", "data"], "mine"]);
  box.remove("data");
  expect((await box.cli("init")).said).toContain("Add /.dataraft/ and /exports/ to it");
  expect(box.read(".gitignore")).toBe("releases\n");
});

test("a failure while writing takes everything back", async () => {
  const box = new Sandbox().write("specs", "a file");
  await box.cli("init", { code: 3 });
  expect(box.list(".")).toEqual(["specs"]);
});

test("--from adds to a project, from any of its folders, and refuses a clash of ids", async () => {
  const box = new Sandbox().insurance().write("in/2026 Übersicht.csv", ROWS).write("in/Policies.csv", ROWS);
  const cwd = box.path("in");
  const { said } = await box.cli(["init", "--from", "2026 Übersicht.csv", "Policies.csv"], { code: 2, cwd });
  expect(said).toContain("would make the product policies");
  expect((await box.json(["init", "--from", "2026 Übersicht.csv"], { cwd })).created).toEqual([
    "specs/file_2026_ubersicht.yaml",
  ]);
  expect(await box.acceptedText("file_2026_ubersicht")).toBe(ROWS);
});

test.each([
  [Buffer.from("a,b\n1,caf\xe9\n", "latin1"), "--encoding windows-1252"],
  [Buffer.from("\ufeffa,b\n1,2\n", "utf16le"), "--encoding utf-16le"],
  ["a,b\n1,2\n3\n4,5\n", "row 3 has 1 cell"],
  ["a,b,c\nx,2,3\ny,4,5\nAnn Lee,6\n", "row 4 has 2 cells"],
  ["", "is empty"],
])("one unreadable file leaves nothing behind (%#)", async (data, message) => {
  const box = new Sandbox().write("good.csv", ROWS).write("bad.csv", data);
  expect((await box.cli("init --from good.csv bad.csv", { code: 1 })).said).toContain(message);
  expect(box.list(".")).toEqual(["bad.csv", "good.csv"]);
});

test.each(["a*b.csv", "a{business_date}.csv", "a[1] #: 'b'.csv", "data.csv", "export.dat", "売上.csv"])(
  "a file called %s",
  async (file) => {
    expect(await (await initFrom(ROWS, { file })).text()).toBe(ROWS);
  },
);

test("a star that would read another file too is refused", async () => {
  const box = new Sandbox().write("axb.csv", ROWS);
  await expect(initFrom(ROWS, { file: "a*b.csv", box })).rejects.toThrow("matches other files");
});

test("gzip, and Parquet outside the project", async () => {
  const { box, id } = await initFrom(gzipSync("id,code,price\n1,x,1.50\n2,7,2.25\n"), { file: "t.csv.gz" });
  await box.check(id, { out: box.path("Prices.parquet") });
  const other = new Sandbox();
  await other.cli(["init", "--from", box.path("Prices.parquet")]);
  expect(other.read("specs/prices.yaml")).toContain("price: decimal(12,2)");
  expect(await other.acceptedText("prices")).toBe(await box.acceptedText(id));
});
