// Describes a product for catalogs: from its release if there is one, and otherwise from the specs.

import { resolve } from "node:path";
import type {
  CatalogColumn,
  CatalogField,
  CatalogInput,
  CatalogPlace,
  CatalogProduct,
} from "../../adapters/catalog.js";
import type { AdapterSettings } from "../../adapters/protocol.js";
import { projectPath } from "../../base/files.js";
import { findNamed, foldName } from "../../base/words.js";
import { ColumnLineage } from "../../graph/column-lineage.js";
import { inputsOf } from "../../graph/dependencies.js";
import type { Graph } from "../../graph/graph.js";
import type { ColumnRef } from "../../graph/trace.js";
import { expectedColumns } from "../../ingest/layout/expectation.js";
import type { Definition } from "../../spec/definitions.js";
import { Endpoint } from "../../spec/endpoint.js";
import { fillPath, type PathValues } from "../../spec/path-template.js";
import type { Settings } from "../../spec/project-settings.js";
import { membersIn } from "../../spec/read-members.js";
import { isRemote } from "../../spec/remote-file.js";
import { tryRead } from "../../store/record-file.js";
import type { InputEvidence } from "../../store/records/evidence.js";
import type { Manifest } from "../../store/records/manifest.js";
import type { RunReport } from "../../store/records/run-report.js";
import type { Store } from "../../store/store.js";
import { typeName } from "../../types/column-type.js";
import { hasSameLogic } from "../shared/definition-hash.js";
import type { RunDetails } from "./notification.js";

interface Provenance {
  definition: Definition;
  inputs: InputEvidence[];
  /** The current graph, if it still has the same definition. */
  graph?: Graph;
}

export function placeOf(
  { adapters, root, engine }: Settings,
  role: "source" | "target",
  spec: AdapterSettings,
  values: PathValues,
): CatalogPlace {
  const endpoint = new Endpoint(adapters, role, spec);
  const { place, isFile, isOnCluster, table, query } = endpoint.describe(root, values);
  const server = isOnCluster ? engine?.trino : undefined;
  return { adapter: endpoint.name, place, is_file: isFile, table, server, is_query: query ? true : undefined };
}

function declaredColumns({ contract }: Definition): (CatalogField & { type: string; nullable?: boolean })[] {
  return Object.entries(contract.columns).map(([name, spec]) => ({
    name,
    ...(typeof spec === "string" ? { type: spec } : spec),
  }));
}

export class Describer {
  readonly #values: PathValues;

  constructor(
    private readonly settings: Settings,
    private readonly store: Store,
    private readonly run: RunReport,
    private readonly details: RunDetails,
    private readonly manifest?: Manifest,
  ) {
    this.#values = { businessDate: (run.command !== "publish" && manifest?.delivered_date) || run.business_date };
  }

