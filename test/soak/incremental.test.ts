// `npm run test:soak`: kills at random moments while a merge and its consumer are published together.
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { COLUMNS, date, FEED, incremental, rebuild, rowsOf, write } from "../incremental/support.js";
import { table } from "../support/sandbox.js";

const KILLS = Math.ceil(Number(process.env.KILLS ?? 500) / 2);

test(`${KILLS} kills of a group with a merge`, async () => {
  const project = incremental({ incremental: FEED }, COLUMNS)
    .spec("Product", "seen", {
      source: { product: "t" },
      contract: { columns: COLUMNS, allow_empty: true },
      anomalies: "off",
    })
    .spec("Group", "mart", {
      products: ["t", "seen"],
      outputs: [{ id: "p", target: { folder: "mart", format: "csv" } }],
    });
  const standing = new Map();
  const rounds = fc.sample(fc.noBias(fc.tuple(fc.nat(3), fc.integer({ min: 300, max: 1050 }))), {
    seed: 7,
    numRuns: KILLS * 3,
  });
  const tally = { "before the commit": 0, "after the commit": 0, "too late to kill": 0 };
  let duration = 0;
  for (let round = 0; tally["before the commit"] + tally["after the commit"] < KILLS; round++) {
    const [back, moment] = rounds[round];
    // Mostly the latest date, and now and then a correction.
    const day = Math.max(1, 1 + Math.floor((30 * round) / rounds.length) - (back ? 0 : 2));
    const rows = Array.from({ length: 200 }, (_, n) => [
      (n + round * 50) % 900,
      date(1),
      (n * round) % 7,
      "UUD"[(n + round) % 3],
      round,
    ]);
    const before = rebuild(FEED, standing);
    const after = rebuild(FEED, standing.set(day, rows));
    const command = ["publish", "group:mart", "--business-date", date(day)];
    const [started, released] = [performance.now(), project.releases().length];
    const { child, ended } = write(project, day, rows).start(command);
    if (round) await sleep((duration * moment) / 1000).then(() => child.kill("SIGKILL"));
    const { signal } = await ended;
    duration = round ? duration * (signal ? 1.004 : 0.96) : performance.now() - started;
    const isCommitted = (await project.call("history", "t")).releases.length > released;
    tally[signal ? `${isCommitted ? "after" : "before"} the commit` : "too late to kill"]++;
    expect(await rowsOf(project)).toEqual(isCommitted ? after : before);
    // A correction gives the consumer its own date first, and its current date in a further run.
    if (day === Math.max(...standing.keys())) expect(await rowsOf(project, "seen")).toEqual(await rowsOf(project));
    await project.cli(command);
    const delivered = (id) =>
      table(project.read(`mart/${id}.csv`))
        .map((row) => Object.values(row).join())
        .sort();
    expect([await rowsOf(project), await rowsOf(project, "seen"), delivered("t"), delivered("seen")]).toEqual(
      Array(4).fill(after),
    );
  }
  process.stdout.write(`${JSON.stringify(tally)}\n`);
  await project.cli("verify --rebuild");
  expect(tally["after the commit"]).toBeGreaterThan(KILLS / 20);
});
