import fc from "fast-check";
import { expect, test } from "vitest";
import { Incidents } from "../../src/pipeline/notify/alerts/incidents.js";
import { COLUMNS, port } from "../support/publishing.js";
import { DAY, Sandbox } from "../support/sandbox.js";
import { BAD, day, GOOD, withWebhook } from "./support.js";

const DATED = { file: "in/{business_date}.csv" };
const on = (number) => ({ businessDate: day(number) });

test("an incident gets one message when it begins, and one when it ends", async () => {
  const { project, server, heard } = await withWebhook();
  await project.check();
  expect(server.taken).toEqual([]);
  const { run_id } = await project.call("publish", { select: ["t"], businessDate: DAY });
  await project.publish();
  project.write("t.csv", GOOD);
  await project.publish();
  await project.publish();
  const [began, ended] = server.taken;
  expect(began.text.split("\n")).toEqual([
    `[shop] t is blocked for ${DAY}`,
    "Check type:id failed for 1 of 2 rows.",
    `To see why: dataraft inspect --run ${run_id}`,
    `After the fix: dataraft publish t --business-date ${DAY}`,
  ]);
  expect(ended.text).toBe(`[shop] resolved: t@v000001 is released for ${DAY}`);
  expect(ended.incidents[0].id).toBe(began.incidents[0].id);
  expect(heard()).toEqual(["began blocked t 02", "ended blocked t 02"]);
  await project.write("t.csv", BAD).publish();
  expect(heard()).toEqual(["began blocked t 02"]);
});

test("a missing file that arrives and is blocked is one incident, and `on` chooses what is sent", async () => {
  const results = [];
  for (const settings of [{}, { on: ["missing"] }, { on: ["sla"] }]) {
    const { project, heard } = await withWebhook(new Sandbox().product(undefined, COLUMNS), settings);
    await project.publish();
    await project.write("t.csv", BAD).publish();
    project.remove("t.csv");
    await project.publish();
    await project.write("t.csv", GOOD).publish();
    results.push(heard());
  }
  expect(results).toEqual([
    ["began missing t 02", "began blocked t 02", "ended blocked t 02"],
    ["began missing t 02", "ended missing t 02"],
    [],
  ]);
});

test("the same bad file on the next date is no news, but another bad file is", async () => {
  const { project, heard } = await withWebhook();
  for (const number of [1, 2]) await project.publish(on(number));
  await project.write("t.csv", `${BAD}y,c\n`).publish(on(3));
  await project.write("t.csv", GOOD).publish(on(4));
  expect(heard()).toEqual(["began blocked t 01", "began blocked t 03", "ended blocked t 04, ended blocked t 04"]);
});

test("a later date ends an incident once, though a job keeps trying the bad date", async () => {
  const { project, server, heard } = await withWebhook(new Sandbox().product(undefined, COLUMNS, DATED));
  project.write(`in/${day(1)}.csv`, BAD).write(`in/${day(2)}.csv`, GOOD);
  for (const number of [1, 2, 1, 2]) await project.publish(on(number));
  expect(server.taken[1].text).toContain(`The failure for ${day(1)} was not corrected.`);
  expect(heard()).toEqual(["began blocked t 01", "ended blocked t 02"]);
});

test("a gap in a partitioned product stays open until its own date is published, and a backfill sends one message", async () => {
  const columns = { ...COLUMNS, day: "date" };
  const { project, heard } = await withWebhook(
    new Sandbox().product(undefined, columns, { ...DATED, partition_by: "day" }),
  );
  const deliver = (number) => project.write(`in/${day(number)}.csv`, `id,v,day\n1,a,${day(number)}\n`);
  const backfill = () => project.call("backfill", "t", { from: day(1), to: day(3), keepGoing: true });
  deliver(3);
  await backfill();
  await backfill();
  await deliver(4).publish(on(4));
  expect(heard()).toEqual(["began missing t 01, began missing t 02"]);
  await deliver(2).publish(on(2));
  expect(heard()).toEqual(["ended missing t 02"]);
});

test("the incident belongs to the product that failed, and a cached consumer ends it", async () => {
  const { project, server, heard } = await withWebhook(new Sandbox().product(GOOD, COLUMNS, { id: "raw" }));
  project.spec("Product", "t", { source: { product: "raw" }, contract: { columns: COLUMNS } });
  await project.publish();
  await project.write("raw.csv", BAD).publish();
  expect(server.taken[0].text).toMatch(/Skipped because of it: t\.\n.*\n.*publish t --business/);
  expect((await project.write("raw.csv", GOOD).publish()).status).toBe("cached");
  expect(heard()).toEqual(["began blocked raw 02", "ended blocked raw 02"]);
});

test("retry ends a partial delivery, but not the incident of a blocked correction", async () => {
  const { project, heard } = await withWebhook(
    new Sandbox().product(GOOD, COLUMNS, { outputs: [port("p", "out/t.csv")] }),
  );
  await project.write("out", "a file in the way").publish();
  await project.call("retry");
  await project.write("t.csv", BAD).publish();
  project.remove("out");
  await project.call("retry");
  expect(heard()).toEqual(["began partial t 02", "began blocked t 02", "ended partial t 02"]);
});

