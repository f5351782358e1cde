// Random publications, corrections, empty deliveries, rollbacks, prunes and kills, against a plain rebuild.
import fc from "fast-check";
import { expect, test } from "vitest";
import { withFault } from "../support/publishing.js";
import { productIn } from "../support/sandbox.js";
import { COLUMNS, date, FEED, incremental, rebuild, rowsOf, write } from "./support.js";

const change = fc.tuple(fc.nat(4), fc.integer({ min: 1, max: 3 }), fc.nat(5), fc.constantFrom(..."UUD"), fc.nat(1));
const delivery = {
  day: fc.integer({ min: 1, max: 5 }),
  changes: fc.uniqueArray(change, { maxLength: 4, selector: ([id]) => id }),
};
const action = fc.oneof(
  { weight: 9, arbitrary: fc.record(delivery) },
  { weight: 2, arbitrary: fc.record({ ...delivery, killAt: fc.integer({ min: 3, max: 14 }) }) },
  { weight: 2, arbitrary: fc.record({ back: fc.nat(2) }) },
  { weight: 2, arbitrary: fc.record({ prune: fc.constantFrom(undefined, date(4)) }) },
);

const SETTINGS = [
  ["append", { incremental: "append" }],
  ["append, partitioned", { incremental: "append", partition_by: "day" }],
  ["merge", { incremental: { strategy: "merge", delete_when: FEED.delete_when } }],
  ["merge by order", { incremental: FEED }],
  ["merge by order, partitioned", { incremental: FEED, partition_by: "day" }],
  ["history", { incremental: "history" }],
  ["history, partitioned", { incremental: "history", partition_by: "day" }],
  ["restate", { incremental: "restate", partition_by: "day", key: ["day", "id"] }],
];

function rowsFor(setting, { day, changes }) {
  return changes.map(([id, partition, seq, op, v]) => {
    if (setting === "append") return [day * 10 + id, date(partition), seq, op, v];
    // Few values, so that versions last.
    return setting === "history" ? [id, date(1 + (id % 2)), 0, "U", v] : [id, date(partition), seq, op, v];
  });
}

async function publish(project, { day, killAt }) {
  const before = project.releases().length;
  if (killAt) {
    const command = ["publish", "t", "--business-date", date(day), "--force"];
    await project.start(command, withFault("SIGKILL", killAt, "^store\\.")).ended;
  } else {
    const { status, error } = await project.publish({ businessDate: date(day) });
    // A rollback has withdrawn these very rows.
    if (status === "blocked") expect(error?.message).toContain("withdrew");
    else expect([status, error]).toEqual([expect.stringMatching(/published|cached/), undefined]);
  }
  return project.releases().length > before;
}

test.each(SETTINGS)("%s always equals a rebuild", { timeout: 600_000 }, async (name, fields) => {
  const setting = fields.incremental;
  const property = fc.asyncProperty(fc.array(action, { minLength: 12, maxLength: 14 }), async (actions) => {
    const project = incremental(fields, COLUMNS);
    // For each release: its standing deliveries.
    const releases = [];
    let standing = new Map();
    for (const step of [{ day: 2, changes: [[0, 1, 3, "U", 0]] }, ...actions]) {
      if (step.day) {
        write(project, step.day, rowsFor(setting, step));
        if (await publish(project, step)) {
          standing = new Map(standing).set(step.day, rowsFor(setting, step));
          releases.push(standing);
        }
        // Old source files are never needed again.
        project.remove("in");
      } else if ("back" in step) {
        const number = Math.max(1, releases.length - step.back);
        const { status } = productIn(await project.call("rollback", "t", { to: `v${number}` }));
        if (status === "published") standing = releases[number - 1];
      } else await project.call("prune", { before: step.prune, apply: true });
      expect(await rowsOf(project)).toEqual(rebuild(setting, standing));
    }
    for (const day of standing.keys())
      expect(await rowsOf(project, `t@${date(day)}`)).toEqual(rebuild(setting, standing, day));
    const verified = (await project.call("verify", { rebuild: true })).releases;
    expect(verified.filter(({ rebuilt }) => rebuilt)).toHaveLength(1);
    for (const [index, { id, status }] of verified.entries())
      if (status !== "pruned")
        expect([status, await rowsOf(project, `t@${id}`)]).toEqual(["verified", rebuild(setting, releases[index])]);
  });
  await fc.assert(property, { seed: name.length, numRuns: Number(process.env.MODEL_RUNS ?? 2), endOnFailure: true });
});
