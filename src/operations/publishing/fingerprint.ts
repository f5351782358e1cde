import { sha256 } from "../../base/hash.js";
import { VERSION } from "../../base/version.js";
import type { Project } from "../../project/project.js";
import { formatOf } from "../../spec/file-format.js";
import type { InputEvidence } from "../../store/records.js";
import type { Sources } from "../building/sources.js";
import { definitionHash } from "../report.js";
import type { Session } from "../session.js";

function contentOf(input: InputEvidence): unknown {
  return "files" in input ? input.files.map(({ path, sha256: hash }) => [hash, formatOf(path)]) : input.manifest_sha256;
}

/** Of everything that decides the product's rows for one business date. It waits for the inputs' hashes. */
export async function fingerprintOf(
  session: Session,
  { graph, settings }: Project,
  sources: Sources,
  id: string,
): Promise<string> {
  const parts: unknown[] = [VERSION, settings.timezone];
  for (const needed of [...graph.needed([id])].sort()) {
    parts.push([
      needed,
      definitionHash(graph.product(needed)),
      (await sources.evidence(session, needed)).map(contentOf),
    ]);
  }
  return sha256(JSON.stringify(parts));
}
