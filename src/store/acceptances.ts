// Failed checks that someone has let through. Each holds for one business date and the inputs of that moment.
import { markersIn } from "./markers.js";
import type { ProductStore } from "./product.js";
import { readRecord, writeRecord } from "./record-file.js";
import type { Acceptance } from "./records/evidence.js";

/** By the name of the check. */
export type Acceptances = Record<string, Acceptance>;

function keyOf(product: ProductStore, date: string, fingerprint: string): string {
  return product.key("_accepted", `${date}.${fingerprint}.json`);
}

/** `fingerprint` waits for the inputs' hashes, so it is called only if the date has an acceptance. */
export async function readAcceptances(
  product: ProductStore,
  date: string,
  fingerprint: () => Promise<string | undefined>,
): Promise<Acceptances> {
  const hasAny = (await markersIn(product.objects, product.key("_accepted"))).some(([own]) => own === date);
  const key = hasAny && keyOf(product, date, (await fingerprint()) ?? "");
  type Stored = { format_version: number; checks: Acceptances };
  return (key && (await readRecord<Stored>(product.objects, key, ["checks"]))?.checks) || {};
}

export function saveAcceptances(
  product: ProductStore,
  date: string,
  fingerprint: string,
  checks: Acceptances,
): Promise<void> {
  return writeRecord(product.objects, keyOf(product, date, fingerprint), { checks });
}
