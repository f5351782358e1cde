// Registers a published product in OpenMetadata as a table, with its lineage. Every request is idempotent.
import type { OpenMetadataSpec } from "../../spec/schema/catalog.js";
import type { CatalogContext, CatalogEvent, CatalogInput, CatalogProduct } from "../catalog.js";
import { getEntity, putEntity, type Server, submit } from "../catalog-request.js";
import { descriptionPatch, findColumn, quoted, type TableContent, tableOf } from "./table.js";

interface Table extends TableContent {
  id: string;
  fullyQualifiedName: string;
  tableType?: string;
}

class Registration {
  readonly #schema: string;
  /** By full name. */
  readonly #tables = new Map<string, Table | undefined>();
  readonly #owners = new Map<string, object[] | undefined>();

  constructor(
    private readonly settings: OpenMetadataSpec,
    private readonly server: Server,
    private readonly warn: CatalogContext["warn"],
  ) {
    this.#schema = [settings.service, settings.database, settings.schema].map(quoted).join(".");
  }

  #get<T extends { id: string }>(collection: string, name: string): Promise<T | undefined> {
    return getEntity<T>(this.server, `api/v1/${collection}/name/${encodeURIComponent(name)}`);
  }

  async #table(name: string): Promise<Table | undefined> {
    if (!this.#tables.has(name)) this.#tables.set(name, await this.#get<Table>("tables", name));
    return this.#tables.get(name);
  }

  /** The only type of team that can own a table is a group. */
  async #findOwners(name: string): Promise<object[] | undefined> {
    const team = await this.#get<{ id: string; teamType?: string }>("teams", name);
    if (team && (team.teamType ?? "Group") === "Group") return [{ id: team.id, type: "team" }];
    const user = await this.#get("users", name);
    return user && [{ id: user.id, type: "user" }];
  }

  async #put(product: CatalogProduct, tableType: string): Promise<Table> {
    const { id, owner = "" } = product;
    if (owner && !this.#owners.has(owner)) this.#owners.set(owner, await this.#findOwners(owner));
    const content = tableOf(product);
    const body = { ...content, tableType, databaseSchema: this.#schema, owners: this.#owners.get(owner) };
    const table = await putEntity<Table>(this.server, "api/v1/tables", body);
    const patch = descriptionPatch(content, table);
    if (patch.length) await submit(this.server, "PATCH", `api/v1/tables/${encodeURIComponent(table.id)}`, patch);
    const fullyQualifiedName = `${this.#schema}.${id}`;
    const known = { id: table.id, fullyQualifiedName, columns: content.columns };
    this.#tables.set(fullyQualifiedName, known);
    return known;
  }

  #fullNameOf({ id }: CatalogProduct, input: CatalogInput): string | undefined {
    if ("product" in input) return `${this.#schema}.${input.product}`;
    const sources = new Map(Object.entries(this.settings.sources ?? {}));
    return sources.get(`${id}.${input.name}`) ?? (input.name === "source" ? sources.get(id) : undefined);
  }

  /** The server refuses an edge that names a column which its table lacks. */
  async #link(product: CatalogProduct, to: Table, fromName: string): Promise<void> {
    const from = await this.#table(fromName);
    const inputs = product.inputs.filter((input) => this.#fullNameOf(product, input) === fromName);
    if (!from && inputs.some((input) => !("product" in input)))
      this.warn(`It has no table ${fromName}, so ${product.id} is not linked to it. Correct that name under sources.`);
    if (!from || from.id === to.id) return;
    const fullNames = ({ columns = [] }: Table, tableName: string, column: string): string[] => {
      const found = findColumn(columns, column);
      return found ? [`${tableName}.${quoted(found.name)}`] : [];
    };
    const columnsLineage = product.columns.flatMap(({ name, sources = [] }) => {
      const fromColumns = sources
        .filter((source) => source.kind === "value" && inputs.some((input) => input.name === source.input))
        .flatMap(({ column }) => fullNames(from, fromName, column));
      const [toColumn] = fullNames(to, to.fullyQualifiedName, name);
      return fromColumns.length ? { fromColumns, toColumn } : [];
    });
    const edge = {
      fromEntity: { id: from.id, type: "table" },
      toEntity: { id: to.id, type: "table" },
      lineageDetails: { columnsLineage },
    };
    await submit(this.server, "PUT", "api/v1/lineage", { edge });
  }

  async add(product: CatalogProduct, tableType: "Regular" | "View"): Promise<void> {
    const table = await this.#put(product, tableType);
    for (const name of new Set(product.inputs.flatMap((input) => this.#fullNameOf(product, input) ?? [])))
      await this.#link(product, table, name);
  }

  /** An upstream product that was never published is registered as a view. A published one is left unchanged. */
  async addUpstream(product: CatalogProduct): Promise<void> {
    const known = await this.#table(`${this.#schema}.${product.id}`);
    if (!known || known.tableType === "View") await this.add(product, "View");
  }
}

export async function send(
  settings: OpenMetadataSpec,
  event: CatalogEvent,
  { signal, warn }: CatalogContext,
): Promise<void> {
  // OpenMetadata describes tables, and a run that did not complete has changed none.
  if (event.type !== "complete") return;
  const registration = new Registration(settings, { url: settings.openmetadata, token: settings.token, signal }, warn);
  for (const product of event.upstream) await registration.addUpstream(product);
  await registration.add(event.product, "Regular");
}
