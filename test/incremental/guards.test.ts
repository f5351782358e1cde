import { describe, expect, test } from "vitest";
import { checkNamed, failures, productIn } from "../support/sandbox.js";
import { date, deliver, incremental, manifestOf, write } from "./support.js";

const COLUMNS = { id: "integer", v: "integer" };
const accepting = (check) => ({ accept: [check], reason: "it is right", actor: "finance" });
const withSla = (sla) => ({ outputs: [{ id: "p", sla: { available_by: "09:00", ...sla } }] });

describe("repeated_delivery", () => {
  test("blocks append until it is accepted, and then neither date fails again", async () => {
    const project = incremental({ incremental: "append", key: undefined });
    await deliver(project, 1, ["1,1"]);
    expect(failures(await deliver(project, 2, ["1,1"]))).toEqual({ repeated_delivery: 1 });
    await deliver(project, 2, ["1,1"], accepting("repeated_delivery"));
    expect(checkNamed(manifestOf(project, 2), "repeated_delivery")).toMatchObject({
      status: "warning",
      accepted: { by: "finance", reason: "it is right" },
    });
    for (const day of [1, 2]) expect((await deliver(project, day, ["1,1"], { force: true })).rows).toBe(2);
  });

  test("sees through a product that only reads the file, and leaves empty deliveries alone", async () => {
    const project = incremental({}).spec("Product", "all", {
      source: { product: "t" },
      incremental: "append",
      contract: { columns: COLUMNS, allow_empty: true },
    });
    for (const day of [1, 2]) expect((await deliver(project, day, [], { id: "all" })).validation).toBe("passed");
    await deliver(project, 3, ["1,1"], { id: "all" });
    expect(failures(await deliver(project, 4, ["1,1"], { id: "all" }))).toEqual({ repeated_delivery: 1 });
  });

  test("blocks appending a release that an earlier date has appended", async () => {
    const source = { product: "t", release: "latest" };
    const project = incremental({}).spec("Product", "all", {
      source,
      incremental: "append",
      contract: { columns: COLUMNS },
    });
    const append = (day) => project.publish({ id: "all", businessDate: date(day) });
    await deliver(project, 1, ["1,1"]);
    await append(1);
    expect(failures(await append(2))).toEqual({ repeated_delivery: 1 });
    await deliver(project, 2, ["2,1"]);
    expect((await append(2)).rows).toBe(2);
  });

  test("warns for other products, and if only the date in the rows differs", async () => {
    const stamped = { incremental: "append", key: undefined, recipe: [{ mutate: { v: "day($business_date)" } }] };
    for (const fields of [{}, { incremental: "merge" }, stamped]) {
      const project = incremental(fields);
      await deliver(project, 1, ["1,1"]);
      expect(failures(await deliver(project, 3, ["1,1"]), "warning")).toEqual({ repeated_delivery: 1 });
    }
  });

  test("passes a monthly file from which each date takes its own rows", async () => {
    const fields = {
      incremental: "append",
      file: "{business_date:%Y%m}.csv",
      recipe: [{ filter: "id = day($business_date)" }],
    };
    const project = incremental(fields).write("202610.csv", "id,v\n1,1\n2,1\n");
    for (const day of [1, 2]) expect((await project.publish({ businessDate: date(day) })).validation).toBe("passed");
  });
});

