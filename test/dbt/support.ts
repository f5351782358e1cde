// Builds small manifests in the form that dbt writes.
import { dbtImport } from "../../src/index.js";

export const relation = (name) => `"db"."main"."${name}"`;

function node(resource_type, name, fields) {
  const { package_name = "shop", reads = [], ...rest } = fields;
  return {
    resource_type,
    name,
    package_name,
    unique_id: `${resource_type}.${package_name}.${name}${rest.version ? `.v${rest.version}` : ""}`,
    original_file_path: `${resource_type}s/${name}.sql`,
    config: {},
    depends_on: { nodes: reads.map((other) => other.unique_id), macros: [] },
    ...rest,
  };
}

export const resource = node;

/** `$name` in the SQL stands for the table of that model, seed or source. */
export function model(name, sql, reads = [], fields = {}) {
  const compiled_code = sql?.replace(/\$(\w+)/g, (_, table) => relation(table));
  return node("model", name, { relation_name: relation(name), compiled_code, reads, ...fields });
}

export function seed(box, name, text, fields = {}) {
  box.write(`seeds/${name}.csv`, text);
  return node("seed", name, { relation_name: relation(name), original_file_path: `seeds/${name}.csv`, ...fields });
}

export function source(name, fields = {}) {
  return node("source", name, { source_name: "raw", schema: "main", relation_name: relation(name), ...fields });
}

export function generic(kind, tested, kwargs, { reads = [], ...fields } = {}) {
  const [name, namespace = null] = kind.split(".").reverse();
  return node("test", [name, tested.name, kwargs.column_name ?? []].flat().join("_"), {
    test_metadata: { name, namespace, kwargs: { ...kwargs, model: "{{ get_where_subquery(ref('x')) }}" } },
    attached_node: tested.unique_id,
    reads: [...reads, tested],
    ...fields,
  });
}

export function singular(name, sql, reads, fields = {}) {
  return {
    ...model(name, sql, reads, fields),
    resource_type: "test",
    unique_id: `test.shop.${name}`,
    relation_name: null,
  };
}

const SECTIONS = {
  source: "sources",
  unit_test: "unit_tests",
  metric: "metrics",
  semantic_model: "semantic_models",
  exposure: "exposures",
  macro: "macros",
};

export function writeManifest(box, nodes, adapter_type = "duckdb") {
  const dbt_schema_version = "https://schemas.getdbt.com/dbt/manifest/v12.json";
  const manifest = { metadata: { dbt_schema_version, project_name: "shop", adapter_type } };
  for (const one of nodes) {
    const section = SECTIONS[one.resource_type] ?? "nodes";
    manifest[section] = { ...manifest[section], [one.unique_id]: one };
  }
  box.write("target/manifest.json", JSON.stringify(manifest));
}

export function imported(box, nodes, adapter = undefined) {
  writeManifest(box, nodes, adapter);
  return dbtImport(box.path("target/manifest.json"), { directory: box.root });
}

/** The names in the notes of these kinds. */
export function noted({ notes }, ...kinds) {
  return notes.flatMap(({ kind, name }) => (kinds.includes(kind) ? name : [])).sort();
}
