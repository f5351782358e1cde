import { remoteAccess } from "../engines/engines.js";
import { checkPorts, type PortCheck } from "../pipeline/deliver/port-checks.js";
import type { WorkOptions } from "../pipeline/shared/progress.js";
import { type ProjectOrSettings, selectStored } from "../pipeline/shared/reference.js";
import type { Selection } from "../pipeline/shared/selection.js";
import { storeOf } from "../pipeline/shared/store.js";
import { checkChain, type Integrity } from "../store/integrity.js";
import { tryRead } from "../store/record-file.js";
import { withComparedRows } from "./port-rows.js";
import { equalsRebuild } from "./rebuild.js";

export interface Verification {
  /** `rebuilt` is set on a current release that was compared with a rebuild, and equals it. */
  releases: ({ product: string; id: string; rebuilt?: true } & Integrity)[];
  /** Each file or table that a port in the current specs has written. */
  ports: ({ product: string } & Omit<PortCheck, "deliveredElsewhere" | "isPlainFile">)[];
}

const DIFFERS: Integrity = { status: "modified", message: "its table differs from a rebuild from its deliveries" };

/** Verifies every release, oldest first, and the contents of each port's target. */
export async function verify(
  site: ProjectOrSettings,
  options: WorkOptions & Selection & { rebuild?: boolean } = {},
): Promise<Verification> {
  const store = storeOf(site.settings);
  // Fail early if the cluster is down, so that its tables are not reported as damaged.
  await (await remoteAccess(site.settings, options.signal)).ping();
  const releases: Verification["releases"] = [];
  const ports: Verification["ports"] = [];
  for (const product of await selectStored(site, options)) {
    options.onProgress?.({ type: "step", product, doing: "verifying" });
    const stored = await store.releases(product);
    // The chain reports releases that cannot be ranked.
    const standing = await tryRead(() => stored.notWithdrawn());
    const current = standing instanceof Error ? undefined : stored.current();
    for (const result of await checkChain(stored, options.signal)) {
      const isCompared = options.rebuild && result.id === current?.id && result.status === "verified";
      const rebuilt = isCompared ? await equalsRebuild(site.settings, stored, result.id, options) : undefined;
      releases.push({ product, ...result, ...(rebuilt === false ? DIFFERS : rebuilt && { rebuilt }) });
    }
    const outputs = site.graph?.find(product)?.ports ?? [];
    const entries = standing instanceof Error ? [] : standing;
    const checks = await checkPorts(site.settings, stored, outputs, entries, { ...options, thorough: true });
    // A damaged release is no measure for a table.
    const isIntact = releases.every((one) => one.product !== product || ["verified", "pruned"].includes(one.status));
    for (const counted of checks) {
      const port = isIntact ? outputs.find(({ id }) => id === counted.port) : undefined;
      const { deliveredElsewhere, isPlainFile, ...check } = await withComparedRows(
        counted,
        site.settings,
        stored,
        port,
        options,
      );
      // A consumer may take a file away, which is not damage.
      const status = isPlainFile && check.status === "missing" ? "collected" : check.status;
      if (status !== "unwritten") ports.push({ product, ...check, status });
    }
  }
  return { releases, ports };
}
