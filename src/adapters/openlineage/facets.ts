import { VERSION } from "../../base/version.js";
import type { CatalogCheck, CatalogField } from "../catalog.js";

export const PRODUCER = `urn:dataraft:${VERSION}`;

/** By its key: the version and the name of each facet's schema. */
const SCHEMAS = {
  schema: ["1-2-0", "SchemaDatasetFacet"],
  columnLineage: ["1-2-0", "ColumnLineageDatasetFacet"],
  version: ["1-0-1", "DatasetVersionDatasetFacet"],
  outputStatistics: ["1-0-2", "OutputStatisticsOutputDatasetFacet"],
  dataQualityAssertions: ["1-1-0", "DataQualityAssertionsDatasetFacet"],
  errorMessage: ["1-0-1", "ErrorMessageRunFacet"],
} as const;

/** The facet under its key, to be spread among others. */
export function facet(key: keyof typeof SCHEMAS, content: object): object {
  const [version, name] = SCHEMAS[key];
  const _schemaURL = `https://openlineage.io/spec/facets/${version}/${name}.json#/$defs/${name}`;
  return { [key]: { _producer: PRODUCER, _schemaURL, ...content } };
}

export function schemaFacet(columns: readonly CatalogField[]): object {
  return facet("schema", { fields: columns.map(({ name, type, description }) => ({ name, type, description })) });
}

export function assertionOf(product: string, { name, status, action, failed, total }: CatalogCheck): object {
  return {
    assertion: name,
    name: `${product}.${name}`,
    success: status === "passed",
    column: /^(?:type|not_null|unique|enum|min|max|pattern|length|references):(.+)$/s.exec(name)?.[1],
    severity: status === "warning" || (status === "passed" && action !== "block") ? "warn" : "error",
    params: { failed, total },
  };
}
