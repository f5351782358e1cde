// Inputs that read a stored release.
import { DataRaftError, MissingSource } from "../../base/errors.js";
import { ORIGIN, orderedBy, type StoredFlow } from "../../compile/flow.js";
import { overTable, storedColumns } from "../../engines/materialise.js";
import type { Origins } from "../../engines/origins.js";
import { rowsOf } from "../../engines/release-rows.js";
import { accepts } from "../../project/versions.js";
import type { ProductInput } from "../../spec/definitions.js";
import { verifiedManifest } from "../../store/integrity.js";
import { type ReleaseEntry, releaseId, releaseNumber } from "../../store/rank.js";
import type { Releases } from "../../store/releases.js";
import type { RunContext } from "../shared/context.js";
import type { OpenRelease } from "../shared/reference.js";

export function pinnedEntry(
  releases: Releases,
  { release = "latest" }: ProductInput,
  businessDate: string,
): ReleaseEntry | undefined {
  return release === "latest" ? releases.latest(businessDate) : releases.find(releaseId(releaseNumber(release)));
}

export async function resolvePin(
  { store, businessDate, signal }: RunContext,
  input: ProductInput,
): Promise<OpenRelease> {
  const releases = await store.releases(input.product);
  const entry = pinnedEntry(releases, input, businessDate);
  if (!entry) {
    const wanted = input.release === "latest" ? `on or before ${businessDate}` : input.release;
    throw new MissingSource(
      `${input.product} has no release ${wanted}.`,
      `Publish it first; \`dataraft history ${input.product}\` lists what it has.`,
    );
  }
  const manifest = await verifiedManifest(releases, entry, signal);
  const { version } = manifest.definition.contract;
  if (input.version && !(await accepts(input.version, version))) {
    const message = `The input accepts ${input.version}, but the contract of ${input.product}@${entry.id} is at ${version}.`;
    throw new DataRaftError(
      "refused",
      message,
      "Check that this product works with that version and widen the range, or pin an earlier release.",
    );
  }
  return { releases, entry, manifest };
}

export async function readPin(
  context: RunContext,
  origins: Origins,
  { releases, manifest }: OpenRelease,
): Promise<StoredFlow> {
  const { product, release, key, sorted } = manifest;
  const distinct = key.length ? [key] : [];
  const scanned = await rowsOf(context, { releases, manifest });
  // Only a table that keeps its order can give each row an origin.
  if (!scanned.dialect.keepsOrder) return { ...scanned, distinct, rows: manifest.rows };
  const flow = { ...scanned, order: [{ column: ORIGIN }], distinct };
  const table = await context.engine.materialise(`select ${storedColumns(flow)} from (${flow.sql})`);
  const stored = overTable(flow, table, { [ORIGIN]: `rowid + ${origins.add(`${product}@${release}`) + 1n}` });
  return sorted
    ? stored
    : {
        ...orderedBy(
          stored,
          key.map((name) => ({ name })),
          [],
        ),
        rows: stored.rows,
      };
}
