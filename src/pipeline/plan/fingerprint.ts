import { sha256 } from "../../base/hash.js";
import { VERSION } from "../../base/version.js";
import { inputsOf } from "../../graph/dependencies.js";
import { valuesInPath } from "../../ingest/path-columns.js";
import type { Project } from "../../project/project.js";
import type { Product } from "../../spec/definitions.js";
import { formatOf } from "../../spec/file-format.js";
import type { InputEvidence } from "../../store/records.js";
import type { RunContext } from "../shared/context.js";
import { definitionHash } from "../shared/report.js";
import type { Sources } from "./sources.js";

function contentOf(input: InputEvidence, product: Product): unknown {
  if ("table" in input) return [input.table, input.snapshot];
  if (!("files" in input)) return input.manifest_sha256;
  const spec = inputsOf(product).find(({ name }) => name === input.name);
  return input.files.map(({ path, sha256: hash }) => [hash, formatOf(path), ...valuesInPath(path, spec)]);
}

/**
 * A hash of everything that decides the product's rows for one business date. It waits for the inputs' hashes.
 * If an input table has no snapshots, the result's `checksum` is used. Without a checksum, it returns undefined.
 */
export async function fingerprintOf(
  context: RunContext,
  { graph, settings }: Project,
  sources: Sources,
  id: string,
  checksum?: string,
): Promise<string | undefined> {
  const parts: unknown[] = [VERSION, settings.timezone];
  for (const needed of [...graph.needed([id])].sort()) {
    const inputs = await sources.evidence(context, needed);
    if (inputs.some((input) => "table" in input && !input.snapshot)) {
      if (!checksum) return undefined;
      parts.push(checksum);
    }
    parts.push([
      needed,
      definitionHash(graph.product(needed)),
      inputs.map((input) => contentOf(input, graph.product(needed))),
    ]);
  }
  return sha256(JSON.stringify(parts));
}
