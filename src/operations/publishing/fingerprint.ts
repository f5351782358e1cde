import { formatFor } from "../../adapters/file/formats.js";
import { DataRaftError, errorCode } from "../../base/errors.js";
import { sha256 } from "../../base/hash.js";
import { VERSION } from "../../base/version.js";
import type { Project } from "../../project/project.js";
import type { Manifest } from "../../store/records.js";
import type { Releases } from "../../store/releases.js";
import type { Sources } from "../building/sources.js";
import { definitionHash } from "../report.js";
import type { Session } from "../session.js";

/** Of everything that decides the product's rows for one business date. It waits for the inputs' hashes. */
export async function fingerprintOf(
  { graph, settings }: Project,
  sources: Sources,
  id: string,
  signal?: AbortSignal,
): Promise<string> {
  const parts: unknown[] = [VERSION, settings.timezone];
  for (const needed of [...graph.needed([id])].sort()) {
    const files = (await sources.evidence(needed, signal)).map((input) =>
      "files" in input ? input.files.map(({ path, sha256: hash }) => [hash, formatFor(path, { file: path })]) : [],
    );
    parts.push([needed, definitionHash(graph.product(needed)), files]);
  }
  return sha256(JSON.stringify(parts));
}

export interface CacheAnswer {
  manifest?: Manifest;
  warning?: string;
}

/** The date's newest release, if it is intact and publishing again would give the same. */
export async function findCached(
  session: Session,
  project: Project,
  sources: Sources,
  releases: Releases,
): Promise<CacheAnswer> {
  const newest = releases.ofDate(session.businessDate).at(-1);
  if (!newest) return {};
  const checking = releases.verify(newest, session.signal);
  // A missing or changing input is no answer here; the build reports it.
  const hashing = fingerprintOf(project, sources, releases.product, session.signal).catch((error: unknown) => {
    if (error instanceof DataRaftError || errorCode(error)) return undefined;
    throw error;
  });
  const [{ status, message }, fingerprint] = await Promise.all([checking, hashing]);
  if (status !== "verified") return { warning: `The release ${newest.id} of this date is ${status}: ${message}.` };
  const manifest = releases.manifest(newest.id);
  return manifest.fingerprint === fingerprint ? { manifest } : {};
}
