// Decides which products a plan builds, for which dates, and which it reads from their releases.
import { isDeepStrictEqual } from "node:util";
import { filterAsync } from "../../base/async.js";
import { compareWithReleases, isDated, type Released } from "../../pipeline/plan/released-specs.js";
import type { Project } from "../../project/project.js";
import type { Impact } from "../../queries/impact.js";
import { lifecycleState } from "../../store/lifecycle.js";
import type { InputEvidence } from "../../store/records/evidence.js";
import type { Manifest } from "../../store/records/manifest.js";
import type { Store } from "../../store/store.js";

/** What the release recorded of the data that a product read: the files' hashes, and the tables' snapshots. */
export function dataIn(inputs: readonly InputEvidence[]): unknown[] {
  return inputs.flatMap((input) =>
    "product" in input ? [] : "files" in input ? input.files.map(({ sha256 }) => sha256) : input.snapshot,
  );
}

/** By product: the inputs of each that was built for the release. */
export function inputsIn({ product, inputs, upstream }: Manifest): Map<string, InputEvidence[]> {
  return new Map([...upstream, { id: product, inputs }].map((part) => [part.id, part.inputs]));
}

export class Scope {
  private constructor(
    private readonly project: Project,
    private readonly store: Store,
    /** The current releases. */
    readonly released: ReadonlyMap<string, Released>,
    /** The changed products, in build order. */
    readonly ids: readonly string[],
  ) {}

  static async of(project: Project, store: Store, impact: Impact, selected: readonly string[]): Promise<Scope> {
    const { graph, settings } = project;
    const released = await compareWithReleases(store, graph.ids(), { graph, timezone: settings.timezone });
    const edited = new Set([...impact.new_products, ...impact.changes.map(({ product }) => product)]);
    const ids = await filterAsync(
      selected.filter((id) => edited.has(id) || released.get(id)?.isChanged),
      async (id) => (await lifecycleState(store.product(id))) !== "retired",
    );
    return new Scope(project, store, released, ids);
  }

  /** The date of its current release, or else the latest among its consumers, or else among what it reads. */
  dateOf(id: string): string | undefined {
    const { graph } = this.project;
    const latest = (ids: Iterable<string>): string | undefined =>
      [...ids]
        .flatMap((other) => this.released.get(other)?.date ?? [])
        .sort()
        .at(-1);
    return latest([id]) ?? latest(graph.downstream([id])) ?? latest(graph.upstream([id]));
  }

  /**
   * The unchanged products whose releases can stand in for a build. A consumer's release may have been built from newer
   * files than its parent's own release, and reading that one would show differences that the change did not make.
   */
  async unbuiltFor(targets: readonly string[], date: string): Promise<string[]> {
    const { graph, settings } = this.project;
    const stored = await compareWithReleases(this.store, targets, { graph, timezone: settings.timezone, date });
    const used = targets.flatMap((id) => {
      const found = stored.get(id);
      return found?.date === date ? inputsIn(found.manifest) : [];
    });
    const canStandIn = (id: string, { manifest, date: own }: Released): boolean => {
      // A table of all dates may lack this one, if its consumers' releases for the date were built without it.
      if (graph.product(id).strategy) return own === date || used.length > 0;
      if (own !== date && isDated(graph, id)) return false;
      return [...inputsIn(manifest)].every(([part, read]) =>
        used.every((inputs) => isDeepStrictEqual(dataIn(read), dataIn(inputs.get(part) ?? read))),
      );
    };
    return [...stored].flatMap(([id, found]) =>
      !found.isChanged && !targets.includes(id) && canStandIn(id, found) ? id : [],
    );
  }
}
