// Finds the release to which each product goes back. The members of a group go back together.
import { flatMapAsync, mapAsync } from "../base/async.js";
import { assertPresent, DataRaftError } from "../base/errors.js";
import { select } from "../graph/selectors.js";
import { compareRank, type ReleaseEntry } from "../store/rank.js";
import { tryRead } from "../store/record-file.js";
import type { GroupCommit } from "../store/records/manifest.js";
import type { Releases } from "../store/releases.js";
import { findRelease, type ProjectOrSettings, resolveProduct } from "./shared/reference.js";

export type RollbackTargets = Map<string, ReleaseEntry>;

async function groupOf(releases: Releases, { id }: ReleaseEntry): Promise<GroupCommit | undefined> {
  const manifest = await tryRead(() => releases.manifest(id));
  return manifest instanceof Error ? undefined : manifest.group;
}

async function targetsWith(
  site: ProjectOrSettings,
  releases: Releases,
  target: ReleaseEntry,
): Promise<RollbackTargets> {
  const { product } = releases;
  const together = (await groupOf(releases, target))?.releases ?? {};
  const members = site.graph?.find(product) ? site.graph.members(product) : Object.keys(together);
  const targets: RollbackTargets = new Map([[product, target]]);
  for (const member of members.filter((id) => id !== product)) {
    const theirs = (await resolveProduct(site, member)).releases;
    const named = theirs.find(together[member] ?? "");
    // The target is older than this membership, so the member goes back to before its first release with the product.
    const above = named ? [] : releases.notWithdrawn().filter((entry) => compareRank(entry, target) > 0);
    const [joined] = await flatMapAsync(
      above,
      async (entry) => (await groupOf(releases, entry))?.releases[member] ?? [],
    );
    const found = joined ? theirs.latest(target.businessDate, joined) : named;
    if (joined && !found) {
      const message = `${member} has no release from before it was published together with ${product}.`;
      throw new DataRaftError("refused", message, `Choose a later release, or take ${member} out of the group.`);
    }
    if (found) targets.set(member, found);
  }
  return targets;
}

/** `subject` is a product or `group:ID`. */
export async function rollbackTargets(site: ProjectOrSettings, subject: string, to: string): Promise<RollbackTargets> {
  const ids = site.graph && subject.startsWith("group:") ? select(site.graph, [subject]) : [subject];
  const found = await mapAsync(ids, async (id) => {
    const { releases } = await resolveProduct(site, id);
    return { releases, entry: await tryRead(() => findRelease(releases, to.replace(`${id}@`, ""))) };
  });
  const [first, ...others] = found.flatMap(({ releases, entry }) =>
    entry instanceof Error ? [] : { releases, entry },
  );
  if (!first) throw assertPresent(found[0]).entry;
  const targets = await targetsWith(site, first.releases, first.entry);
  const other = others.find(({ releases, entry }) => (targets.get(releases.product) ?? entry).id !== entry.id);
  if (!other) return targets;
  const message = `${first.releases.product}@${to} and ${other.releases.product}@${to} were not released together.`;
  const remedy = `Name one member, as in \`dataraft rollback ${first.releases.product} --to ${to}\`. The others follow it.`;
  throw new DataRaftError("usage", message, remedy);
}
