import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { addDays, dateAt } from "../../src/base/time.js";
import { evaluateSla, isDue, latestDueDate } from "../../src/governance/sla.js";
import { COLUMNS, delivery, port } from "../support/publishing.js";
import { DAY, Sandbox } from "../support/sandbox.js";

describe("policies", () => {
  const governed = (policy, fields = {}) =>
    new Sandbox().spec("Policy", "p", policy).product(delivery("x"), COLUMNS, { policies: ["p"], ...fields });

  test("a refusal reads nothing, releases nothing and is evidence too", async () => {
    const project = governed(
      { version: "2.1.0", require: ["owner", "grain", "governance.retention"] },
      { contract: { owner: " ", grain: "One row" } },
    );
    project.remove("t.csv");
    const { run_id } = await project.json("publish t", { code: 1 });
    expect((await project.json(["inspect", "--run", run_id])).products).toMatchObject([
      {
        status: "blocked",
        release: null,
        policies: [
          {
            id: "p",
            version: "2.1.0",
            decision: "block",
            missing: ["owner", "governance.retention"],
            evaluated_at: expect.stringMatching(/Z$/),
          },
        ],
      },
    ]);
  });

  test("run shows what publishing would meet, and a warning lets it through", async () => {
    expect((await governed({ require: "owner" }).cli("run")).stdout).toContain(
      "policy would block publishing: t breaks the policy p: it has no owner.",
    );
    expect(await governed({ require: "owner", action: "warn" }).publish()).toMatchObject({
      status: "published",
      policies: [{ decision: "warn" }],
    });
  });

  test("a validate policy stops validate, run, and whatever depends on the product", async () => {
    const project = governed({ require: "description", when: "validate" });
    project.spec("Product", "next", { source: { product: "t" }, contract: { columns: COLUMNS } });
    expect((await project.cli("validate", { code: 1 })).stdout).toContain("it has no description");
    expect(await project.publish({ id: "next" })).toMatchObject({ status: "skipped", blocked_by: ["t"] });
    expect((await project.check()).status).toBe("blocked");
  });

  test("an activate policy does not gate publication", async () => {
    expect(await governed({ require: "owner", when: "activate" }).publish()).toMatchObject({
      status: "published",
      policies: [],
    });
  });

  test.each([
    [
      "governance.retention",
      { contract: { governance: { retention: 0 } } },
      { contract: { governance: { retention: "" } } },
    ],
    ["contract.key", { key: "id" }, {}],
    [
      "outputs.sla",
      { outputs: [{ id: "a", sla: { available_by: "09:00" } }] },
      { outputs: [{ id: "a", sla: { available_by: "09:00" } }, { id: "b" }] },
    ],
    ["quality", { contract: { quality: [{ check: "id >= 0" }] } }, { quality: [] }],
    ["owner", { contract: { owner: "Finance" } }, {}],
  ])("the path %s", async (path, has, lacks) => {
    const decision = async (fields) => (await governed({ require: path }, fields).publish()).policies[0].decision;
    expect([await decision(has), await decision(lacks)]).toEqual(["pass", "block"]);
  });

  test("a schema judges the definition", async () => {
    const schema = {
      required: ["governance"],
      properties: { governance: { properties: { days: { type: "integer", maximum: 90 } } } },
    };
    const policy = async (days) =>
      (await governed({ schema }, { contract: { governance: { days } } }).publish()).policies[0];
    expect([await policy(90), await policy(91)]).toMatchObject([
      { decision: "pass" },
      { decision: "block", message: expect.stringContaining("governance.days must be <= 90") },
    ]);
  });

  test("a project's policy binds only what has its classification", async () => {
    const project = new Sandbox().write(
      "dataraft.yaml",
      "policies: [{ id: kept, require: governance.retention, classification: pii }]",
    );
    project
      .product(delivery("x"), COLUMNS)
      .product(delivery("x"), { ...COLUMNS, v: { type: "string", classification: "PII" } }, { id: "u" });
    expect([(await project.publish()).status, (await project.publish({ id: "u" })).status]).toEqual([
      "published",
      "blocked",
    ]);
  });
});

