import { afterEach, expect, test, vi } from "vitest";
import { IN_BUCKET } from "../support/bucket-store.js";
import { COLUMNS, delivery, port } from "../support/publishing.js";
import { Sandbox } from "../support/sandbox.js";

afterEach(() => vi.useRealTimers());

const answers = async (project, id = "t") => (await project.call("status", { select: [id] })).products[0];

// A bucket refuses requests from a wrong clock.
test.skipIf(IN_BUCKET)(
  "a missed date counts before today's deadline, until it or a later date is delivered",
  async () => {
    const setClock = (time) => vi.useFakeTimers({ toFake: ["Date"], now: new Date(time) });
    const outputs = [{ id: "p", sla: { available_by: "09:00" } }];
    const project = () => new Sandbox().product(delivery("first"), COLUMNS, { outputs });
    const [late, overtaken] = [project(), project()];
    setClock("2026-09-01T08:00Z");
    for (const one of [late, overtaken]) await one.publish({ businessDate: "2026-09-01" });
    setClock("2026-09-02T08:00Z");
    expect((await answers(late)).sla).toBe("pending");
    setClock("2026-10-03T08:00Z");
    expect(await answers(late)).toMatchObject({
      sla: "missing",
      notes: [{ command: expect.stringContaining("2026-10-02") }],
    });
    await late.publish({ businessDate: "2026-10-02" });
    await overtaken.publish({ businessDate: "2026-10-03" });
    expect([(await answers(late)).sla, (await answers(overtaken)).sla]).toEqual(["pending", "met"]);
    await overtaken.call("rollback", "t", { to: "v1" });
    expect((await answers(overtaken)).sla).toBe("missing");
    await overtaken.write("t.csv", delivery("second")).publish({ businessDate: "2162-10-02", allowFuture: true });
    expect((await answers(overtaken)).sla).toBe("missing");
  },
);

test("a date that a rollback withdrew is missing for sla too, and the date before it can become stale", async () => {
  const outputs = [{ id: "p", sla: { available_by: "09:00", freshness: 1 } }];
  const project = new Sandbox().product(delivery("first"), COLUMNS, { outputs });
  const [from, to] = ["2162-10-01", "2162-10-02"];
  const statuses = async () =>
    (await project.call("sla", { from, to, at: "2162-10-03T00:00Z" })).slas.map(({ status }) => status);
  for (const businessDate of [from, to]) await project.publish({ businessDate, allowFuture: true });
  expect(await statuses()).toEqual(["met", "stale"]);
  await project.call("rollback", "t", { to: "v1" });
  expect(await statuses()).toEqual(["stale", "missing"]);
  await project.write("t.csv", delivery("second")).publish({ businessDate: to, allowFuture: true });
  expect(await statuses()).toEqual(["met", "stale"]);
});

test("a failed publication stands until that date, or a later one, is published", async () => {
  const project = new Sandbox().product(delivery("first"), COLUMNS, {
    outputs: [port("p", "out/{business_date}.csv")],
  });
  await project.write("out", "in the way").publish({ businessDate: "2026-10-02" });
  await project.check();
  expect((await answers(project)).execution).toBe("partial");
  await project.write("t.csv", "id,v\nx,y\n").publish({ businessDate: "2026-10-03" });
  project.write("t.csv", delivery("second")).remove("out");
  for (const step of [
    () => project.check(),
    () => project.call("retry"),
    () => project.publish({ businessDate: "2026-10-02" }),
  ]) {
    await step();
    const { execution, notes } = await answers(project);
    expect([execution, notes[0].problem]).toEqual([
      "blocked",
      "Its last publication, for 2026-10-03, ended as blocked.",
    ]);
  }
  await project.publish({ businessDate: "2026-10-04" });
  await project.check();
  expect(await answers(project)).toMatchObject({ execution: "completed", notes: [] });
});

test("a publication that an upstream product stopped stands too", async () => {
  const project = new Sandbox()
    .product("id,v\nx,y\n", COLUMNS)
    .spec("Product", "u", { source: { product: "t" }, contract: { columns: COLUMNS } });
  await project.publish({ id: "u" });
  await project.write("t.csv", delivery("first")).check("u");
  expect([(await answers(project)).execution, (await answers(project, "u")).execution]).toEqual([
    "completed",
    "skipped",
  ]);
});
