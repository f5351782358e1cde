// Random sequences of publish, correct, fail and retry, against a model of a few lines.
import { renameSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { COLUMNS, delivery, port } from "../support/publishing.js";
import { Sandbox } from "../support/sandbox.js";

const DATES = ["2026-10-01", "2026-10-02", "2026-10-03"];

class Model {
  releases = [];
  files = new Map();
  isShareBroken = false;

  highest(among) {
    return among.toSorted((a, b) => a.date.localeCompare(b.date)).at(-1);
  }

  /** Returns whether no port is left outstanding. */
  deliver(release) {
    const ports = [
      [`out/${release.date}.csv`, this.releases.filter(({ date }) => date === release.date)],
      ["share/latest.csv", this.releases],
      ["out/latest.csv", this.releases],
    ];
    for (const [path, rivals] of ports) {
      if (release.delivered.has(path) || this.highest(rivals) !== release) continue;
      if (path.startsWith("share") && this.isShareBroken) return false;
      this.files.set(path, delivery(release.label));
      release.delivered.add(path);
    }
    return true;
  }

  publish(date, label, force) {
    if (label === "bad") return "blocked";
    const newest = this.releases.findLast((release) => release.date === date);
    const isCached = newest?.label === label && !force;
    if (!isCached) this.releases.push({ date, label, delivered: new Set() });
    const release = isCached ? newest : this.releases.at(-1);
    // While the share is away, a cached publication finds its file gone.
    if (this.isShareBroken) release.delivered.delete("share/latest.csv");
    return this.deliver(release) ? (isCached ? "cached" : "published") : "partial";
  }
}

const action = fc.oneof(
  {
    weight: 5,
    arbitrary: fc.record({
      date: fc.constantFrom(...DATES),
      label: fc.constantFrom("a", "b", "bad"),
      force: fc.constantFrom(false, false, false, true),
    }),
  },
  { weight: 2, arbitrary: fc.constant("toggle the share") },
  { weight: 2, arbitrary: fc.constant("retry") },
);

test("releases, ports and answers follow the model", { timeout: 300_000 }, async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(action, { minLength: 8, maxLength: 14 }), async (actions) => {
      const outputs = [
        port("dated", "out/{business_date}.csv"),
        port("shared", "share/latest.csv"),
        port("latest", "out/latest.csv"),
      ];
      const project = new Sandbox().product(undefined, COLUMNS, { outputs }).write("share/.keep", "");
      const model = new Model();
      for (const step of actions) {
        if (step === "toggle the share") {
          if (model.isShareBroken) project.remove("share");
          renameSync(
            ...(model.isShareBroken ? ["away", "share"] : ["share", "away"]).map((name) => project.path(name)),
          );
          model.isShareBroken = !model.isShareBroken;
          if (model.isShareBroken) project.write("share", "in the way");
        } else if (step === "retry") {
          const { runs } = await project.call("retry");
          const isWhole = model.releases.map((release) => model.deliver(release)).every(Boolean);
          expect(runs.every(({ status }) => status !== "partial")).toBe(isWhole);
        } else {
          project.write("t.csv", step.label === "bad" ? "id,v\nx,y\n" : delivery(step.label));
          expect((await project.publish({ businessDate: step.date, force: step.force })).status).toBe(
            model.publish(step.date, step.label, step.force),
          );
        }
        const share = model.isShareBroken ? "away" : "share";
        const found = [
          ["out", "out"],
          [share, "share"],
        ].flatMap(([folder, as]) =>
          project
            .list(folder)
            .filter((name) => name !== ".keep")
            .map((name) => [`${as}/${name}`, project.read(`${folder}/${name}`)]),
        );
        expect(new Map(found)).toEqual(model.files);
      }
      const { releases } = await project.call("history", "t");
      expect(releases.map(({ business_date, current }) => [business_date, current])).toEqual(
        model.releases.map((release) => [release.date, release === model.highest(model.releases)]),
      );
      expect((await project.call("verify")).releases.every(({ status }) => status === "verified")).toBe(true);
    }),
    { seed: 4, numRuns: 12, endOnFailure: true },
  );
});
