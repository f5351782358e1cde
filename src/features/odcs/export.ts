// Exports a product or a contract as an ODCS 3.1.0 document.
import { DataRaftError } from "../../base/errors.js";
import { hidePasswords } from "../../base/secrets.js";
import { suggest } from "../../base/words.js";
import { type ConversionNote, Notes } from "../../conversion/notes.js";
import { type Fields, treeOf, unlessEmpty, yamlText } from "../../conversion/tree.js";
import { referencedProducts, sqlOfRule, tablesOf } from "../../graph/dependencies.js";
import { resolveProduct } from "../../pipeline/shared/reference.js";
import { checkColumns } from "../../project/check-values.js";
import { readSettings, readSpecFiles } from "../../project/folder.js";
import type { Project } from "../../project/project.js";
import type { Contract, Product } from "../../spec/definitions.js";
import { Diagnostics } from "../../spec/diagnostic.js";
import { readSpecs } from "../../spec/read-specs.js";
import { parseAll } from "../../sql/parse.js";
import { lifecycleState } from "../../store/lifecycle.js";
import { customProperties } from "./element.js";
import { propertyOf } from "./export-columns.js";
import { portsOf } from "./export-ports.js";
import { NONEMPTY, qualityOf } from "./export-rules.js";
import { serverOf } from "./export-source.js";

export interface OdcsExport {
  /** The document, as YAML. */
  odcs: string;
  notes: ConversionNote[];
}

interface Table {
  id: string;
  contract: Contract;
  product?: Product;
}

function tableOf(product: Product): Table {
  return { id: product.id, contract: product.contract, product };
}

/** A loaded project keeps only the contracts that products use, so the specs are read again to find a contract. */
async function findTable({ graph, settings, shapes, analyser }: Project, id: string): Promise<Table> {
  const product = graph.find(id);
  if (product?.id === id) return tableOf(product);
  const diagnostics = new Diagnostics();
  const { configuration } = readSettings(settings.root, diagnostics, settings.loadOptions);
  const { contracts } = readSpecs(readSpecFiles(settings, diagnostics), configuration, shapes, diagnostics);
  const contract = contracts.find(({ spec }) => spec.id === id);
  if (!contract) {
    const known = new Set([...graph.ids(), ...contracts.flatMap(({ spec }) => spec.id ?? [])]);
    throw new DataRaftError("usage", `No product or contract is called ${id}.`, suggest(id, [...known]));
  }
  await parseAll(analyser.session, contract.rules.flatMap(sqlOfRule), diagnostics, analyser.macros);
  await checkColumns(contract.columns, settings.timezone, analyser, diagnostics);
  diagnostics.throwIfAny();
  return { id, contract };
}

/** Returns the table and every product that its checks read, because the checks cannot run without them. */
function withRelated(first: Table, { graph }: Project): Table[] {
  const tables = [first];
  for (const { contract, product } of tables) {
    const referenced = contract.columns.flatMap(({ references }) => references?.product ?? []);
    const queried = (product ?? contract).rules.flatMap(sqlOfRule).flatMap(tablesOf);
    for (const name of [...(product ? referencedProducts(product) : referenced), ...queried.map((one) => one.name)]) {
      const other = graph.find(name);
      if (other && !tables.some(({ id }) => id === other.id)) tables.push(tableOf(other));
    }
  }
  return tables;
}

function ownerOf({ contract, product }: Table): string | undefined {
  return product?.definition.owner ?? contract.spec.owner;
}

function objectOf(table: Table, first: Table, timezone: string, notes: Notes): { object: Fields; server?: Fields } {
  const { id, contract, product } = table;
  const server = product && serverOf(product, notes);
  const { version, anomalies, quarantine_invalid, incremental, partition_by } = product?.definition ?? {};
  const governance = contract.at.child("governance");
  const rules = (product ?? contract).rules.map((rule) => qualityOf(rule, id, notes));
  const object = {
    name: id,
    logicalType: "object",
    description: contract.spec.description,
    dataGranularityDescription: contract.spec.grain,
    properties: contract.columns.map((column) => propertyOf(column, { id, contract, timezone, server, notes })),
    quality: unlessEmpty([...(contract.allowEmpty ? [] : [NONEMPTY]), ...rules]),
    customProperties: customProperties({
      // The document's own version and team are the first table's.
      ...(table !== first && { version: contract.version, owner: ownerOf(table) }),
      allow_extra: contract.allowExtra,
      governance: governance && treeOf(governance),
      product_version: version === "1.0.0" ? undefined : version,
      anomalies,
      quarantine_invalid,
      incremental,
      partition_by,
    }),
  };
  return { object, server: server?.server };
}

/** `id` names a product, or else a contract. No data is read, and no `${NAME}` is expanded. */
export async function odcsExport(project: Project, id: string): Promise<OdcsExport> {
  const notes = new Notes();
  const { timezone } = project.settings;
  const first = await findTable(project, id);
  const { contract, product } = first;
  const tables = withRelated(first, project);
  for (const other of tables.slice(1)) notes.add("remark", other.id, "It is exported too, because a check reads it.");
  const parts = tables.map((table) => objectOf(table, first, timezone, notes));
  const { slaProperties = [], outputs = [] } = product ? portsOf(product, notes) : {};
  for (const policy of product?.policies ?? []) notes.add("detail", `policy ${policy.id}`, "ODCS has no policies.");
  const state = product ? await lifecycleState((await resolveProduct(project, id)).releases) : "draft";
  const document = {
    apiVersion: "v3.1.0",
    kind: "DataContract",
    id,
    name: id,
    version: contract.version,
    status: state === "validated" ? "draft" : state,
    description: unlessEmpty({ purpose: product?.definition.description ?? contract.spec.description }),
    tags: unlessEmpty(product?.tags ?? []),
    team: unlessEmpty({ name: ownerOf(first) }),
    servers: unlessEmpty(parts.flatMap(({ server }) => server ?? [])),
    schema: parts.map(({ object }) => object),
    slaProperties: unlessEmpty(slaProperties),
    customProperties: customProperties({
      timezone: timezone === "UTC" ? undefined : timezone,
      outputs: unlessEmpty(outputs),
    }),
  };
  const odcs = yamlText(document, (text) => {
    const safe = hidePasswords(text);
    if (safe !== text) notes.add("detail", "password", `It is left out of ${safe}`);
    return safe;
  });
  // A rule without a name is named by its SQL, which may contain a password.
  return { odcs, notes: notes.all.map((note) => ({ ...note, name: hidePasswords(note.name) })) };
}
