// Matches each catalog with its outbox.

import type { CatalogEvent } from "../../adapters/catalog.js";
import { filterAsync } from "../../base/async.js";
import { sha256 } from "../../base/hash.js";
import type { Settings } from "../../spec/definitions.js";
import { Endpoint } from "../../spec/endpoint.js";
import { Outbox } from "../../store/outbox.js";
import type { Store } from "../../store/store.js";

export interface Recipient {
  /** The catalog's name in messages. */
  label: string;
  endpoint: Endpoint<"catalog">;
  outbox: Outbox<CatalogEvent>;
}

async function hasEvents(outbox: Outbox<CatalogEvent>): Promise<boolean> {
  return !(await outbox.isEmpty());
}

function adapterOf({ key }: Outbox<CatalogEvent>): string {
  return key.slice(0, key.lastIndexOf("-"));
}

/**
 * A catalog is identified by its location as written, so its token and the values of variables may change. If exactly
 * one catalog of an adapter was removed and one was added, the address was corrected: the new one gets the old events.
 */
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
  const [listed, stored] = [recipients.map(({ outbox }) => outbox), await Outbox.all<CatalogEvent>(store)];
  const fresh = listed.filter(({ key }) => !stored.some((other) => other.key === key));
  const gone = stored.filter(({ key }) => !listed.some((other) => other.key === key));
  for (const outbox of gone) await outbox.removeIfEmpty();
  const left = await filterAsync(gone, hasEvents);
  for (const outbox of left) {
    const hasSameAdapter = (other: Outbox<CatalogEvent>): boolean => adapterOf(other) === adapterOf(outbox);
    const [successor, second] = fresh.filter(hasSameAdapter);
    if (successor && !second && left.filter(hasSameAdapter).length === 1) await successor.adoptEventsOf(outbox);
  }
  return { recipients, orphans: await filterAsync(left, hasEvents) };
}
