import { join } from "node:path";
import type { LifecycleState } from "../governance/lifecycle.js";
import { readRecord, writeRecord } from "./record-file.js";
import type { LifecycleRecord, LifecycleStep } from "./records.js";
import type { Releases } from "./releases.js";

function pathOf({ folder }: Releases): string {
  return join(folder, "_lifecycle.json");
}

/** Oldest first, refused ones included. */
export function lifecycleSteps(releases: Releases): LifecycleStep[] {
  return readRecord<LifecycleRecord>(pathOf(releases), ["steps"])?.steps ?? [];
}

export function lifecycleState(releases: Releases): LifecycleState {
  return lifecycleSteps(releases).findLast(({ refusal }) => !refusal)?.to ?? "draft";
}

/** The caller holds the product's lock. */
export function addLifecycleStep(releases: Releases, step: LifecycleStep): void {
  writeRecord(pathOf(releases), { steps: [...lifecycleSteps(releases), step] });
}