  #provenance(id: string): Provenance | undefined {
    const { manifest, run } = this;
    const { graph } = this.details;
    const today = graph?.find(id);
    const stored = manifest?.product === id ? manifest : manifest?.upstream.find((other) => other.id === id);
    if (stored && today && hasSameLogic(today.definition, stored.definition)) {
      // A description can change without a new release, and a publication sends the new one.
      const described = { ...today.definition, outputs: stored.definition.outputs };
      return { ...stored, definition: run.command === "publish" ? described : stored.definition, graph };
    }
    if (stored) return stored;
    return (
      today && {
        definition: today.definition,
        inputs: run.products.find((other) => other.id === id)?.inputs ?? [],
        graph,
      }
    );
  }

  #swap(id: string, name: string, { inputs, graph }: Provenance): string | undefined {
    const input = graph && findNamed(inputsOf(graph.product(id)), name);
    const given = input?.kind === "data" && this.details.swaps?.get(input);
    if (given)
      return given.startsWith("${") || isRemote(given)
        ? given
        : projectPath(this.settings.root, resolve(fillPath(given, this.#values)));
    const read = findNamed(inputs, name);
    return read && "files" in read && read.swapped ? read.files[0]?.path : undefined;
  }

  #inputs(id: string, provenance: Provenance): CatalogInput[] {
    const { definition, inputs: evidence, graph } = provenance;
    const { source, inputs } = definition;
    const written: [string, AdapterSettings][] = Object.entries({ ...(source && { source }), ...inputs });
    // Members are among the parents below.
    const ports = written
      .filter(([, spec]) => !membersIn(spec).length)
      .map(([name, spec]): CatalogInput => {
        const read = findNamed(evidence, name);
        if (typeof spec.product === "string")
          return { name, product: spec.product, release: read && "product" in read ? read.release : undefined };
        const file = this.#swap(id, name, provenance);
        return { name, ...placeOf(this.settings, "source", file ? { file } : spec, this.#values) };
      });
    // A recipe can read a product that is not declared as an input.
    const built = evidence.flatMap((input) => ("product" in input && !input.release ? input.product : []));
    const members = evidence.length ? written.flatMap(([, spec]) => membersIn(spec)) : [];
    const isLeftOut = (member: string): boolean => members.includes(member) && !findNamed(evidence, member);
    const parents = graph?.parents(id).filter((parent) => !isLeftOut(parent)) ?? built;
    const isPort = (parent: string): boolean =>
      ports.some((port) => "product" in port && port.product === parent && !port.release);
    return [
      ...ports,
      ...[...new Set(parents)].flatMap((parent) => (isPort(parent) ? [] : { name: parent, product: parent })),
    ];
  }

  #columns(id: string, { definition, graph }: Provenance, inputs: readonly CatalogInput[]): CatalogColumn[] {
    const lineage = graph && new ColumnLineage(graph);
    const declared = declaredColumns(definition);
    const sourcesOf = (refs: ColumnRef[], kind: "value" | "steering"): NonNullable<CatalogColumn["sources"]> =>
      refs.flatMap((ref) => {
        const input = ref.input ?? inputs.find((port) => "product" in port && port.product === ref.product)?.name;
        return input ? { input, column: ref.column, kind } : [];
      });
    // A release also has the extra columns that its contract allows.
    return (this.manifest?.product === id ? this.manifest.columns : declared).map(({ name, type }) => {
      const spec = findNamed(declared, name);
      const trace = lineage?.direct({ product: id, column: name });
      const sources =
        trace && !trace.unknown
          ? [...sourcesOf(trace.values, "value"), ...sourcesOf(trace.steering, "steering")]
          : undefined;
      return { name, type, nullable: !spec || Boolean(spec.nullable), description: spec?.description, sources };
    });
  }

  /** The columns of the release that was read, or else of the product's contract. */
  async #productFields(id: string, release?: string): Promise<CatalogField[] | undefined> {
    const stored = release ? await tryRead(() => this.store.product(id).manifest(release)) : undefined;
    const manifest = stored instanceof Error ? undefined : stored;
    const definition = manifest?.definition ?? this.#provenance(id)?.definition;
    if (!definition) return undefined;
    const declared = declaredColumns(definition);
    return (manifest?.columns ?? declared).map(({ name, type }) => ({
      name,
      type,
      description: findNamed(declared, name)?.description,
    }));
  }

  /** The columns that the input must have, and those that `columns` are computed from. */
  #dataFields(id: string, { graph }: Provenance, name: string, columns: CatalogColumn[]): CatalogField[] | undefined {
    const input = graph && findNamed(inputsOf(graph.product(id)), name);
    if (!graph || input?.kind !== "data") return undefined;
    const sources = columns.flatMap((column) => column.sources ?? []);
    const used = new Set(sources.flatMap((source) => (source.input === name ? foldName(source.column) : [])));
    return expectedColumns(graph.product(id), input).flatMap(({ name, type, required, recomputed }) =>
      required || used.has(foldName(name)) ? { name, type: type && !recomputed ? typeName(type) : undefined } : [],
    );
  }

  async #product(id: string): Promise<CatalogProduct> {
    const results = this.run.products.find((other) => other.id === id)?.checks ?? [];
    const checks = results.map(({ name, status, action = "block", failed, total }) => ({
      name,
      status,
      action,
      failed,
      total,
    }));
    const provenance = this.#provenance(id);
    if (!provenance) return { id, key: [], columns: [], inputs: [], checks };
    const { description, owner, contract } = provenance.definition;
    const inputs = this.#inputs(id, provenance);
    const columns = this.#columns(id, provenance, inputs);
    for (const input of inputs) {
      input.columns =
        "product" in input
          ? await this.#productFields(input.product, input.release)
          : this.#dataFields(id, provenance, input.name, columns);
    }
    const key = [contract.key ?? []].flat().map((name) => findNamed(columns, name)?.name ?? name);
    return {
      id,
      description: description ?? contract.description,
      owner: owner ?? contract.owner,
      key,
      columns,
      inputs,
      checks,
    };
  }

  async describe(id: string): Promise<{ product: CatalogProduct; upstream: CatalogProduct[] }> {
    const upstream: CatalogProduct[] = [];
    const seen = new Set(this.run.command === "publish" ? this.run.selected : [id]);
    const visit = async (current: string): Promise<CatalogProduct> => {
      const product = await this.#product(current);
      const { source, inputs } = this.#provenance(current)?.definition ?? {};
      const specs = new Map<string, AdapterSettings | undefined>(Object.entries({ source, ...inputs }));
      for (const input of product.inputs) {
        if (!("product" in input) || specs.get(input.name)?.release || seen.has(input.product)) continue;
        seen.add(input.product);
        upstream.push(await visit(input.product));
      }
      return product;
    };
    return { product: await visit(id), upstream };
  }
}
