// `--accept` lets a guard or a change rule through. What a contract promises can never be waived.
import { assertPresent, DataRaftError } from "../../base/errors.js";
import type { Product } from "../../spec/definitions.js";
import { type Acceptances, readAcceptances } from "../../store/acceptances.js";
import type { Acceptance } from "../../store/records/evidence.js";
import type { RunContext } from "../shared/context.js";
import type { Fingerprints } from "./fingerprint.js";

const GUARD = /^(repeated_delivery|gap|rows_lost|complete|(stale_input|anomaly):.+)$/s;

export interface AcceptOptions {
  /** The checks to let through, each as `check` or `product.check`. */
  accept?: readonly string[];
  /** Why they are let through. */
  reason?: string;
}

/** The checks that the user asked to let through. */
export interface AcceptRequest {
  names: readonly string[];
  acceptance: Acceptance;
}

function isAcceptable({ rules }: Product, check: string): boolean {
  const rule = rules.find(({ name }) => name === check);
  return rule ? rule.form === "change" : GUARD.test(check);
}

function checkNamed({ id }: Product, name: string): string {
  return name.startsWith(`${id}.`) ? name.slice(id.length + 1) : name;
}

/** The names of the product's checks that the request lets through. */
function acceptedChecks(product: Product, request: AcceptRequest | undefined): string[] {
  return (request?.names ?? [])
    .map((name) => checkNamed(product, name))
    .filter((check) => isAcceptable(product, check));
}

/** What was accepted earlier for these very inputs, and what this run is asked to accept. */
export async function acceptancesOf(
  context: RunContext,
  fingerprints: Fingerprints,
  product: Product,
  request: AcceptRequest | undefined,
): Promise<Acceptances> {
  // The build reports an input that is missing.
  const fingerprint = (): Promise<string | undefined> => fingerprints.of(context, product.id).catch(() => undefined);
  const earlier = await readAcceptances(context.store.product(product.id), context.businessDate, fingerprint);
  const requested = acceptedChecks(product, request).map((check) => [check, assertPresent(request).acceptance]);
  return { ...Object.fromEntries(requested), ...earlier };
}

/** `products` are all that the run may build. */
export function acceptRequest(
  products: readonly Product[],
  { accept: names = [], reason }: AcceptOptions,
  by: string,
): AcceptRequest | undefined {
  if (!names.length && reason !== undefined)
    throw new DataRaftError("usage", "--reason explains --accept.", "Add --accept with the name of a check.");
  if (!names.length) return undefined;
  const refused = names.find((name) => !products.some((product) => isAcceptable(product, checkNamed(product, name))));
  if (refused !== undefined) {
    const remedy =
      "Correct the rows, or change the spec. --accept takes a change rule, anomaly:NAME, complete, gap, " +
      "repeated_delivery, rows_lost or stale_input:PRODUCT.";
    throw new DataRaftError("usage", `The check ${refused} cannot be accepted.`, remedy);
  }
  if (!reason?.trim())
    throw new DataRaftError("usage", "--accept needs a reason, which is recorded.", 'Add --reason "why it is right".');
  return { names, acceptance: { by, reason: reason.trim(), at: new Date().toISOString() } };
}
