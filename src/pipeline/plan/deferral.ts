// With `defer`, a product that is neither selected nor changed is read from another environment's releases.
import { inputsOf } from "../../graph/dependencies.js";
import type { Project } from "../../project/project.js";
import type { Definition, Product } from "../../spec/definitions.js";
import { readOnlyStoreOf } from "../shared/store.js";
import { resolveDate } from "./business-date.js";
import type { BuildOptions } from "./plan-run.js";
import { compareWithReleases, isDated } from "./released-specs.js";
import type { SourceOverrides } from "./sources.js";
import type { Deferral } from "./stored-products.js";

/** Whether `--source` names one of the product's inputs. */
function isSwapped(product: Product, swaps: SourceOverrides = {}): boolean {
  return inputsOf(product).some(
    ({ kind, name }) =>
      kind === "data" &&
      [name === "source" ? product.id : name, `${product.id}.${name}`].some((key) => Object.hasOwn(swaps, key)),
  );
}

/** Undefined if the environment does not defer. `selected` are built, with the other members of their groups. */
export async function deferralOf(
  { graph, settings }: Project,
  selected: readonly string[],
  options: BuildOptions,
): Promise<Deferral | undefined> {
  const target = settings.environment?.defer;
  if (!target) return undefined;
  const { timezone } = settings;
  const own = new Set(selected.flatMap((id) => graph.members(id)));
  const products = [...own].map((id) => graph.product(id));
  const date = resolveDate(options.businessDate ?? "today", products, timezone, new Date());
  const definitionOf = (id: string): Definition | undefined => {
    const [product, theirs] = [graph.product(id), target.definitions.get(id)];
    if (!theirs || isSwapped(product, options.sources)) return undefined;
    // Environments usually read from different places, and that alone is no change.
    return { ...product.definition, source: theirs.source, ...(theirs.inputs && { inputs: theirs.inputs }) };
  };
  const needed = graph.needed(own);
  const store = readOnlyStoreOf(target.settings);
  const released = await compareWithReleases(store, graph.upstream(needed), {
    graph,
    timezone,
    date,
    definitionOf,
  });
  // A group's members come from one delivery, so those that the run needs are all read or all built.
  const isBuilt = (id: string): boolean => own.has(id) || released.get(id)?.isChanged !== false;
  const unchanged = [...released].filter(
    ([id]) => !isBuilt(id) && !graph.members(id).some((member) => needed.has(member) && isBuilt(member)),
  );
  const warnings = unchanged.flatMap(([id, found]): [string, string][] =>
    found.date !== date && isDated(graph, id)
      ? [[id, `${target.name} has no release of ${id} for ${date}, so the one for ${found.date} is read.`]]
      : [],
  );
  return { environment: target.name, store, ids: unchanged.map(([id]) => id), warnings: new Map(warnings) };
}
