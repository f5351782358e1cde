import { utimesSync } from "node:fs";
import { expect, test } from "vitest";
import { zip } from "../formats/support.js";
import { checkNamed, failures, nullable, Sandbox } from "../support/sandbox.js";

function over(files, columns, options) {
  const project = new Sandbox().product(undefined, columns, { file: "in/**/*.csv", ...options });
  for (const [name, data] of Object.entries(files)) project.write(`in/${name}`, data);
  return project;
}

const SENT = { columns: { sent: { from: "file_name" } } };

test("a column holds the name of each row's file", async () => {
  const project = over(
    { "a.csv": "id\n1\n\n", "x/b's.csv": "id\n2\n" },
    { id: "integer", sent: "string" },
    { source: SENT },
  );
  expect(await project.acceptedText()).toBe("id,sent\n1,a.csv\n2,b's.csv\n");
});

test("it takes no position in a file without a header, and never a cell of the same name", async () => {
  const columns = { id: "integer", sent: "string" };
  const headerless = { header: false, columns: { ...SENT.columns, region: { from: "folder" }, id: {} } };
  expect(
    await over({ "region=n/a.csv": "1\n" }, { ...columns, region: "string" }, { source: headerless }).acceptedText(),
  ).toBe("id,sent,region\n1,a.csv,n\n");
  const source = { ...SENT, extra: "ignore" };
  expect(await over({ "a.csv": "id,sent\n1,x\n" }, columns, { source }).acceptedText()).toBe("id,sent\n1,a.csv\n");
});

test("the same bytes under another name are a new release only if the name is a value", async () => {
  for (const [source, columns, status] of [
    [SENT, { sent: "string" }, "published"],
    [{}, {}, "cached"],
  ]) {
    const project = over({ "a.csv": "id\n1\n" }, { id: "integer", ...columns }, { source });
    await project.publish();
    project.write("in/b.csv", "id\n1\n").remove("in/a.csv");
    expect((await project.publish()).status).toBe(status);
  }
});

test("folders give typed values to the columns that a file lacks", async () => {
  const files = {
    "Year=2026/region=a%2Fb%20%C3%A9/p.csv": "id\n1\n",
    "Year=2026/region=c/p.csv": "id,region\n2,own\n",
    "Year=2027/other=1/region=__HIVE_DEFAULT_PARTITION__/p.csv": "id\n3\n",
    "Year=2027/region=100%/p.csv": "id\n4\n",
  };
  const project = over(files, { id: "integer", year: "integer", region: nullable("string") });
  expect(await project.acceptedText()).toBe("id,year,region\n1,2026,a/b é\n2,2026,own\n3,2027,\n4,2027,100%\n");
  expect(failures(await project.write("in/Year=x/p.csv", "id\n5\n\n").check())).toEqual({ "type:year": 1 });
  expect(checkNamed(await project.write("in/p.csv", "id\n6\n").check(), "schema").message).toBe("in/p.csv lacks year.");
});

test("a folder gives a column that the recipe reads, but not one that it creates", async () => {
  const files = { "day=old/n=3/p.csv": "d\n2026-10-02\n" };
  const recipe = [{ rename: { day: "d" } }, { mutate: { n: "n * 2" } }];
  expect(await over(files, { day: "date", n: "integer" }, { recipe }).acceptedText()).toBe("day,n\n2026-10-02,6\n");
});

test("folders in an archive count too", async () => {
  const files = { "t.zip": await zip({ "r=a/p.jsonl": '{"id":1}', "r=b/p.jsonl": "\n" }) };
  const project = over(files, { id: "integer", r: "string" }, { file: "in/t.zip", source: { member: "**/*" } });
  expect(await project.acceptedText()).toBe("id,r\n1,a\n");
});

test("pick reads the last file by name or the newest, and records the others", async () => {
  const files = { "a.csv": "id\n0\n", "a-9.csv": "id\n9\n", "a-10.csv": "id\n10\n" };
  const last = over(files, { id: "integer" }, { source: { pick: "last" } });
  expect(await last.acceptedText()).toBe("id\n10\n");
  expect((await last.publish()).inputs[0]).toMatchObject({
    files: [{ path: "in/a-10.csv" }],
    not_picked: { count: 2, paths: ["in/a.csv", "in/a-9.csv"] },
  });
  expect((await last.write("in/a-1.csv", "id\n1\n").publish()).status).toBe("cached");
  expect((await last.cli("run")).said).toContain("picked in/a-10.csv from 4 files");

  const newest = over(files, { id: "integer" }, { source: { pick: "newest" } });
  for (const [name, time] of Object.entries({ "a.csv": 2, "a-9.csv": 2, "a-10.csv": 1 }))
    utimesSync(newest.path(`in/${name}`), time, time);
  expect(await newest.acceptedText()).toBe("id\n9\n");
});

test("pick needs a glob", async () => {
  const project = new Sandbox().product("id\n1\n", { id: "integer" }, { source: { pick: "last" } });
  expect(await project.diagnostics()).toMatchObject([{ code: "unused-setting" }]);
});
