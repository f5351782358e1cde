// Random sequences of partitioned deliveries, rollbacks, prunes and frozen reports, against a model of a few lines.
import fc from "fast-check";
import { expect, test } from "vitest";
import { port } from "../support/publishing.js";
import { productIn, Sandbox } from "../support/sandbox.js";

const DATES = ["2026-10-01", "2026-10-02", "2026-10-03"];

class Model {
  releases = [];
  reports = new Map();

  get standing() {
    return this.releases.filter(({ withdrawn }) => !withdrawn);
  }

  // A partitioned release always becomes current.
  get current() {
    return this.standing.at(-1);
  }

  publish(delivered, value) {
    const isSame = (release) => release.delivered === delivered && release.rows[delivered] === value;
    const last = this.standing.findLast((release) => release.delivered === delivered);
    if (last && isSame(last)) return "cached";
    if (this.releases.some((release) => release.withdrawn && isSame(release))) return "blocked";
    const date = [delivered, this.current?.date ?? ""].sort().at(-1);
    this.releases.push({ delivered, date, rows: { ...this.current?.rows, [delivered]: value } });
    return "published";
  }

  rollback(target) {
    if (target.withdrawn) return "blocked";
    if (target.pruned) return "error";
    for (const release of this.releases.slice(this.releases.indexOf(target) + 1)) release.withdrawn = true;
    return "published";
  }

  prune(before = "") {
    for (const [index, release] of this.releases.entries()) {
      const isReplaced = this.releases
        .slice(index + 1)
        .some((later) => !later.withdrawn && later.date === release.date);
      const isNeeded = release === this.current || [...this.reports.values()].includes(release);
      if ((isReplaced || release.date < before) && !isNeeded) release.pruned = true;
    }
  }
}

const action = fc.oneof(
  { weight: 6, arbitrary: fc.record({ date: fc.constantFrom(...DATES), value: fc.integer({ min: 1, max: 3 }) }) },
  { weight: 2, arbitrary: fc.record({ back: fc.nat(3) }) },
  { weight: 2, arbitrary: fc.record({ prune: fc.constantFrom(undefined, DATES[2]) }) },
  { weight: 1, arbitrary: fc.constant({ freeze: true }) },
);

const textOf = ({ rows }) =>
  `d,v\n${Object.entries(rows)
    .sort()
    .map((row) => `${row}\n`)
    .join("")}`;

test("partitions, rollback, prune and reports follow the model", { timeout: 300_000 }, async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(action, { minLength: 12, maxLength: 18 }), async (actions) => {
      const project = new Sandbox().product(
        undefined,
        { d: "date", v: "integer" },
        { file: "in/{business_date}.csv", key: "d", partition_by: "d", outputs: [port("p", "out.csv")] },
      );
      project.spec("Metric", "m", { product: "t", value: "sum(v)", approved: true });
      const model = new Model();
      for (const [index, step] of [{ date: DATES[1], value: 1 }, ...actions].entries()) {
        if (step.date) {
          project.write(`in/${step.date}.csv`, `d,v\n${step.date},${step.value}\n`);
          expect((await project.publish({ businessDate: step.date })).status).toBe(
            model.publish(step.date, step.value),
          );
        } else if ("back" in step) {
          const number = Math.max(1, model.releases.length - step.back);
          expect(productIn(await project.call("rollback", "t", { to: `v${number}` })).status).toBe(
            model.rollback(model.releases[number - 1]),
          );
        } else if (step.freeze) {
          await project.call("freezeReport", `r${index}`, { metrics: ["m"] });
          model.reports.set(`r${index}`, model.current);
        } else {
          await project.call("prune", { before: step.prune, apply: true });
          model.prune(step.prune);
        }
        expect(project.read("out.csv")).toBe(textOf(model.current));
      }
      const { releases } = await project.call("history", "t");
      expect(releases.map(({ business_date, current, withdrawn }) => [business_date, current, withdrawn])).toEqual(
        model.releases.map((release) => [release.date, release === model.current, Boolean(release.withdrawn)]),
      );
      expect((await project.call("verify")).releases.map(({ status }) => status)).toEqual(
        model.releases.map(({ pruned }) => (pruned ? "pruned" : "verified")),
      );
      for (const [name, { rows }] of model.reports) {
        expect((await project.call("showReport", name)).metrics[0].values).toEqual([
          { value: String(Object.values(rows).reduce((a, b) => a + b)) },
        ]);
        expect((await project.call("verifyReport", name)).verified).toBe(true);
      }
    }),
    { seed: 8, numRuns: 10, endOnFailure: true },
  );
});
