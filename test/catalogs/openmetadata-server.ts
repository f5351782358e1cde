// A stand-in for OpenMetadata, with the rules that its server applies to a bot's requests.
import { randomUUID } from "node:crypto";
import { serve } from "./support.js";

const SCHEMA = 'lake."v1.0".mart';

function refuse(code, message) {
  return [code, { code, message }];
}

function isColumnName(name) {
  return name.length > 0 && name.length <= 256 && !/::|[>"]/.test(name) && [...name].every((letter) => letter >= " ");
}

/** A PUT does not change a description or display name that the entity already has. */
function merged(stored, given) {
  const [description, displayName] = ["description", "displayName"].map((key) => stored?.[key] || given[key]);
  return { ...given, description, displayName };
}

export async function openMetadata(known = {}) {
  const entities = new Map(Object.entries(known));
  const edges = [];
  const withId = (id) => [...entities].find(([, entity]) => entity.id === id);

  function putTable(body) {
    const names = body.columns.map(({ name }) => name);
    const key = body.tableConstraints?.[0].columns ?? [];
    if (![...names, ...key].every(isColumnName)) return refuse(400, "[name must match the pattern]");
    if (new Set(names).size < names.length) return refuse(400, "Column name is repeated");
    if (!key.every((name) => names.includes(name))) return refuse(400, "Invalid column name found in table constraint");
    if (body.databaseSchema !== SCHEMA)
      return refuse(404, `databaseSchema instance for ${body.databaseSchema} not found`);
    const path = `tables/name/${SCHEMA}.${body.name}`;
    const stored = entities.get(path);
    const columns = body.columns.map((column) =>
      merged(
        stored?.columns.find(({ name, dataType }) => name === column.name && dataType === column.dataType),
        column,
      ),
    );
    entities.set(path, { ...merged(stored, body), columns, id: stored?.id ?? randomUUID() });
    return [stored ? 200 : 201, entities.get(path)];
  }

  function patchTable(id, operations, headers) {
    if (headers["content-type"] !== "application/json-patch+json") return refuse(415, "Unsupported Media Type");
    const [, table] = withId(id);
    for (const { op, path, value } of operations) {
      const steps = path.split("/").slice(1);
      const key = steps.pop();
      const parent = steps.reduce((inner, step) => inner?.[step], table);
      if (!parent || (op !== "add" && parent[key] === undefined)) return refuse(400, `There is no ${path}`);
      parent[key] = value;
    }
    return [200, table];
  }

  function putEdge({ fromEntity, toEntity, lineageDetails: { columnsLineage } }) {
    const [from, to] = [fromEntity, toEntity].map(({ id }) => {
      const [path, { columns }] = withId(id);
      const table = path.replace("tables/name/", "");
      return { table, columns: columns.map(({ name }) => `${table}.${name.includes(".") ? `"${name}"` : name}`) };
    });
    const isKnown = ({ fromColumns, toColumn }) =>
      to.columns.includes(toColumn) && fromColumns.every((column) => from.columns.includes(column));
    if (!columnsLineage.every(isKnown)) return refuse(400, "Invalid column name");
    edges.push({ from: from.table, to: to.table, columnsLineage });
    return [200];
  }

  const server = await serve(({ method, path, body, headers }) => {
    const key = decodeURIComponent(path.replace("/api/v1/", ""));
    if (method === "GET") return entities.has(key) ? [200, entities.get(key)] : refuse(404, `${key} not found`);
    if (method === "PATCH") return patchTable(key.replace("tables/", ""), body, headers);
    return key === "tables" ? putTable(body) : putEdge(body.edge);
  });
  const catalog = {
    openmetadata: `${server.url}/api`,
    service: "lake",
    database: "v1.0",
    schema: "mart",
    token: "abc",
  };
  return { server, catalog, edges, table: (id) => entities.get(`tables/name/${SCHEMA}.${id}`) };
}
