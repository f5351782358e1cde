// Inputs that read what is stored, and are not built in the run.
import { DataRaftError, MissingSource } from "../../base/errors.js";
import { followsDate } from "../../graph/dependencies.js";
import { accepts } from "../../project/versions.js";
import type { ProductInput } from "../../spec/definitions.js";
import { releaseId, releaseNumber } from "../../store/rank.js";
import type { Releases } from "../../store/releases.js";
import { type AsOf, findAsOf, type OpenRelease, openAsOf, partOf } from "../shared/as-of.js";
import type { RunContext } from "../shared/context.js";

export type Pin = Pick<ProductInput, "release" | "version" | "readsDelivery">;

export type OpenPin = OpenRelease & { found: AsOf };

export async function findPin(releases: Releases, pin: Pin, businessDate: string): Promise<AsOf | undefined> {
  const { release = "latest", readsDelivery } = pin;
  if (followsDate({ release })) {
    const found = await findAsOf(releases, businessDate);
    return release === "latest" || found?.date === businessDate ? found : undefined;
  }
  const entry = releases.find(releaseId(releaseNumber(release)));
  if (!entry) return undefined;
  return readsDelivery ? partOf(releases, entry, entry.deliveredDate) : { entry, date: entry.businessDate };
}

export async function openPin({ businessDate, signal }: RunContext, releases: Releases, pin: Pin): Promise<OpenPin> {
  const { product } = releases;
  const { release = "latest" } = pin;
  const found = await findPin(releases, pin, businessDate);
  if (!found) {
    const wanted = { latest: `on or before ${businessDate}`, same_date: `for ${businessDate}` }[release] ?? release;
    const remedy = `Publish it first; \`dataraft history ${product}\` lists what it has.`;
    throw new MissingSource(`${product} has no release ${wanted}.`, remedy);
  }
  const open = await openAsOf(releases, found, signal, pin.readsDelivery);
  const { version } = open.manifest.definition.contract;
  if (pin.version && !(await accepts(pin.version, version))) {
    const message = `The input accepts ${pin.version}, but the contract of ${product}@${found.entry.id} is at ${version}.`;
    throw new DataRaftError(
      "refused",
      message,
      "Check that this product works with that version and widen the range, or pin an earlier release.",
    );
  }
  return { ...open, found };
}
