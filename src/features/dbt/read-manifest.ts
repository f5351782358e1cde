// Reads dbt's manifest.json and catalog.json, and checks their shape.
import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { DataRaftError } from "../../base/errors.js";
import { LIMITS, mebibytes } from "../../base/limits.js";
import type { Fields } from "../../conversion/tree.js";
import { givenFile } from "../../storage/local/given-file.js";
import type { Manifest, Node } from "./manifest.js";

const SECTIONS = "nodes sources unit_tests semantic_models metrics saved_queries exposures functions groups".split(" ");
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
const filter = fields({ where_sql_template: text, where_filters: listOf(fields(texts("where_sql_template"))) });
const NODE = fields({
  ...texts("name resource_type package_name original_file_path description relation_name"),
  ...texts("raw_code compiled_code raw_sql compiled_sql macro_sql database schema alias identifier source_name"),
  config: fields({}),
  depends_on: fields({ nodes: listOf(text), macros: listOf(text) }),
  columns: mapOf(fields({ ...texts("name description data_type"), constraints }, "name")),
  tags: { type: ["array", "string"] },
  constraints,
  primary_key: listOf(text),
  test_metadata: fields({ name: text, kwargs: { ...fields({}), default: {} } }, "name"),
  given: listOf(fixture),
  expect: fixture,
  measures: listOf(fields(texts("name agg"), "name", "agg")),
  dimensions: listOf({ type: ["object", "string"] }),
  entities: listOf(fields({})),
  filter,
  type_params: fields(
    Object.fromEntries(["measure", "numerator", "denominator"].map((key) => [key, fields({ filter })])),
  ),
});
const MANIFEST = fields({
  ...Object.fromEntries([...SECTIONS, "macros"].map((section) => [section, mapOf(NODE)])),
  // Before dbt 1.0 it is one list.
  disabled: { type: ["object", "array"], items: NODE, additionalProperties: listOf(NODE) },
  metadata: fields(texts("project_name project_id adapter_type")),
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

/** Before dbt 1.3, the code has other names. */
type WrittenNode = Partial<Node> & { raw_sql?: string; compiled_sql?: string };

/** Versions and engines of dbt leave out different keys. The id always has the type, the package and the name. */
function nodeOf(id: string, written: WrittenNode): Node {
  const [resource_type = "", package_name = "", ...names] = id.split(".");
  const { raw_code = written.raw_sql, compiled_code = written.compiled_sql, depends_on } = written;
  return {
    ...{ resource_type, package_name, name: names.join("_"), config: {}, columns: {} },
    ...written,
    unique_id: id,
    original_file_path: written.original_file_path?.replaceAll("\\", "/") ?? "",
    depends_on: { nodes: depends_on?.nodes ?? [], macros: depends_on?.macros ?? [] },
    raw_code,
    compiled_code: compiled_code?.trim() ? compiled_code : undefined,
  };
}

export async function readManifest(file: string): Promise<Manifest> {
  const json = readJson(file);
  const { dbt_schema_version, project_name, project_id, adapter_type } = (json.metadata ?? {}) as Record<
    string,
    string
  >;
  if (!/\/manifest\/v\d+/.test(String(dbt_schema_version)))
    throw new DataRaftError("usage", `${file} is not a dbt manifest.`, WRITE_ONE);
  await checkShape(json, MANIFEST, file, WRITE_ONE);
  const nodesIn = (section: string): Node[] =>
    Object.entries((json as Sections<WrittenNode>)[section] ?? {}).map(([id, node]) => nodeOf(id, node));
  const byId = (nodes: Node[]): Map<string, Node> => new Map(nodes.map((node) => [node.unique_id, node]));
  // dbt's order differs between runs, and the ids and files must not.
  const all = SECTIONS.flatMap(nodesIn).sort((a, b) => (a.unique_id < b.unique_id ? -1 : 1));
  const disabled = Object.values(json.disabled ?? {}).flat() as WrittenNode[];
  // Before dbt 1.6, only a hash of the project's name is given.
  const isProject = (name: string): boolean => createHash("md5").update(name).digest("hex") === project_id;
  const folder = dirname(givenFile(file).path);
  return {
    root: dirname(folder),
    name: project_name ?? all.map(({ package_name }) => package_name).find(isProject),
    adapter: adapter_type,
    nodes: byId(all.filter(({ config }) => config.enabled !== false)),
    macros: byId(nodesIn("macros")),
    disabled: [
      ...disabled.map((node) => nodeOf(String(node.unique_id), node)),
      ...all.filter(({ config }) => config.enabled === false),
    ],
    catalog: await readCatalog(join(folder, "catalog.json")),
  };
}
