// The catalogs of dataraft.yaml. They are validated once the project's own adapters have loaded.
import * as validators from "#validators";
import type { AdapterSettings } from "../adapters/protocol.js";
import { suggest } from "../base/words.js";
import { inputsOf } from "../graph/dependencies.js";
import type { Graph } from "../graph/graph.js";
import { type AdapterValidators, withAdapterValidators } from "../spec/adapter-validators.js";
import type { Product } from "../spec/definitions.js";
import type { Diagnostics } from "../spec/diagnostic.js";
import { Endpoint } from "../spec/endpoint.js";
import type { Place } from "../spec/place.js";
import type { Settings } from "../spec/project-settings.js";
import type { OpenMetadataSpec } from "../spec/schema/catalog.js";
import type { ProjectSpec } from "../spec/schema/project.js";
import { ignoringErrors, validateDocument } from "../spec/validate-document.js";
import { ProtectedPaths } from "./protected-paths.js";

/** If an adapter did not load, an unknown catalog may belong to it. That catalog is kept, so its events are not lost. */
export function readCatalogs(
  at: Place,
  shapes: AdapterValidators,
  allLoaded: boolean,
  diagnostics: Diagnostics,
): AdapterSettings[] {
  const validate = ignoringErrors(
    withAdapterValidators(validators.project, shapes),
    ({ keyword }) => !allLoaded && (keyword === "not" || keyword === "if"),
  );
  return validateDocument<ProjectSpec>(at, validate, diagnostics)?.catalogs ?? [];
}

export function checkCatalogs(
  settings: Settings,
  products: readonly Product[],
  at: Place,
  diagnostics: Diagnostics,
): void {
  const { root, adapters, catalogs = [] } = settings;
  const protectedPaths = new ProtectedPaths(settings, products);
  const targets = products.flatMap(({ ports }) =>
    ports.flatMap(({ target }) => (target ? new Endpoint(adapters, "target", target).location(root) : [])),
  );
  const seen = new Set<string>();
  for (const [index, spec] of catalogs.entries()) {
    const endpoint = new Endpoint(adapters, "catalog", spec);
    endpoint.check(at.get(index), [], diagnostics);
    const { place, isFile } = endpoint.describe(root);
    const name = `${endpoint.name} ${endpoint.location(root)}`;
    const here = at.get(index, endpoint.name);
    const reason = isFile && (protectedPaths.reason(place) ?? (targets.includes(place) && "the target of a port"));
    if (reason)
      diagnostics.report("protected-path", here, `This file is ${reason}.`, "Give the catalog a path of its own.");
    if (seen.has(name))
      diagnostics.report("duplicate-name", here, "This catalog is listed twice.", "Remove one of them.");
    seen.add(name);
  }
}

/** Warnings for keys under OpenMetadata's `sources` that name no input. A catalog must never stop a publication. */
export function unknownSources({ catalogs = [] }: Settings, graph: Graph): string[] {
  const known = graph
    .ids()
    .flatMap((id) =>
      inputsOf(graph.product(id)).flatMap(({ kind, name }) =>
        kind !== "data" ? [] : name === "source" ? [id, `${id}.source`] : `${id}.${name}`,
      ),
    );
  return catalogs
    .flatMap((spec) => ("openmetadata" in spec ? Object.keys((spec as OpenMetadataSpec).sources ?? {}) : []))
    .filter((key) => !known.includes(key))
    .map(
      (key) =>
        `OpenMetadata's sources has ${key}, which is not an input from outside the project. ${suggest(key, known)}`,
    );
}
