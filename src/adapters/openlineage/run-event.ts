// Converts a catalog event to an OpenLineage RunEvent. The job is the product, and its inputs include all upstream
// inputs.
import { assertPresent } from "../../base/errors.js";
import { findNamed, foldName } from "../../base/words.js";
import type { CatalogColumn, CatalogEvent, CatalogField, CatalogInput, CatalogProduct } from "../catalog.js";
import { assertionOf, facet, PRODUCER, schemaFacet } from "./facets.js";
import { type DatasetName, type Naming, placeName, productName } from "./names.js";
import { jobNamespace } from "./namespace.js";

type Origin = DatasetName & { field: string; isDirect: boolean };

interface InputDataset extends DatasetName {
  /** By folded name. */
  fields: Map<string, CatalogField>;
  release?: string;
  assertions: object[];
}

class Datasets {
  readonly #traced = new Map<CatalogColumn, Origin[] | undefined>();
  /** Several inputs may read one dataset. */
  readonly #datasets = new Map<CatalogInput, InputDataset>();

  constructor(
    private readonly event: CatalogEvent,
    private readonly naming: Naming,
  ) {
    const byName = new Map<string, InputDataset>();
    for (const product of [event.product, ...event.upstream]) {
      for (const input of product.inputs) {
        const name = this.#nameOf(product, input);
        const dataset = byName.get(JSON.stringify(name)) ?? { ...name, fields: new Map(), assertions: [] };
        byName.set(JSON.stringify(name), dataset);
        this.#datasets.set(input, dataset);
        this.#describe(dataset, product, input);
      }
    }
  }

  /** Marquez drops the lineage of a field that is not in its input's schema, so every field that is used is listed. */
  #describe(dataset: InputDataset, reader: CatalogProduct, input: CatalogInput): void {
    const used = reader.columns.flatMap(({ sources = [] }) =>
      sources.flatMap((source): CatalogField[] => (source.input === input.name ? [{ name: source.column }] : [])),
    );
    for (const field of [...(this.#built(input)?.columns ?? input.columns ?? []), ...used]) {
      const known = dataset.fields.get(foldName(field.name));
      if (!known || (field.type && !known.type)) dataset.fields.set(foldName(field.name), field);
    }
    if ("product" in input && input.release) dataset.release = input.release;
    // Assertions are a facet of inputs, so a product's checks go with its main input.
    if (input.name === "source")
      dataset.assertions.push(...reader.checks.map((check) => assertionOf(reader.id, check)));
  }

  #nameOf(reader: CatalogProduct, input: CatalogInput): DatasetName {
    if ("product" in input) return productName(this.event.project, input.product);
    return placeName(input, this.naming, `${reader.id}.${input.name}`);
  }

  /** The upstream product behind an input, if this run built it without publishing it. */
  #built(input: CatalogInput): CatalogProduct | undefined {
    return "product" in input && !input.release
      ? this.event.upstream.find(({ id }) => id === input.product)
      : undefined;
  }

  /** No job writes an unpublished upstream product, so the lineage continues through it to its own inputs. */
  #origins(product: CatalogProduct, column: CatalogColumn): Origin[] | undefined {
    if (this.#traced.has(column)) return this.#traced.get(column);
    const found = column.sources?.flatMap((source): Origin[] => {
      const input = product.inputs.find((each) => each.name === source.input);
      if (!input) return [];
      const { namespace, name, fields } = assertPresent(this.#datasets.get(input));
      // SQL may spell it in another case than the schema, and Marquez compares exactly.
      const field = assertPresent(fields.get(foldName(source.column))).name;
      const built = this.#built(input);
      const inner = built && findNamed(built.columns, field);
      const origins = (inner && this.#origins(built, inner)) ?? [{ namespace, name, field, isDirect: true }];
      return origins.map((origin) => ({ ...origin, isDirect: origin.isDirect && source.kind === "value" }));
    });
    // If a field is both a direct and an indirect source, the direct one is kept.
    const ordered = found?.toSorted((a, b) => Number(a.isDirect) - Number(b.isDirect));
    const byField =
      ordered && new Map(ordered.map((one) => [JSON.stringify([one.namespace, one.name, one.field]), one]));
    this.#traced.set(column, byField && [...byField.values()]);
    return this.#traced.get(column);
  }

  #columnLineage(): object {
    const { product } = this.event;
    const fields = product.columns.flatMap((column) => {
      const inputFields = this.#origins(product, column)?.map(({ isDirect, ...field }) => ({
        ...field,
        transformations: [{ type: isDirect ? "DIRECT" : "INDIRECT" }],
      }));
      return inputFields ? [[column.name, { inputFields }]] : [];
    });
    return fields.length ? facet("columnLineage", { fields: Object.fromEntries(fields) }) : {};
  }

  inputs(): object[] {
    return [...new Set(this.#datasets.values())].map(({ namespace, name, fields, release, assertions }) => ({
      namespace,
      name,
      facets: {
        ...(fields.size ? schemaFacet([...fields.values()]) : {}),
        ...(release ? facet("version", { datasetVersion: release }) : {}),
      },
      inputFacets: assertions.length ? facet("dataQualityAssertions", { assertions }) : {},
    }));
  }

  /** The release, and then each target that holds it. */
  outputs(): object[] {
    const { event } = this;
    if (event.type !== "complete") return [];
    const { id, rows: rowCount, bytes: size, files: fileCount } = event.release;
    const facets = {
      ...schemaFacet(event.product.columns),
      ...this.#columnLineage(),
      ...facet("version", { datasetVersion: id }),
    };
    return [
      {
        ...productName(event.project, event.product.id),
        facets,
        outputFacets: facet("outputStatistics", { rowCount, size, fileCount }),
      },
      ...event.outputs.map((output) => ({
        ...placeName(output, this.naming, output.port),
        facets,
        outputFacets: facet("outputStatistics", { rowCount }),
      })),
    ];
  }
}

export function runEvent(event: CatalogEvent, namespace: string, naming: Naming): object {
  const datasets = new Datasets(event, naming);
  const facets =
    event.type === "fail" ? facet("errorMessage", { message: event.message, programmingLanguage: "TypeScript" }) : {};
  return {
    eventType: event.type.toUpperCase(),
    eventTime: event.time,
    run: { runId: event.id, facets },
    job: { namespace: jobNamespace(namespace), name: event.product.id },
    inputs: datasets.inputs(),
    outputs: datasets.outputs(),
    producer: PRODUCER,
    schemaURL: "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/RunEvent",
  };
}
