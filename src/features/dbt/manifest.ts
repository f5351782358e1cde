// The parts of dbt's manifest.json that the import uses.
import type { Fields } from "../../conversion/tree.js";

export interface Constraint {
  type: string;
  name?: string;
  expression?: string;
  columns?: string[];
  to?: string;
  to_columns?: string[];
}

interface Column {
  name: string;
  description?: string;
  data_type?: string;
  constraints?: Constraint[];
  meta?: Fields;
  tags?: string[];
  config?: { meta?: Fields; tags?: string[] };
}

export interface Fixture {
  input?: string;
  rows?: Fields[] | string;
  format?: string;
}

export interface Measure {
  name: string;
  agg: string;
  expr?: string;
  non_additive_dimension?: object;
}

export interface MetricFilter {
  where_filters?: MetricFilter[];
  /** In dbt 1.6, a filter is one condition. */
  where_sql_template?: string;
}

export interface MetricInput {
  name: string;
  filter?: MetricFilter;
  fill_nulls_with?: number;
}

/** A model, seed, snapshot, source, test or any other resource. A key that dbt set to null is absent. */
export interface Node {
  unique_id: string;
  resource_type: string;
  name: string;
  package_name: string;
  original_file_path: string;
  config: Fields;
  depends_on: { nodes: string[]; macros: string[] };
  columns: Record<string, Column>;
  description?: string;
  tags?: string[];
  meta?: Fields;
  group?: string;
  owner?: { name?: string };
  database?: string;
  schema?: string;
  alias?: string;
  relation_name?: string;
  version?: string | number;
  latest_version?: string | number;
  deprecation_date?: string;
  language?: string;
  raw_code?: string;
  compiled_code?: string;
  macro_sql?: string;
  contract?: { enforced?: boolean };
  constraints?: Constraint[];
  primary_key?: string[];
  // Sources
  source_name?: string;
  source_meta?: Fields;
  identifier?: string;
  freshness?: Record<string, { count?: number } | undefined>;
  // Data tests
  test_metadata?: { name: string; namespace?: string; kwargs: Fields };
  attached_node?: string;
  // Unit tests
  given?: Fixture[];
  expect?: Fixture;
  overrides?: Record<string, Fields>;
  // Semantic models and metrics
  measures?: Measure[];
  dimensions?: { name: string; type?: string; expr?: string }[];
  entities?: { name: string; type?: string }[];
  primary_entity?: string;
  type?: string;
  filter?: MetricFilter;
  type_params?: Partial<Record<"measure" | "numerator" | "denominator", MetricInput>> & {
    expr?: string;
    fill_nulls_with?: number;
    metric_aggregation_params?: Omit<Measure, "name"> & { semantic_model: string };
  };
}

export interface Manifest {
  /** The folder of the dbt project: the one above the manifest's. */
  root: string;
  name?: string;
  adapter?: string;
  /** Every enabled resource, by its unique id. */
  nodes: Map<string, Node>;
  macros: Map<string, Node>;
  disabled: Node[];
  /** From catalog.json: each table's columns in order, with their types in the warehouse. */
  catalog: Map<string, { name: string; type: string }[]>;
}

/** The parts of the name of its table in the warehouse, in lower case and without quotes. */
export function tableOf({ relation_name, database, schema, alias, identifier, name }: Node): string[] {
  const written = relation_name?.match(/"[^"]*"|[^."`[\]]+/g)?.map((part) => part.replaceAll('"', ""));
  return (written ?? [database, schema, identifier ?? alias ?? name]).flatMap((part) => part?.toLowerCase() || []);
}

export function nodesOf({ nodes }: Manifest, ...types: string[]): Node[] {
  return [...nodes.values()].filter(({ resource_type }) => types.includes(resource_type));
}

/** A setting that is one name or a list of them. */
export function namesIn(setting: unknown): string[] {
  return [setting ?? []].flat().map(String);
}
