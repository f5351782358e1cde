// Imports an ODCS document as specs: a contract for each table, and a product if a local server has its rows.
import { list } from "../../base/words.js";
import { freeName, idOf } from "../../conversion/ids.js";
import { type ConversionNote, Notes } from "../../conversion/notes.js";
import { type Fields, unlessEmpty } from "../../conversion/tree.js";
import { Diagnostics } from "../../spec/diagnostic.js";
import { typeName } from "../../types/column-type.js";
import type { DraftTable } from "./draft.js";
import type { Element } from "./element.js";
import { importColumn } from "./import-columns.js";
import { importQuality } from "./import-quality.js";
import { importRelationships } from "./import-relationships.js";
import { importServers } from "./import-servers.js";
import { importSlas } from "./import-slas.js";
import { readOdcs } from "./read-odcs.js";
import { validSpecs } from "./valid-specs.js";

export interface OdcsImport {
  /** YAML documents that validate as a project of their own. */
  specs: string;
  /** False if a check or a column could not be imported. */
  complete: boolean;
  notes: ConversionNote[];
}

function draftTables(root: Element, notes: Notes): DraftTable[] {
  const tables: DraftTable[] = [];
  const elements = root.list("schema", "name");
  if (!elements.length) notes.add("remark", "schema", "The document has no tables, so there is no contract.");
  const written = elements.map((element) => element.text("name") || "table");
  for (const [index, element] of elements.entries()) {
    const name = written[index] ?? "";
    // A name that is already a valid id keeps it, even if an earlier name would be converted to the same id.
    const taken = [...tables.map(({ id }) => id), ...(idOf(name) === name ? [] : written)];
    const id = freeName(idOf(name), taken);
    const names = [name, element.peek("physicalName")?.typed || name];
    if (names[1] === name) element.take("physicalName");
    element.take("logicalType");
    const table: DraftTable = {
      id,
      names,
      columns: [],
      rules: [],
      dataraftSettings: element.dataraftSettings(),
      element,
    };
    for (const property of element.list("properties", "name")) importColumn(table, property, notes);
    if (!table.columns.length) {
      notes.add("column", element.name, "The table has no properties, and a contract needs a column.");
      continue;
    }
    if (id !== name) notes.add("remark", element.name, `Its id is ${id}.`);
    tables.push(table);
  }
  return tables;
}

function keyOf({ id, columns, lacksKeyColumn }: DraftTable, notes: Notes): string | string[] | undefined {
  const parts = columns.flatMap(({ name, element }) => {
    const position = Number(element.text("primaryKeyPosition"));
    return element.flag("primaryKey") ? { name, position: position >= 0 ? position : columns.length + 1 } : [];
  });
  if (lacksKeyColumn) {
    notes.add("check", `${id}.key`, "One of its columns is not carried over.");
    return undefined;
  }
  const names = parts.sort((a, b) => a.position - b.position).map(({ name }) => name);
  return names.length > 1 ? names : names[0];
}

/** Returns the team's name, or else the member whose role is owner. In ODCS 3.0, a team is only a list of members. */
function ownerOf(root: Element): string | undefined {
  const members = root.peek("team")?.items;
  const name = members ? undefined : root.child("team").text("name");
  const owner = (members ?? root.peek("team")?.child("members")?.items)?.find(
    (member) => /owner/i.test(member.child("role")?.typed ?? "") && !member.child("dateOut")?.typed,
  );
  return name ?? (owner?.child("name") ?? owner?.child("username"))?.typed;
}

/** `common` holds the document's settings that apply to all tables. */
function specsOf(table: DraftTable, common: Fields, outputs: Fields[], notes: Notes): Fields[] {
  const { id, element, source } = table;
  const { version, owner, governance, allow_extra, product_version, ...ofProduct } = table.dataraftSettings ?? {};
  const columns = table.columns.map(({ name, type, settings }): [string, unknown] => [
    name,
    unlessEmpty(settings) ? { type: typeName(type), ...settings } : typeName(type),
  ]);
  const contract = {
    kind: "Contract",
    id,
    version: version ?? common.version,
    owner: owner ?? common.owner,
    description: element.text("description") ?? common.description,
    grain: element.text("dataGranularityDescription"),
    governance,
    key: keyOf(table, notes),
    allow_extra: allow_extra || undefined,
    // A DataRaft export has a rule if rows are required. Other documents get the default.
    allow_empty: (table.dataraftSettings && !table.needsRows) || undefined,
    columns: new Map(columns),
    quality: unlessEmpty(table.rules),
  };
  const { anomalies, quarantine_invalid, incremental, partition_by, ...unknown } = ofProduct;
  for (const key of Object.keys(source ? unknown : ofProduct))
    notes.add(
      "detail",
      `${id}.${key}`,
      source ? "No such setting is known." : "It is a product setting, and there is no product.",
    );
  if (!source) return [contract];
  const tags = [...new Set([(common.tags as string[] | undefined) ?? [], element.texts("tags") ?? []].flat())];
  const head = {
    kind: "Product",
    id,
    version: product_version,
    description: common.description,
    tags: unlessEmpty(tags),
  };
  return [
    contract,
    {
      ...head,
      source,
      contract: id,
      anomalies,
      quarantine_invalid,
      incremental,
      partition_by,
      outputs: unlessEmpty(outputs),
    },
  ];
}

/** Keys that look like constraints. If one is unread, it is misspelt or in the wrong place, and a check is lost. */
const CONSTRAINT =
  /^(must|min|max|exclusive|multipleOf|pattern|valid|enum|required|unique|primaryKey$|quality|relationships|customProperties\.(enum|avroSymbols)$)/;

/** Adds one note for each unread key, listing where it appears. */
function noteUnread(root: Element, notes: Notes): void {
  const owners = new Map<string, string[]>();
  for (const [key, owner] of root.unread()) owners.set(key, [...(owners.get(key) ?? []), owner || "the document"]);
  for (const [key, names] of owners)
    notes.add(CONSTRAINT.test(key) ? "check" : "detail", key, `Of ${list([...new Set(names)], "and", 6)}.`);
}

/** `file` is relative to the working directory. No project is needed, and no data is read. */
export async function odcsImport(file: string): Promise<OdcsImport> {
  const [diagnostics, notes] = [new Diagnostics(), new Notes()];
  const root = readOdcs(file, diagnostics);
  const { outputs, timezone } = root.dataraftSettings() ?? {};
  if (timezone) notes.add("remark", "timezone", `Its rules ran in ${timezone}. Set that timezone in dataraft.yaml.`);
  const tables = draftTables(root, notes);
  importServers(root, tables, notes);
  for (const table of tables) {
    importQuality(table, tables, notes);
    importRelationships(table, tables, notes);
  }
  const { slas, ports } = importSlas(root, tables, outputs, notes);
  for (const key of ["id", "name"]) if (tables.some(({ id }) => id === root.peek(key)?.typed)) root.take(key);
  const common = tables.length
    ? {
        version: root.text("version")?.replace(/^v(?=\d)/, ""),
        owner: ownerOf(root),
        description: root.peek("description")?.typed
          ? root.text("description")
          : root.child("description").text("purpose"),
        tags: tables.some(({ source }) => source) ? root.texts("tags") : undefined,
      }
    : {};
  const drafts = [...tables.flatMap((table) => specsOf(table, common, ports.get(table) ?? [], notes)), ...slas];
  diagnostics.throwIfAny(file);
  const specs = await validSpecs(drafts, notes);
  noteUnread(root, notes);
  return { specs, complete: notes.complete, notes: notes.all };
}
