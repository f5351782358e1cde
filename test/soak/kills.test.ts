// `npm run test:soak`: 500 kills at random moments, in one store that grows as it goes.
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { delivery, expectRecovery, PUBLISH, threePorts } from "../support/publishing.js";

const KILLS = Number(process.env.KILLS ?? 500);
const ROWS = 20_000;

test(`${KILLS} kills at random moments`, async () => {
  const project = threePorts("0", ROWS);
  const started = performance.now();
  await project.cli(PUBLISH);
  let duration = performance.now() - started;
  const moments = fc.sample(fc.noBias(fc.integer({ min: 300, max: 1050 })), { seed: 6, numRuns: KILLS * 3 });
  const tally = { "before the commit": 0, "after the commit": 0, "too late to kill": 0 };
  for (let round = 1; tally["before the commit"] + tally["after the commit"] < KILLS; round++) {
    const change = { previous: delivery(`${round - 1}`, ROWS), next: delivery(`${round}`, ROWS), releases: round + 1 };
    project.write("t.csv", change.next);
    const { child, ended } = project.start(PUBLISH);
    await sleep((duration * moments[round]) / 1000);
    child.kill("SIGKILL");
    const outcome = (await ended).signal
      ? `${project.releases().length > round ? "after" : "before"} the commit`
      : "too late to kill";
    tally[outcome]++;
    // Follows the machine's speed, so that the kills keep falling all over the publication.
    duration *= outcome === "too late to kill" ? 0.96 : 1.004;
    await expectRecovery(project, change, () => project.publish());
    if (round > 1) project.remove(`out/v${String(round).padStart(6, "0")}.csv`);
  }
  process.stdout.write(`${JSON.stringify(tally)}\n`);
  expect(tally["after the commit"]).toBeGreaterThan(KILLS / 20);
});
