// Runs the hooks of one command through the outbox. A hook is stored before its run is closed and removed when it has
// ended, so a later command runs it if this one is killed. Each has one owner, so no two commands run the same one.
import { someAsync } from "../../base/async.js";
import { problemOf } from "../../base/errors.js";
import type { Settings } from "../../spec/project-settings.js";
import type { Leases } from "../../storage/leases.js";
import { HookOutbox, hookLock, type PendingHook } from "../../store/hook-outbox.js";
import { tryRead } from "../../store/record-file.js";
import type { RunReport } from "../../store/records/run-report.js";
import type { Store } from "../../store/store.js";
import { type HookName, isInsideHook, runHook } from "./hooks.js";
import { shouldNotify } from "./should-notify.js";

/** By the run's status, so that the hook agrees with the exit code. */
function hookOf({ status }: RunReport): HookName {
  return status === "published" || status === "cached" || status === "completed" ? "published" : "failed";
}

export class HookRunner {
  readonly #outbox: HookOutbox;
  /** This command's runs that have a hook to run. */
  readonly #due = new Set<string>();
  #locks?: Leases;
  #owner?: string;

  constructor(
    private readonly settings: Settings,
    private readonly store: Store,
    private readonly warnings: string[],
    private readonly signal?: AbortSignal,
  ) {
    this.#outbox = new HookOutbox(store);
  }

  async close(): Promise<void> {
    await this.#locks?.close();
  }

  /** The lock is taken when it is first needed, and held until the command's last hook has ended. */
  async #lock(): Promise<{ locks: Leases; owner: string }> {
    this.#locks ??= await this.store.openLocks();
    this.#owner ??= await this.#locks.takeFirstFree(hookLock);
    return { locks: this.#locks, owner: this.#owner };
  }

  async #warnOnError(what: string, step: () => Promise<void>): Promise<void> {
    await step().catch((error: unknown) => this.warnings.push(`${what} ${problemOf(error).message}`));
  }

  /** If the hook cannot be stored, this command still runs it. */
  enqueue(report: RunReport): Promise<void> {
    const { settings, store } = this;
    const name = hookOf(report);
    return this.#warnOnError(`The hook \`${name}\` could not be stored in the outbox.`, async () => {
      if (!settings.hooks?.[name] || isInsideHook(settings, name)) return;
      if (
        name === "published" &&
        !(await someAsync(report.products, (product) => shouldNotify(store, report, product)))
      )
        return;
      this.#due.add(report.run_id);
      await this.#outbox.add({ runId: report.run_id, owner: (await this.#lock()).owner });
    });
  }

  /** Undefined if a live process owns the hook. */
  async #claim(hook: PendingHook): Promise<PendingHook | undefined> {
    const { locks, owner } = await this.#lock();
    const other = hook.owner === owner ? undefined : hook.owner;
    if (other && !(await locks.tryTake(other))) return undefined;
    try {
      return await this.#outbox.claim(hook, owner);
    } finally {
      if (other) await locks.release(other);
    }
  }

  async #run(hook: PendingHook, report: RunReport): Promise<void> {
    const { settings, signal, warnings } = this;
    const wasAborted = signal?.aborted;
    const failures = await runHook(settings, hookOf(report), report, signal);
    warnings.push(...failures);
    const wasInterrupted = failures.length && signal?.aborted && !wasAborted;
    if (!wasInterrupted) await this.#outbox.remove(hook);
  }

  /** Runs the hooks that killed or interrupted commands have left. */
  runLeftovers(): Promise<void> {
    return this.#warnOnError("The hook of an earlier run could not be run.", async () => {
      for (const hook of await this.#outbox.waiting()) {
        if (this.#due.has(hook.runId) || this.signal?.aborted) continue;
        const report = await tryRead(() => this.store.runs.read(hook.runId));
        if (!(report instanceof Error) && isInsideHook(this.settings, hookOf(report))) continue;
        const claimed = await this.#claim(hook);
        if (!claimed) continue;
        if (report instanceof Error) {
          this.warnings.push(`The hook of the run ${hook.runId} was not run. ${report.message}`);
          await this.#outbox.remove(claimed);
        } else await this.#run(claimed, report);
      }
    });
  }

  /** Runs the hook of one of this command's runs. A run can still fail after `enqueue`, while its record is stored. */
  runOwn(report: RunReport): Promise<void> {
    return this.#warnOnError("The hook could not be removed from the outbox, and may run again.", async () => {
      if (this.#due.has(report.run_id) || hookOf(report) === "failed")
        await this.#run({ runId: report.run_id, owner: this.#owner }, report);
    });
  }
}
