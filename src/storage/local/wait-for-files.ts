// Waits until the producer has finished an input's files. A finished file is never waited for.
import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Context } from "../../adapters/protocol.js";
import { MissingSource } from "../../base/errors.js";
import { ifExists } from "../../base/files.js";
import { DEFAULT_WAIT_SECONDS } from "../../base/time.js";
import type { ReadingSpec } from "../../spec/definitions.js";
import { displayPath, type FileSnapshot, FoundFiles } from "./locate.js";
import { markerOf } from "./ready-marker.js";
import { listWriters } from "./writers.js";

const POLL_MILLISECONDS = 200;
/** A file that was seen growing is finished once it has been unchanged for this long. */
const QUIET_MILLISECONDS = 2000;
/** Without --wait, a marker is waited for only this long after the file was written, like a file that is not there. */
const MARKER_MILLISECONDS = 5000;

const UNITS: Record<string, number> = { m: 60_000, h: 3_600_000 };
const WAIT_LONGER = "Try again later, or wait longer with --wait.";

type Settings = Pick<ReadingSpec, "pick" | "settle" | "ready" | "check_complete">;

/** Why the files cannot be read yet. */
interface Obstacle {
  problem: string;
  remedy: string;
  /** Waiting cannot help, or was not asked for. */
  isFinal?: boolean;
}

class Waiter {
  readonly #began = Date.now();
  /** On the clock of performance.now(), which nobody can set. */
  readonly #deadline: number;
  #version?: string;
  /** When the files were last seen to change. */
  #grewAt?: number;

  constructor(
    private readonly settings: Settings,
    private readonly context: Context,
  ) {
    this.#deadline = performance.now() + (context.wait ?? DEFAULT_WAIT_SECONDS) * 1000;
  }

  #watch(found: FoundFiles): void {
    const { version, chosen } = found;
    const since = this.context.startedAt ?? this.#began;
    // The time since the command started is a first observation that costs nothing. A rename changes only ctime.
    // A time in the future comes from another clock, and shows nothing.
    const isRecent = (time: bigint): boolean => time > since && time < Date.now() + QUIET_MILLISECONDS;
    const hasGrown = this.#version
      ? version !== this.#version
      : chosen.some(([, { mtimeMs, ctimeMs }]) => mtimeMs > since && isRecent(ctimeMs));
    if (hasGrown) this.#grewAt = this.#version ? Date.now() : Math.min(Date.now(), found.latest("ctimeMs"));
    this.#version = version;
  }

  #withoutMarker({ chosen }: FoundFiles, ready: string): Obstacle | undefined {
    const { root, wait } = this.context;
    for (const [path, { mtimeNs, ctimeNs, ctimeMs }] of chosen) {
      const marker = markerOf(root, ready, path);
      const written = ifExists(() => statSync(marker, { bigint: true }))?.mtimeNs;
      // A marker that is older than the file belongs to an earlier delivery. An mtime can lie in the future.
      if (written !== undefined && (written >= mtimeNs || written >= ctimeNs)) continue;
      const state = written === undefined ? "does not exist" : "is older than the file";
      return {
        problem: `${displayPath(root, path)} is not ready: its marker ${displayPath(root, marker)} ${state}`,
        remedy: "Try again later, or wait for the marker with --wait. The producer must write it after the file.",
        isFinal: wait === undefined && Date.now() > Math.min(Number(ctimeMs), this.#began) + MARKER_MILLISECONDS,
      };
    }
    return undefined;
  }

  #unsettled(found: FoundFiles, settle: string): Obstacle | undefined {
    const { chosen, shown } = found;
    // A copy may keep its mtime, so for several files only ctime shows that more may follow.
    const changedAt =
      this.#grewAt ??
      Math.min(found.latest(chosen.length > 1 ? "ctimeMs" : "mtimeMs"), found.latest("ctimeMs"), this.#began);
    const settledAt = changedAt + Number.parseFloat(settle) * (UNITS[settle.slice(-1)] ?? 1000);
    if (settledAt <= Date.now()) return undefined;
    const problem = `${shown} has changed in the last ${settle}, which is the input's settle`;
    return { problem, remedy: WAIT_LONGER, isFinal: settledAt - Date.now() > this.#deadline - performance.now() };
  }

  obstacle(found: FoundFiles, isOpen?: (path: string) => boolean): Obstacle | undefined {
    const { ready, settle } = this.settings;
    this.#watch(found);
    const open = isOpen && found.files.find(({ path }) => isOpen(path));
    if (open) {
      const remedy = `${WAIT_LONGER} If a program always keeps it open, add check_complete: false to the input.`;
      return { problem: `${open.name} is not complete: a process still has it open for writing`, remedy };
    }
    if (ready || settle)
      return (ready && this.#withoutMarker(found, ready)) || (settle ? this.#unsettled(found, settle) : undefined);
    if (!isOpen || Date.now() >= (this.#grewAt ?? 0) + QUIET_MILLISECONDS) return undefined;
    return { problem: `${found.shown} is not complete: it is still growing`, remedy: WAIT_LONGER };
  }

  async pause({ problem, remedy, isFinal }: Obstacle): Promise<void> {
    const left = this.#deadline - performance.now();
    if (isFinal || left <= 0) throw new MissingSource(`${problem}.`, remedy);
    await sleep(Math.min(left, POLL_MILLISECONDS), undefined, { signal: this.context.signal });
  }
}

/** `pattern` is relative to `base`. Throws `MissingSource` if the files are not finished in time. */
export async function waitForFiles(
  base: string,
  pattern: string,
  settings: Settings,
  context: Context,
): Promise<FileSnapshot> {
  const waiter = new Waiter(settings, context);
  for (let reported = ""; ; ) {
    // Writers are listed first, so that one which closes the file afterwards has already written what is found.
    const isOpen = settings.check_complete === false ? undefined : listWriters();
    const found = new FoundFiles(context.root, base, pattern, settings);
    const obstacle = waiter.obstacle(found, isOpen);
    if (!obstacle) return found.snapshot();
    if (obstacle.problem !== reported) context.onWait?.(obstacle.problem);
    reported = obstacle.problem;
    await waiter.pause(obstacle);
  }
}
