import { expect, test } from "vitest";
import { zip } from "../formats/support.js";
import { checkNamed, failures, Sandbox } from "../support/sandbox.js";

const MONEY = { id: "integer", amount: "decimal(10,2)" };
const [WHOLE, CUT] = ["id,amount\n1,850.55\n", "id,amount\n1,85"];
const day = (number) => ({ businessDate: `2026-10-${String(number).padStart(2, "0")}` });
const deliver = async (project, number, text, file = "t.csv") =>
  (await project.write(file, text).publish(day(number))).status;

test("a file without a line end is blocked if earlier ones had it", async () => {
  const project = new Sandbox().product(WHOLE, MONEY, { quarantine_invalid: "100%" });
  expect((await project.publish(day(1))).inputs[0].files[0].line_end).toBe(true);
  const product = await project.write("t.csv", CUT).publish(day(2));
  expect([failures(product), project.releases()]).toEqual([{ complete: 1 }, ["v000001"]]);
  expect(checkNamed(product, "complete")).toMatchObject({
    message: expect.stringContaining("t.csv may be cut short"),
    remedy: expect.stringContaining("--accept complete"),
  });
  // A dry run, a correction and a backfill are compared too.
  expect(failures(await project.check())).toEqual({ complete: 1 });
  for (const businessDate of ["2026-10-01", "2026-09-30"])
    expect((await project.publish({ businessDate })).status).toBe("blocked");
  expect(await deliver(project, 2, WHOLE)).toBe("published");
});

test("once such a file is accepted, later ones pass either way", async () => {
  const project = new Sandbox().product(WHOLE, MONEY);
  await project.publish(day(1));
  await project
    .write("other.csv", CUT)
    .cli("publish t --source t=other.csv --business-date 2026-10-02 --accept complete --reason whole");
  const statuses = [
    await deliver(project, 3, `${CUT}1`),
    await deliver(project, 4, WHOLE),
    await deliver(project, 5, `${CUT}2`),
  ];
  expect(statuses).toEqual(["published", "published", "published"]);
});

test("a producer that writes no line end is never blocked, until ten dates have had one", async () => {
  const project = new Sandbox().product(CUT, MONEY);
  for (let number = 1; number <= 11; number++)
    expect(await deliver(project, number, `id,amount\n${number},${number}${number > 2 ? "\n" : ""}`)).toBe("published");
  expect(checkNamed(await project.write("t.csv", CUT).check("t", day(12)), "complete").status).toBe("passed");
  await deliver(project, 12, "id,amount\n12,12\n");
  expect(failures(await project.write("t.csv", CUT).check("t", day(13))).complete).toBe(1);
});

test("a delivery that was corrected or rolled back does not count", async () => {
  const project = new Sandbox().product(CUT, MONEY);
  expect([await deliver(project, 1, CUT), await deliver(project, 1, WHOLE)]).toEqual(["published", "published"]);
  project.product(undefined, MONEY, { source: { check_complete: false } });
  expect(await deliver(project, 2, `${CUT}1`)).toBe("published");
  await project.cli("rollback t --to v000002");
  expect(await deliver(project.product(undefined, MONEY), 3, `${CUT}2`)).toBe("blocked");
});

test("a product that is only built for another has a history too", async () => {
  const project = new Sandbox().product(WHOLE, MONEY, { id: "raw" });
  project.spec("Product", "t", { source: { product: "raw" }, contract: { columns: MONEY } });
  expect([await deliver(project, 1, WHOLE, "raw.csv"), await deliver(project, 2, CUT, "raw.csv")]).toEqual([
    "published",
    "skipped",
  ]);
  expect([failures(await project.check("raw")), project.releases("raw")]).toEqual([{ complete: 1 }, []]);
  await project.cli("publish t --business-date 2026-10-02 --accept complete --reason whole");
  expect(await deliver(project, 3, `${CUT}1`, "raw.csv")).toBe("published");
});

test("in a glob, each file is compared with those of its own name", async () => {
  const project = new Sandbox().product(undefined, MONEY, { file: "in/*.csv" }).write("in/b.csv", CUT);
  expect(await deliver(project, 1, WHOLE, "in/a.csv")).toBe("published");
  const { message } = checkNamed(await project.write("in/a.csv", CUT).publish(day(2)), "complete");
  expect(message).toMatch(/^in\/a.csv may be cut short/);
});

test.each([
  ["UTF-16", "t.csv", { encoding: "utf-16le" }, (text) => Buffer.from(text, "utf16le")],
  ["CR line ends", "t.csv", {}, (text) => text.replaceAll("\n", "\r")],
  ["a zip archive", "t.zip", {}, (text) => zip({ "t.csv": text })],
  ["a dated name", "t-{business_date}.csv", {}, (text) => text],
])("a cut is found with %s", async (_, file, source, encode) => {
  const project = new Sandbox().product(undefined, MONEY, { file, source });
  const on = (number) => file.replace("{business_date}", day(number).businessDate);
  expect(await deliver(project, 1, await encode(WHOLE), on(1))).toBe("published");
  expect(await deliver(project, 2, await encode(CUT), on(2))).toBe("blocked");
});

test("a JSON array needs no line end, since its bracket shows that it is whole", async () => {
  const project = new Sandbox().product(undefined, { id: "integer" }, { file: "t.json" });
  expect([
    await deliver(project, 1, '[{"id":1}]\n', "t.json"),
    await deliver(project, 2, '[{"id":2}]', "t.json"),
  ]).toEqual(["published", "published"]);
});
