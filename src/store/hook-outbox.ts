// The runs whose hook has not finished: an empty file for each, named `<run>` or `<run>.<owner>`.
import { addMarker, markersIn } from "./markers.js";
import type { Store } from "./store.js";

export interface PendingHook {
  runId: string;
  /** The lock held by the process that will run it. If that lock is free, the process has ended. */
  owner?: string;
}

export function hookLock(slot: number): string {
  return `hook-${slot}`;
}

function fieldsOf({ runId, owner }: PendingHook): string[] {
  return owner ? [runId, owner] : [runId];
}

export class HookOutbox {
  constructor(private readonly store: Store) {}

  async #all(): Promise<PendingHook[]> {
    return (await markersIn(this.store.objects, "_alerts")).reverse().map(([runId = "", owner]) => ({ runId, owner }));
  }

  #key(hook: PendingHook): string {
    return `_alerts/${fieldsOf(hook).join(".")}`;
  }

  /** The run must still be open. It gets one entry at most. */
  async add(hook: PendingHook): Promise<void> {
    if (!(await this.#all()).some(({ runId }) => runId === hook.runId))
      await addMarker(this.store.objects, "_alerts", fieldsOf(hook));
  }

  /** Oldest first. A run that is still open is left out, because its status is not final. */
  async waiting(): Promise<PendingHook[]> {
    const [hooks, open] = [await this.#all(), await this.store.runs.openRuns()];
    return hooks.filter(({ runId }) => !open.some((run) => run.runId === runId));
  }

  /** Gives the hook a new owner. Undefined if another process has claimed or finished it first. */
  async claim(hook: PendingHook, owner: string): Promise<PendingHook | undefined> {
    const claimed = { ...hook, owner };
    return (await this.store.objects.move(this.#key(hook), this.#key(claimed))) ? claimed : undefined;
  }

  async remove(hook: PendingHook): Promise<void> {
    await this.store.objects.delete(this.#key(hook), true);
  }
}
