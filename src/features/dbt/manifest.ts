// Reads the parts of dbt's manifest.json that the import uses.
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { DataRaftError } from "../../base/errors.js";
import { LIMITS, mebibytes } from "../../base/limits.js";
import type { Fields } from "../../conversion/tree.js";
import { givenFile } from "../../storage/local/given-file.js";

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
  dimensions?: { name: string; expr?: string }[];
  type?: string;
  filter?: object;
  type_params?: { measure?: { name: string; filter?: object; fill_nulls_with?: number } };
}

export interface Manifest {
  /** The folder of the dbt project: the one above the manifest's. */
  root: string;
  name?: string;
  adapter?: string;
  /** Every enabled resource, by its unique id. */
  nodes: Map<string, Node>;
  macros: Map<string, Node>;
  disabled: string[];
  /** From catalog.json: each table's columns in order, with their types in the warehouse. */
  catalog: Map<string, { name: string; type: string }[]>;
}

const SECTIONS = "nodes sources unit_tests semantic_models metrics saved_queries exposures functions groups".split(" ");
/** dbt 1.3, which renamed raw_sql and compiled_sql. */
const OLDEST_VERSION = 7;
const WRITE_ONE = "Run `dbt compile`, and name the target/manifest.json that it writes.";

const text = { type: "string" };
const listOf = (items: object): object => ({ type: "array", items });
const mapOf = (values: object): object => ({ type: "object", additionalProperties: values });
const fields = (properties: object, ...required: string[]): object => ({ type: "object", properties, required });
const texts = (names: string): object => Object.fromEntries(names.split(" ").map((name) => [name, text]));
const constraints = listOf(
  fields({ ...texts("type name expression to"), columns: listOf(text), to_columns: listOf(text) }, "type"),
);
const fixture = fields({ input: text, rows: { type: ["array", "string"], items: fields({}) } });
const NODE = fields(
  {
    ...texts("name resource_type package_name original_file_path description raw_code compiled_code relation_name"),
    ...texts("alias identifier source_name"),
    config: { ...fields({}), default: {} },
    depends_on: {
      ...fields({ nodes: { ...listOf(text), default: [] }, macros: { ...listOf(text), default: [] } }),
      default: {},
    },
    columns: { ...mapOf(fields({ ...texts("name description data_type"), constraints }, "name")), default: {} },
    tags: { type: ["array", "string"] },
    constraints,
    test_metadata: fields({ name: text, kwargs: { ...fields({}), default: {} } }, "name"),
    given: listOf(fixture),
    expect: fixture,
    measures: listOf(fields(texts("name agg"), "name", "agg")),
    dimensions: listOf({ type: ["object", "string"] }),
  },
  ...["name", "resource_type", "package_name", "original_file_path"],
);
const MANIFEST = fields({
  ...Object.fromEntries([...SECTIONS, "macros"].map((section) => [section, mapOf(NODE)])),
  metadata: fields(texts("project_name adapter_type")),
});
const CATALOG_TABLES = mapOf(fields({ columns: mapOf(fields(texts("name type"), "name", "type")) }, "columns"));
const CATALOG = fields({ nodes: CATALOG_TABLES, sources: CATALOG_TABLES });

type Sections<T> = Record<string, Record<string, T> | undefined>;

/** Removes the keys that are null, except in the rows of unit tests, where null is a value. */
function dropNulls(value: unknown): void {
  for (const [key, child] of value && typeof value === "object" ? Object.entries(value) : []) {
    if (child === null && !Array.isArray(value)) delete (value as Fields)[key];
    else if (key !== "rows") dropNulls(child);
  }
}

function readJson(file: string): Fields {
  const { path, bytes } = givenFile(file);
  if (bytes > LIMITS.dbtFileBytes) {
    const message = `${file} is larger than ${mebibytes(LIMITS.dbtFileBytes)}.`;
    throw new DataRaftError("usage", message, "Disable the packages and models that you do not need.");
  }
  const content = new TextDecoder().decode(readFileSync(path));
  try {
    const json = JSON.parse(content);
    dropNulls(json);
    return json ?? {};
  } catch {
    throw new DataRaftError("usage", `${file} is not JSON, or is cut short.`, WRITE_ONE);
  }
}

async function checkShape(json: unknown, schema: object, file: string, remedy: string): Promise<void> {
  const { Ajv } = await import("ajv");
  const validate = new Ajv({ useDefaults: true, allowUnionTypes: true }).compile(schema);
  if (validate(json)) return;
  const [{ instancePath = "", message = "" } = {}] = validate.errors ?? [];
  throw new DataRaftError("usage", `${file} is not as dbt writes it: ${instancePath} ${message}.`, remedy);
}

async function readCatalog(file: string): Promise<Manifest["catalog"]> {
  if (!existsSync(file)) return new Map();
  const json = readJson(file);
  await checkShape(json, CATALOG, file, "Run `dbt docs generate` again, or remove the file.");
  const { nodes, sources } = json as Sections<{ columns: Record<string, { name: string; type: string }> }>;
  return new Map(Object.entries({ ...nodes, ...sources }).map(([id, { columns }]) => [id, Object.values(columns)]));
}

export async function readManifest(file: string): Promise<Manifest> {
  const json = readJson(file);
  const { dbt_schema_version, project_name, adapter_type } = (json.metadata ?? {}) as Record<string, string>;
  const version = Number(/\/manifest\/v(\d+)/.exec(dbt_schema_version ?? "")?.[1]);
  if (!version) throw new DataRaftError("usage", `${file} is not a dbt manifest.`, WRITE_ONE);
  if (version < OLDEST_VERSION)
    throw new DataRaftError("usage", `${file} was written by a dbt before 1.3.`, `Upgrade dbt. ${WRITE_ONE}`);
  await checkShape(json, MANIFEST, file, WRITE_ONE);
  const nodesIn = (section: string): [string, Node][] =>
    Object.entries((json as Sections<Node>)[section] ?? {}).map(([id, node]) => [
      id,
      { ...node, unique_id: id, original_file_path: node.original_file_path.replaceAll("\\", "/") },
    ]);
  // dbt's order differs between runs, and the ids and files must not.
  const all = SECTIONS.flatMap(nodesIn).sort(([a], [b]) => (a < b ? -1 : 1));
  const folder = dirname(givenFile(file).path);
  return {
    root: dirname(folder),
    name: project_name,
    adapter: adapter_type,
    nodes: new Map(all.filter(([, { config }]) => config.enabled !== false)),
    macros: new Map(nodesIn("macros")),
    disabled: Object.keys(json.disabled ?? {}),
    catalog: await readCatalog(join(folder, "catalog.json")),
  };
}

export function nodesOf({ nodes }: Manifest, ...types: string[]): Node[] {
  return [...nodes.values()].filter(({ resource_type }) => types.includes(resource_type));
}

/** A setting that is one name or a list of them. */
export function namesIn(setting: unknown): string[] {
  return [setting ?? []].flat().map(String);
}
