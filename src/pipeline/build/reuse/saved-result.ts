// What is kept of a product's build, and the key that says whether building it again would give the same.
import { mapAsync } from "../../../base/async.js";
import { withEnvironment } from "../../../base/environment.js";
import { sha256 } from "../../../base/hash.js";
import type { Statistics } from "../../../governance/statistics.js";
import { inputsOf, membersInputs, pinnedInputs, sqlOfRule, tablesOf } from "../../../graph/dependencies.js";
import type { Graph } from "../../../graph/graph.js";
import type { FileCounts } from "../../../ingest/file-counts.js";
import type { DataInput, Product } from "../../../spec/definitions.js";
import type { CheckResult, RowFile } from "../../../store/records/evidence.js";
import type { Fingerprints } from "../../plan/fingerprint.js";
import { isDated } from "../../plan/released-specs.js";
import type { Sources } from "../../plan/sources.js";
import type { RunContext } from "../../shared/context.js";
import { definitionHash } from "../../shared/definition-hash.js";
import type { RowFacts, RowsLayout } from "./saved-rows.js";

/** It has no check that compares with other dates, because those run every time. */
export interface SavedResult {
  key: string;
  /** The run that read and checked the rows. */
  run_id: string;
  facts: RowFacts;
  checks: CheckResult[];
  quarantined: number;
  warnings: string[];
  failing_rows: (Omit<RowFile, "path"> & { sha256: string })[];
  /** For each of `dataInputsOf`, those of its files. */
  counts: (readonly FileCounts[])[];
  statistics?: Statistics;
  /** Absent unless the rows were worth saving. */
  file?: RowsLayout & { sha256: string };
}

export interface KeySetting {
  graph: Graph;
  sources: Sources;
  fingerprints: Fingerprints;
  /** Whatever decides the statistics, besides the products' own specs. */
  measuring(): unknown;
}

export function dataInputsOf(product: Product): DataInput[] {
  return inputsOf(product).filter((input) => input.kind === "data");
}

/** Whether files and specs alone decide the product's rows. Otherwise the store, or another product's failure, does. */
export function isReusable({ graph, sources }: KeySetting, id: string): boolean {
  const changeRules = graph.product(id).rules.filter(({ form }) => form === "change");
  // A change rule runs every time, and a reused product has no other tables.
  if (changeRules.flatMap(sqlOfRule).flatMap(tablesOf).length) return false;
  return [...graph.needed([id])].every((other) => {
    const product = graph.product(other);
    const readsStore = product.strategy || pinnedInputs(product).length || sources.stored.isUnbuilt(other);
    return !readsStore && !membersInputs(product).length;
  });
}

/** The fingerprint, which has the hash of every input byte, and what only the evidence of a result depends on. */
export async function keyOf(context: RunContext, setting: KeySetting, id: string): Promise<string> {
  const { graph, sources, fingerprints, measuring } = setting;
  const products = await mapAsync([...graph.needed([id])].sort(), async (other) => {
    const product = graph.product(other);
    const inputs = await mapAsync(dataInputsOf(product), async (input) => [
      (await sources.arrival(context, input)).files.map(({ name }) => name),
      withEnvironment(input.settings.member ?? ""),
    ]);
    return [definitionHash(product), inputs];
  });
  const date = isDated(graph, id) && context.businessDate;
  return sha256(JSON.stringify([await fingerprints.of(context, id), products, date, measuring()]));
}
