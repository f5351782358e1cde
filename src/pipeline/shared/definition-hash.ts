import { sha256 } from "../../base/hash.js";
import type { Definition, Product } from "../../spec/definitions.js";
import { isConnectionKey } from "../../spec/remote-file.js";

/** In these mappings a key is a name that the user chose, and that name may be `description`. */
const NAMED = new Set(["columns", "inputs"]);
const DESCRIBED = new Set(["contract", "quality", "policies", "source", ...NAMED]);

function withoutDescriptions(value: unknown, isNamed = false): unknown {
  if (!value || typeof value !== "object") return value;
  if (Array.isArray(value)) return value.map((item) => withoutDescriptions(item));
  const entries = Object.entries(value).flatMap(([key, inner]) => {
    if (isNamed) return [[key, withoutDescriptions(inner)]];
    // A new password or host key changes no row either.
    if (key === "description" || ("file" in value && isConnectionKey(key))) return [];
    return [[key, DESCRIBED.has(key) ? withoutDescriptions(inner, NAMED.has(key)) : inner]];
  });
  const rest = Object.fromEntries(entries);
  // `{ type: T }` is the long form of `T`, which a column needs to get a description.
  return !isNamed && entries.length === 1 && typeof rest.type === "string" ? rest.type : rest;
}

/** The part of a definition that can change the rows or their checks. Ports only decide where a release goes. */
function logicOf(definition: Definition): unknown {
  // Inferred columns follow from the rest, and the unbound specs of another environment do not have them.
  const contract = definition.contract.inferred ? { inferred: true } : definition.contract;
  return withoutDescriptions({ ...definition, contract, outputs: undefined });
}

function hashOf(definition: unknown, { contract, recipe }: Product): string {
  // An object does not keep the order of keys such as `2026`.
  const ordered = [
    contract.columns,
    ...recipe.map((step) =>
      "columns" in step && step.kind !== "lookup" && step.kind !== "rename" ? step.columns : [],
    ),
  ];
  return sha256(JSON.stringify([definition, ordered.map((columns) => columns.map(({ name }) => name))]));
}

/** Leaves out the ports. */
export function definitionHash(product: Product): string {
  return hashOf({ ...product.definition, outputs: undefined }, product);
}

/** Also leaves out the descriptions. */
export function logicHash(product: Product): string {
  return hashOf(logicOf(product.definition), product);
}

export function hasSameLogic(a: Definition, b: Definition): boolean {
  return JSON.stringify(logicOf(a)) === JSON.stringify(logicOf(b));
}