describe("an SLA", () => {
  const terms = (more) => ({ available_by: "09:00", timezone: "UTC", ...more });
  const deadline = (date, more) => evaluateSla(terms(more), date, undefined, new Date(0)).deadline;
  const statusAt = (now, delivered, more, isLatest = true) =>
    evaluateSla(terms(more), DAY, delivered && { at: new Date(delivered), isLatest }, new Date(now)).status;

  test.each([
    ["2026-03-29", { timezone: "Europe/Berlin", available_by: "02:30" }, "2026-03-29T01:30:00Z"],
    ["2026-10-25", { timezone: "Europe/Berlin", available_by: "02:30" }, "2026-10-25T00:30:00Z"],
    ["2026-04-05", { timezone: "Australia/Sydney", available_by: "2:30" }, "2026-04-04T15:30:00Z"],
    ["2026-12-24", { offset_days: 2, weekdays_only: true, holidays: ["2026-12-25"] }, "2026-12-29T09:00:00Z"],
    ["2026-12-25", { holidays: ["2026-12-25"] }, null],
    ["2026-10-03", { weekdays_only: true }, null],
    ["2026-10-05", { refresh: "weekly", weekday: "monday" }, "2026-10-05T09:00:00Z"],
    ["2028-02-28", { refresh: "monthly", day: "last" }, null],
    ["2028-02-29", { refresh: "monthly", day: "last", offset_days: 3 }, "2028-03-03T09:00:00Z"],
    ["2026-04-30", { refresh: "monthly", day: "31" }, "2026-04-30T09:00:00Z"],
    ["2026-04-30", { refresh: "monthly", day: "1" }, null],
  ])("for %s with %j is due by %s", (date, more, expected) => {
    expect(deadline(date, more)).toBe(expected);
  });

  test("turns at the deadline, and at the end of its freshness", () => {
    const [early, due, after] = ["08:59:59.999", "09:00:00", "09:00:00.001"].map((time) => `${DAY}T${time}Z`);
    expect([
      statusAt(early),
      statusAt(due),
      statusAt(after, due),
      statusAt(after, after),
      statusAt(early, due),
    ]).toEqual(["pending", "missing", "met", "late", "pending"]);
    const fresh = { freshness: 24 };
    expect(["2026-10-03T09:00:00Z", "2026-10-03T09:00:01Z"].map((now) => statusAt(now, due, fresh))).toEqual([
      "met",
      "stale",
    ]);
    expect(statusAt("2026-12-01", due, fresh, false)).toBe("met");
    expect(
      ["2026-10-05T09:00:00Z", "2026-10-05T09:00:01Z"].map((now) =>
        statusAt(now, due, { ...fresh, weekdays_only: true }),
      ),
    ).toEqual(["met", "stale"]);
  });

  test("`due` is the last due date whose deadline is not after today", () => {
    const schedule = fc.constantFrom({}, { refresh: "weekly", weekday: "friday" }, { refresh: "monthly", day: "last" });
    const more = fc.record({
      offset_days: fc.nat(5),
      weekdays_only: fc.boolean(),
      timezone: fc.constantFrom("UTC", "Pacific/Auckland", "America/Los_Angeles"),
    });
    fc.assert(
      fc.property(
        schedule,
        more,
        fc.date({ min: new Date("2026-01-01"), max: new Date("2028-01-01"), noInvalidDate: true }),
        (a, b, now) => {
          const sla = terms({ ...a, ...b });
          const hasCome = (date) => dateAt(new Date(deadline(date, sla)), sla.timezone) <= dateAt(now, sla.timezone);
          const due = latestDueDate(sla, now);
          const later = Array.from({ length: 100 }, (_, days) => addDays(due, days + 1)).filter((date) =>
            isDue(sla, date),
          );
          expect([isDue(sla, due), hasCome(due), later.slice(0, 3).some(hasCome)]).toEqual([true, true, false]);
        },
      ),
      { seed: 5, numRuns: 100 },
    );
  });

  test("keeps the first delivery through a correction, and notices one that never came", async () => {
    const outputs = [{ ...port("p", "out/{business_date}.csv"), sla: terms({ offset_days: 1, weekdays_only: true }) }];
    const project = new Sandbox().product(delivery("a"), COLUMNS, { outputs });
    const first = (await project.publish()).ports[0].sla;
    expect((await project.write("t.csv", delivery("b")).publish()).ports[0].sla).toEqual(first);
    const { stdout } = await project.cli("sla --from 2026-09-30 --to 2026-10-05", { code: 1 });
    expect(stdout).toMatchInlineSnapshot(`
      "t.p
                Mon  Tue   Wed   Thu   Fri   Sat   Sun
      2026-09             30 ✗
      2026-10                    1 ✗   2 L   3 ·   4 ·
                5 ✗
      L 1 late   ✗ 3 missing   · 2 not due

      Run dataraft status t to see why a delivery is missing, and how to fix it.
      "
    `);
    const due = (await project.call("sla")).slas[0].business_date;
    expect((await project.call("status")).products[0].sla).toMatch(/missing|pending/);
    expect((await project.call("publish", { businessDate: "due" })).business_date).toBe(due);
  });

  test("a dated source and a port with an SLA need an explicit date", async () => {
    const project = new Sandbox()
      .write("in/20261002.csv", delivery("x"))
      .product(undefined, COLUMNS, { file: "in/{business_date:%Y%m%d}.csv" });
    expect((await project.cli("run", { code: 2 })).stderr).toContain("--business-date");
    await project.cli(`run --business-date ${DAY}`);
    await project.cli("run --business-date yesterday", { code: 3 });
    await project.cli("run --business-date due", { code: 2 });
  });
});
