import { remoteAccess } from "../engines/engines.js";
import { checkPorts, type PortCheck } from "../pipeline/deliver/port-checks.js";
import type { WorkOptions } from "../pipeline/shared/progress.js";
import { type ProjectOrSettings, selectStored } from "../pipeline/shared/reference.js";
import { storeOf } from "../pipeline/shared/store.js";
import { checkChain, type Integrity } from "../store/integrity.js";
import { tryRead } from "../store/record-file.js";

export interface Verification {
  releases: ({ product: string; id: string } & Integrity)[];
  /** Each file or table that a port in the current specs has written. */
  ports: ({ product: string } & Omit<PortCheck, "deliveredElsewhere" | "isPlainFile">)[];
}

/** Verifies every release, oldest first, and the contents of each port's target. */
export async function verify(
  site: ProjectOrSettings,
  options: WorkOptions & { select?: readonly string[] } = {},
): Promise<Verification> {
  const store = storeOf(site.settings);
  // Fail early if the cluster is down, so that its tables are not reported as damaged.
  await (await remoteAccess(site.settings, options.signal)).ping();
  const releases: Verification["releases"] = [];
  const ports: Verification["ports"] = [];
  for (const product of await selectStored(site, options.select)) {
    options.onProgress?.({ type: "step", product, doing: "verifying" });
    const stored = await store.releases(product);
    for (const result of await checkChain(stored, options.signal)) releases.push({ product, ...result });
    // Releases that cannot be ranked are reported above.
    const standing = await tryRead(() => stored.notWithdrawn());
    const outputs = site.graph?.find(product)?.ports ?? [];
    const checks = await checkPorts(site.settings, stored, outputs, standing instanceof Error ? [] : standing, options);
    for (const { deliveredElsewhere, isPlainFile, ...check } of checks) {
      // A consumer may take a file away, which is not damage.
      const status = isPlainFile && check.status === "missing" ? "collected" : check.status;
      if (status !== "unwritten") ports.push({ product, ...check, status });
    }
  }
  return { releases, ports };
}
