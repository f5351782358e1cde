// Checks a function call against the function's signature.
import type { Tree } from "../../../sql/tree.js";
import type { Checker } from "./scope.js";
import { describe, isUnknown, type Kind, UNKNOWN, type Value } from "./values.js";

export interface Call {
  name: string;
  tree: Tree;
  checker: Checker;
  values: Value[];
  first: Value;
  /** Refuses the call. `when` describes the case in which the engines give different results. */
  refuseWhen(when: string, remedy: string): Value;
}

/** The types that a function accepts. Parameters after `required` are optional. `repeats` lets the last one repeat. */
export interface Signature {
  takes: (readonly Kind[] | "any")[];
  required?: number;
  repeats?: boolean;
  returns: Value | ((call: Call) => Value);
}

export type Signatures = ReadonlyMap<string, Signature>;

/** Builds a map from an object whose keys each list one or more names, separated by spaces. */
export function mapByNames<T>(entries: Record<string, T>): ReadonlyMap<string, T> {
  return new Map(
    Object.entries(entries).flatMap(([names, entry]) => names.split(" ").map((name): [string, T] => [name, entry])),
  );
}

export function checkCall(signature: Signature, name: string, tree: Tree, values: Value[], checker: Checker): Value {
  const { takes, required = takes.length, repeats, returns } = signature;
  const refuseWhen = (when: string, remedy: string): Value =>
    checker.refuse(tree, `DuckDB and Trino give different results for ${name} ${when}.`, remedy);
  if (values.length < required || (values.length > takes.length && !repeats)) {
    const range = repeats ? `${required} or more` : [...new Set([required, takes.length])].join(" to ");
    return refuseWhen("with this number of arguments", `The number of arguments must be ${range}.`);
  }
  for (const [index, value] of values.entries()) {
    const kinds = takes[index] ?? takes.at(-1) ?? "any";
    if (kinds === "any" || isUnknown(value) || kinds.includes(value.kind)) continue;
    const wanted = kinds.map((kind) => describe({ kind })).join(" or ");
    return refuseWhen(`of ${describe(value)}`, `Pass ${wanted} instead, with a cast or a typed literal.`);
  }
  if (isUnknown(...values)) return UNKNOWN;
  return typeof returns === "function"
    ? returns({ name, tree, checker, values, first: values[0] ?? UNKNOWN, refuseWhen })
    : returns;
}
