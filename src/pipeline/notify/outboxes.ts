// Matches each catalog with its outbox.

import type { CatalogEvent } from "../../adapters/catalog.js";
import { filterAsync } from "../../base/async.js";
import { sha256 } from "../../base/hash.js";
import { Endpoint } from "../../spec/endpoint.js";
import type { Settings } from "../../spec/project-settings.js";
import { ALERT_PREFIX } from "../../store/alert-outbox.js";
import { Outbox } from "../../store/outbox.js";
import type { Store } from "../../store/store.js";

export interface Recipient {
  /** The catalog's name in messages. */
  label: string;
  endpoint: Endpoint<"catalog">;
  outbox: Outbox<CatalogEvent>;
}

function kindOf({ key }: { key: string }): string {
  return key.slice(0, key.lastIndexOf("-"));
}

/**
 * If exactly one outbox of a kind is no longer listed and one is new, its address was corrected: the new one takes
 * over what the old one holds. Returns the other stored outboxes that are not listed.
 */
export async function adoptOutboxes<Event, Stored extends Outbox<Event>>(
  listed: readonly Outbox<Event>[],
  stored: readonly Stored[],
): Promise<Stored[]> {
  const fresh = listed.filter(({ key }) => !stored.some((other) => other.key === key));
  const gone = stored.filter(({ key }) => !listed.some((other) => other.key === key));
  return filterAsync(gone, async (outbox) => {
    const isSameKind = (other: Outbox<Event>): boolean => kindOf(other) === kindOf(outbox);
    const [successor, second] = fresh.filter(isSameKind);
    if (!successor || second || gone.filter(isSameKind).length > 1) return true;
    await successor.adoptEventsOf(outbox);
    return false;
  });
}

/** A catalog is identified by its location as written, so its token and the values of variables may change. */
export async function openOutboxes(
  { root, adapters, catalogs = [] }: Settings,
  store: Store,
): Promise<{ recipients: Recipient[]; orphans: Outbox<CatalogEvent>[] }> {
  const recipients = catalogs.map((spec): Recipient => {
    const endpoint = new Endpoint(adapters, "catalog", spec);
    const location = endpoint.location(root);
    const key = `${endpoint.name.replace(/\W/g, "_")}-${sha256(location).slice(0, 12)}`;
    return { label: `${endpoint.name} ${location}`, endpoint, outbox: new Outbox(store, key) };
  });
  const listed = recipients.map(({ outbox }) => outbox);
  const keys = (await Outbox.keys(store)).filter((key) => !key.startsWith(ALERT_PREFIX));
  const stored = await filterAsync(
    keys.map((key) => new Outbox<CatalogEvent>(store, key)),
    async (outbox) => {
      if (listed.some(({ key }) => key === outbox.key)) return true;
      await outbox.removeIfEmpty();
      return !(await outbox.isEmpty());
    },
  );
  return { recipients, orphans: await adoptOutboxes(listed, stored) };
}
