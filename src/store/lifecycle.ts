import type { LifecycleState } from "../governance/lifecycle.js";
import type { PolicyDecision } from "../governance/policy.js";
import type { ProductStore } from "./product.js";
import { readRecord, writeRecord } from "./record-file.js";

export interface LifecycleStep {
  from: LifecycleState;
  to: LifecycleState;
  at: string;
  by: string;
  definition_sha256: string | null;
  /** The run that accepted the definition, for `validated`. */
  run_id?: string;
  policies: PolicyDecision[];
  /** Why the step was not taken. */
  refusal?: { message: string; remedy: string };
}

interface LifecycleRecord {
  format_version: number;
  steps: LifecycleStep[];
}

/** Oldest first, refused ones included. */
export async function lifecycleSteps(product: ProductStore): Promise<LifecycleStep[]> {
  return (await readRecord<LifecycleRecord>(product.objects, product.key("_lifecycle.json"), ["steps"]))?.steps ?? [];
}

export async function lifecycleState(product: ProductStore): Promise<LifecycleState> {
  return (await lifecycleSteps(product)).findLast(({ refusal }) => !refusal)?.to ?? "draft";
}

/** The caller holds the product's lock. */
export async function addLifecycleStep(product: ProductStore, step: LifecycleStep): Promise<void> {
  await writeRecord(product.objects, product.key("_lifecycle.json"), {
    steps: [...(await lifecycleSteps(product)), step],
  });
}
