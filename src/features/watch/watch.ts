// Keeps the status of a project up to date. It takes no lock and writes nothing.

import { setTimeout as sleep } from "node:timers/promises";
import { filterAsync, mapAsync } from "../../base/async.js";
import { type Problem, problemOf } from "../../base/errors.js";
import { storeOf } from "../../pipeline/shared/store.js";
import { findRoot } from "../../project/folder.js";
import { type LoadOptions, loadProject, type Project } from "../../project/project.js";
import { evaluateSlas } from "../../queries/sla.js";
import { type ProductAnswers, status } from "../../queries/status.js";
import { type Diagnostic, SpecError } from "../../spec/diagnostic.js";
import type { Store } from "../../store/store.js";
import { specsStamp, stampOf } from "./stamps.js";

export interface Snapshot {
  name: string;
  /** A product's status stays the same object until something about the product changes. */
  products: ProductAnswers[];
  /** Why `products` may be out of date, or incomplete. */
  trouble?: Problem & { diagnostics: Diagnostic[] };
}

const PAUSE_MILLISECONDS = 500;
/** The pause is at least this many times as long as a poll that found no change. */
const IDLE_FACTOR = 20;

function describeError(error: unknown): Snapshot["trouble"] {
  return { ...problemOf(error), diagnostics: error instanceof SpecError ? error.diagnostics : [] };
}

/** Stamps what affects each product's status apart from its files: its definition, its runs and the time. */
async function activityOf(project: Project, store: Store): Promise<Map<string, string>> {
  const open = await mapAsync(await store.runs.openRuns(), ({ runId }) =>
    stampOf(async () => (await store.runs.find(runId))?.selected),
  );
  return new Map(
    await mapAsync(project.graph.ids(), async (id) => {
      const parts = [
        await stampOf(async () => [project.graph.product(id).definition, await store.runs.latest(id)]),
        await stampOf(() => evaluateSlas(project, { select: [id] })),
        open.some((selected) => selected.includes(JSON.stringify(id))),
      ];
      return [id, parts.join()];
    }),
  );
}

export class Watch {
  /** The last project that loaded successfully. */
  project?: Project;
  readonly #root: string;
  readonly #known = new Map<string, { stamp: string; answers?: ProductAnswers }>();
  #specs = { stamp: "", trouble: undefined as Snapshot["trouble"] };
  #activity = { stamp: "", byProduct: new Map<string, string>() };

  constructor(
    directory: string,
    private readonly signal: AbortSignal,
    private readonly loadOptions?: LoadOptions,
  ) {
    this.#root = findRoot(directory);
  }

  async #reload(): Promise<boolean> {
    const stamp = await specsStamp(this.#root, this.loadOptions);
    if (stamp === this.#specs.stamp) return false;
    this.#specs = { stamp, trouble: undefined };
    try {
      this.project = await loadProject(this.#root, this.loadOptions);
      // No SQL is analysed after loading, so the project's engine can be closed.
      this.project.close();
    } catch (error) {
      this.#specs.trouble = describeError(error);
    }
    return true;
  }

  async #stamp(store: Store, id: string): Promise<string> {
    const stored = await stampOf(async () => (await store.releases(id)).stamp());
    return `${this.#activity.byProduct.get(id)}${stored}`;
  }

  /** Refreshes only changed products and those downstream, because `status` hashes the current release. */
  async #refreshStatus(project: Project): Promise<boolean> {
    const store = storeOf(project.settings);
    // The minute is included because an SLA deadline passes without changing any file.
    const stamp = [this.#specs.stamp, await stampOf(() => store.stamp()), Math.floor(Date.now() / 60_000)].join();
    if (stamp !== this.#activity.stamp) this.#activity = { stamp, byProduct: await activityOf(project, store) };
    const changed = await filterAsync(project.graph.ids(), async (id) => {
      const known = this.#known.get(id);
      const now = await this.#stamp(store, id);
      if (now !== known?.stamp) this.#known.set(id, { ...known, stamp: now });
      return now !== known?.stamp;
    });
    if (!changed.length) return false;
    const { products } = await status(project, { select: changed.map((id) => `${id}+`), signal: this.signal });
    for (const answers of products) Object.assign(this.#known.get(answers.id) ?? {}, { answers });
    return true;
  }

  /** Returns undefined if nothing has changed since the last call. */
  async poll(): Promise<Snapshot | undefined> {
    const isReloaded = await this.#reload();
    const { project } = this;
    let { trouble } = this.#specs;
    try {
      if (!(project && (await this.#refreshStatus(project))) && !isReloaded) return undefined;
    } catch (error) {
      trouble ??= describeError(error);
      this.#known.clear();
    }
    const known = project?.graph.ordered(project.graph.ids()).flatMap((id) => this.#known.get(id) ?? []) ?? [];
    return {
      name: project?.settings.name ?? "",
      products: known.flatMap(({ answers }) => answers ?? []),
      trouble,
    };
  }

  /** Calls `show` after each change, until the signal aborts. */
  async follow(show: (snapshot: Snapshot) => void): Promise<void> {
    while (!this.signal.aborted) {
      const started = performance.now();
      const snapshot = await this.poll();
      if (snapshot) show(snapshot);
      const pause = Math.max(PAUSE_MILLISECONDS, snapshot ? 0 : IDLE_FACTOR * (performance.now() - started));
      await sleep(pause, undefined, { signal: this.signal }).catch(() => undefined);
    }
  }
}