describe("gap", () => {
  test.each([
    [
      { incremental: { strategy: "append", every: "weekday" } },
      "2026-10-02",
      "2026-10-05",
      "2026-10-08",
      "2026-10-06 and 2026-10-07",
    ],
    [
      { incremental: { strategy: "merge", every: "week" } },
      "2026-10-05",
      "2026-10-16",
      "2026-10-26",
      "for 2026-10-23.",
    ],
    [
      { incremental: { strategy: "merge", every: "month" } },
      "2026-07-01",
      "2026-08-31",
      "2026-10-01",
      "for 2026-09-30.",
    ],
    [
      { incremental: "append", ...withSla({ holidays: ["2026-10-02"] }) },
      "2026-10-01",
      "2026-10-03",
      "2026-10-05",
      "for 2026-10-04.",
    ],
  ])("%j names the skipped dates", async (fields, first, second, third, skipped) => {
    const project = incremental(fields);
    const publish = (businessDate, id) =>
      project.write(`in/${businessDate}.csv`, `id,v\n${id},1\n`).publish({ businessDate });
    await publish(first, 1);
    expect((await publish(second, 2)).status).toBe("published");
    expect(checkNamed(await publish(third, 3), "gap")).toMatchObject({
      status: "failed",
      message: expect.stringContaining(skipped),
    });
  });

  test("an accepted gap can be filled and corrected in any order", async () => {
    const project = incremental({ incremental: { strategy: "append", every: "day" } });
    await deliver(project, 1, ["1,1"]);
    await deliver(project, 5, ["5,1"], accepting("gap"));
    for (const day of [3, 5]) expect((await deliver(project, day, [`${day},2`])).validation).toBe("passed");
  });
});

describe("stale_input", () => {
  const reading = (project, settings) =>
    project.spec("Product", "u", {
      source: { product: "t", release: "latest", ...settings },
      contract: { columns: COLUMNS },
    });
  const consume = (project, businessDate, options) => project.publish({ id: "u", businessDate, ...options });

  test("follows the input's SLA, or its max_age", async () => {
    const project = reading(incremental(withSla({ refresh: "monthly", day: 1 })));
    await deliver(project, 1, ["1,1"]);
    expect((await consume(project, date(31))).status).toBe("published");
    expect(failures(await consume(project, "2026-11-02"))).toEqual({ "stale_input:t": 1 });
    expect((await consume(reading(project, { max_age: "5w" }), "2026-11-02")).status).toBe("published");
    expect(failures(await consume(reading(project, { max_age: "2d" }), date(4)))).toEqual({ "stale_input:t": 1 });
    expect((await consume(project, date(4), accepting("stale_input:t"))).status).toBe("published");
  });

  test("fails if the product failed in this run, and same_date needs the date", async () => {
    const project = reading(incremental({}));
    await deliver(project, 1, ["1,1"]);
    const report = await write(project, 2, ["x,1"]).call("publish", { select: ["t+"], businessDate: date(2) });
    expect(failures(productIn(report, "u"))).toEqual({ "stale_input:t": 1 });
    reading(project, { release: "same_date" });
    expect([(await consume(project, date(2))).status, (await consume(project, date(1))).status]).toEqual([
      "missing",
      "published",
    ]);
  });
});

describe("--accept", () => {
  const quality = [
    { name: "steady", change: { measure: "sum(v)", max: "10%" } },
    { name: "gap", check: "v > 0" },
  ];

  test("holds for these very inputs, also when a consumer builds the product again", async () => {
    const project = incremental({ quality }).spec("Product", "u", {
      source: { product: "t" },
      contract: { columns: COLUMNS },
    });
    await deliver(project, 1, ["1,100"]);
    await deliver(project, 2, ["1,130"], { id: "u", ...accepting("t.steady") });
    expect((await deliver(project, 2, ["1,130"], { id: "u" })).status).toBe("cached");
    expect(failures(await deliver(project, 2, ["1,131"]))).toEqual({ steady: 1 });
    expect((await deliver(project, 2, ["1,130"])).status).toBe("published");
    expect((await project.cli("inspect t")).stdout).toContain("Accepted by finance: it is right");
  });

  test("refuses a contract's check, another rule, and a missing reason", async () => {
    const project = incremental({ quality });
    for (const options of [accepting("unique_key"), accepting("gap"), { accept: ["steady"] }, { reason: "why" }])
      await expect(deliver(project, 1, ["1,1"], options)).rejects.toMatchObject({ kind: "usage" });
  });
});
