// The range of contract versions that a consumer accepts. Only a project that states one loads semver.
import { inputsOf } from "../graph/dependencies.js";
import type { Graph } from "../graph/graph.js";
import type { Product } from "../spec/definitions.js";
import type { Diagnostics } from "../spec/diagnostic.js";
import { fullVersion } from "../spec/read-contract.js";

export async function accepts(range: string, version: string | undefined): Promise<boolean> {
  const { default: semver } = await import("semver");
  return semver.satisfies(fullVersion(version), range, { includePrerelease: true });
}

/** The range of a pinned input is checked later, in the run, against its release. */
export async function checkVersionRanges(product: Product, graph: Graph, diagnostics: Diagnostics): Promise<void> {
  for (const input of inputsOf(product)) {
    if (input.kind !== "product" || input.version === undefined) continue;
    const [at, version] = [input.at.get("version"), graph.find(input.product)?.contract.version];
    if (!(await import("semver")).default.validRange(input.version)) {
      const remedy = 'Write one such as ^1 or ">=1.2 <3".';
      diagnostics.report("invalid-value", at, `${input.version} is not a range of versions.`, remedy);
    } else if (version && !input.release && !(await accepts(input.version, version))) {
      const remedy = "Check that this product works with the new contract and widen the range, or pin a release.";
      const message = `${product.id} accepts ${input.version}, but the contract of ${input.product} is at ${version}.`;
      diagnostics.report("version-mismatch", at, message, remedy);
    }
  }
}