test("warnings are sent only on request, and once over several dates", async () => {
  for (const [settings, expected] of [
    [{}, []],
    [{ on: ["warning"] }, ["began warning t 01", "ended warning t 03"]],
  ]) {
    const quality = [{ name: "small", check: "id < 5", action: "warn" }];
    const { project, heard } = await withWebhook(new Sandbox().product(undefined, COLUMNS, { quality }), settings);
    for (const [number, id] of [
      [1, 7],
      [2, 8],
      [3, 1],
    ])
      await project.write("t.csv", `id,v\n${id},a\n`).publish(on(number));
    expect(heard()).toEqual(expected);
  }
});

test("sla begins an incident that the delivery ends, and a supposed time sends nothing", async () => {
  const outputs = [{ id: "p", sla: { available_by: "09:00" } }];
  const { project, heard } = await withWebhook(new Sandbox().product(GOOD, COLUMNS, { outputs }));
  await project.call("sla", { at: `${DAY}T10:00:00Z` });
  await project.call("sla", { from: DAY, to: DAY });
  expect(heard()).toEqual([]);
  for (const _ of [1, 2]) await project.call("sla", on(2));
  await project.publish();
  await project.call("sla", on(2));
  expect(heard()).toEqual(["began sla t 02", "ended sla t 02"]);
  await project.write("t.csv", `${GOOD}2,b\n`).publish(on(3));
  expect(heard()).toEqual([]);
  for (const _ of [1, 2]) await project.call("sla", on(3));
  await project.write("t.csv", `${GOOD}3,b\n`).publish(on(4));
  expect(heard()).toEqual(["began sla t 03"]);
});

test("a stale port stays an incident until a later date is delivered", async () => {
  const outputs = [{ id: "p", sla: { available_by: "09:00", offset_days: 30, freshness: 1 } }];
  const { project, server } = await withWebhook(new Sandbox().product(GOOD, COLUMNS, { outputs }));
  await project.publish({ businessDate: "yesterday" });
  const record = "releases/t/_ports/v000001.json";
  const earlier = new Date(Date.now() - 7_200_000).toISOString();
  project.write(record, project.read(record).replace(/("delivered_at": ")[^"]*/g, `$1${earlier}`));
  for (const _ of [1, 2]) {
    await project.call("sla", { businessDate: "yesterday" });
    await project.publish({ businessDate: "yesterday" });
  }
  await project.publish({ businessDate: "today" });
  expect(server.taken.map(({ text }) => text)).toEqual([
    expect.stringContaining("t.p is stale for"),
    expect.stringContaining("resolved: t.p is delivered for"),
  ]);
});

test("invalid specs are an incident", async () => {
  const { project, server } = await withWebhook(new Sandbox().product(GOOD, COLUMNS));
  project.write("specs/broken.yaml", "kind: Nonsense");
  for (const _ of [1, 2]) await project.cli("publish t", { code: 2 });
  project.remove("specs/broken.yaml");
  await project.publish();
  expect(server.taken.map(({ text }) => text)).toEqual([
    expect.stringMatching(/specs are invalid\n.*\nspecs\/broken.yaml:1: unknown-kind\n.*dataraft validate$/),
    "[shop] resolved: the specs are valid again",
  ]);
});

test("whatever the dates and their order, a job that repeats unchanged falls silent", () => {
  const outcome = fc.record({ isBad: fc.boolean(), cause: fc.constantFrom("a", "b", undefined) });
  const job = fc.uniqueArray(fc.tuple(fc.integer({ min: 1, max: 6 }), outcome), { selector: ([number]) => number });
  const trouble = { kind: "blocked", status: "blocked", commands: [] };
  fc.assert(
    fc.property(fc.array(job, { maxLength: 4 }), (jobs) => {
      const incidents = new Incidents([], ["blocked"]);
      for (const [index, dates] of jobs.entries()) {
        const findings = dates.map(([number, { isBad, cause }]) => ({
          topic: "publication",
          product: "t",
          date: day(number),
          ...(isBad ? { trouble, cause } : { alsoEnds: "earlier" }),
        }));
        for (const round of [1, 2]) incidents.apply(findings, `${index}.${round}`);
        const sent = incidents.changes.length;
        incidents.apply(findings, `${index}.3`);
        expect(incidents.changes.length).toBe(sent);
      }
      // Each incident that began has either ended once, or is still open.
      const ids = (state) => incidents.changes.flatMap((change) => (change.state === state ? change.incident.id : []));
      const open = incidents.list().flatMap(({ id, hasEnded }) => (hasEnded ? [] : id));
      expect([...ids("ended"), ...open].sort()).toEqual(ids("began").sort());
    }),
    { seed: 16, numRuns: 500 },
  );
});
