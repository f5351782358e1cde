// What each product read, and the hash of everything that decides its rows.
import { isDeepStrictEqual } from "node:util";
import { flatMapAsync, mapAsync, someAsync } from "../../base/async.js";
import { assertPresent } from "../../base/errors.js";
import { sha256 } from "../../base/hash.js";
import { VERSION } from "../../base/version.js";
import { inputsOf } from "../../graph/dependencies.js";
import type { Graph } from "../../graph/graph.js";
import { valuesInPath } from "../../ingest/path-columns.js";
import type { DataInput, Product, ProductInput } from "../../spec/definitions.js";
import { formatOf } from "../../spec/file-format.js";
import { strategyOf } from "../../spec/strategy.js";
import type { InputEvidence } from "../../store/records/evidence.js";
import type { Manifest } from "../../store/records/manifest.js";
import type { RunContext } from "../shared/context.js";
import { hasSameLogic, logicHash } from "../shared/definition-hash.js";
import { DeliveryHashes } from "./delivery-hashes.js";
import type { Sources } from "./sources.js";

type Read = Pick<ProductInput, "name" | "product" | "release" | "version" | "readsDelivery">;

/** Stands for the hash of deliveries of which one has no fingerprint yet. */
const UNKNOWN = "";

function contentOf(input: InputEvidence, product: Product): unknown {
  if ("table" in input) return [input.table, input.snapshot];
  if (!("files" in input)) return input.deliveries_sha256 ?? input.manifest_sha256;
  const spec = inputsOf(product).find(({ name }) => name === input.name);
  return input.files.map(({ path, sha256: hash }) => [hash, formatOf(path), ...valuesInPath(path, spec)]);
}

function contentsOf(inputs: readonly InputEvidence[], product: Product): unknown[] {
  return inputs.map((input) => contentOf(input, product));
}

export class Fingerprints {
  readonly #checksums = new Map<string, string>();
  readonly #withoutSnapshot = new Set<string>();

  constructor(
    private readonly graph: Graph,
    private readonly sources: Sources,
  ) {}

  /** If an input table has no snapshots, only the checksum of a product's rows can identify them. */
  recordChecksum(id: string, checksum: string | undefined): void {
    if (checksum) this.#checksums.set(id, checksum);
  }

  /** Whether the fingerprint of the product, or of one that it needs, rests on a checksum. */
  neededChecksum(id: string): boolean {
    return [...this.graph.needed([id])].some((other) => this.#withoutSnapshot.has(other));
  }

  /** The evidence of whoever reads an incremental or a stored product covers that product. */
  #isCovered(reader: string, id: string): boolean {
    return id !== reader && (Boolean(this.graph.product(id).strategy) || this.sources.stored.isUnbuilt(id));
  }

  /** The deliveries of an incremental product that the run builds. `open` are those whose fingerprint is being made. */
  async #builtHash(context: RunContext, { product, readsDelivery }: Read, open: readonly string[]): Promise<string> {
    const { businessDate: date } = context;
    const earlier = (await this.sources.stored.standing(context, product)).deliveries.filter((one) => one.date < date);
    const fingerprint = open.includes(product) ? "own" : await this.of(context, product, open);
    if (!fingerprint) return UNKNOWN;
    const strategy = assertPresent(this.graph.product(product).strategy);
    return assertPresent(new DeliveryHashes(strategy, [...earlier, { date, fingerprint }]).asOf(date, readsDelivery));
  }

  async #productEvidence(context: RunContext, read: Read, open: readonly string[]): Promise<InputEvidence> {
    const { name, product, readsDelivery } = read;
    const { stored } = this.sources;
    const rows = readsDelivery ? "delivery" : undefined;
    if (!read.release && !stored.isUnbuilt(product)) {
      if (!this.graph.product(product).strategy) return { name, product };
      return { name, product, deliveries_sha256: await this.#builtHash(context, read, open), rows };
    }
    const { entry, manifest, found } = await stored.open(context, product, read);
    const environment = stored.deferral(product, read)?.environment;
    const pinned = { name, product, release: entry.id, manifest_sha256: entry.manifestSha256, environment };
    if (!found.deliveries || read.release?.startsWith("v")) return pinned;
    const hashes = new DeliveryHashes(assertPresent(strategyOf(manifest.definition)), found.deliveries);
    return { ...pinned, deliveries_sha256: hashes.asOf(context.businessDate, readsDelivery), rows };
  }

  /** What the product read. Throws if any of it has changed since the run began. */
  async evidence(context: RunContext, id: string, open: readonly string[] = [id]): Promise<InputEvidence[]> {
    const { graph } = this;
    // Members are listed one by one, like the other tables that the product reads.
    const inputs = inputsOf(graph.product(id)).filter((input) => input.kind !== "members");
    const evidenceOf = (input: DataInput | ProductInput): Promise<InputEvidence> =>
      input.kind === "data" ? this.sources.evidence(context, input) : this.#productEvidence(context, input, open);
    const isInput = (other: string): boolean =>
      inputs.some(
        (input) => input.kind === "product" && input.product === other && !input.release && !input.readsDelivery,
      );
    const isRead = (other: string): boolean => graph.parents(id).includes(other) || this.#isCovered(id, other);
    const named = await flatMapAsync(graph.tablesRead(id), async (product) =>
      isRead(product) && !isInput(product) && !this.sources.leftOut.get(id)?.includes(product)
        ? this.#productEvidence(context, { name: product, product }, open)
        : [],
    );
    const evidence = [...(await mapAsync(inputs, evidenceOf)), ...named];
    if (evidence.some((input) => "table" in input && !input.snapshot)) this.#withoutSnapshot.add(id);
    return evidence;
  }

  /** The products whose specs and inputs decide the rows. The evidence of its reader covers an incremental product. */
  #deciding(id: string): Product[] {
    const { graph } = this;
    const isCovered = (other: string): boolean => this.#isCovered(id, other);
    return [...graph.needed([id], isCovered, this.sources.leftOut)]
      .sort()
      .flatMap((other) => (isCovered(other) ? [] : graph.product(other)));
  }

  /**
   * A hash of everything that decides the product's rows for the run's date. It waits for the inputs' hashes.
   * Undefined if it needs a checksum that is not known yet.
   */
  async of(context: RunContext, id: string, open: readonly string[] = []): Promise<string | undefined> {
    const parts: unknown[] = [VERSION, context.settings.timezone];
    for (const product of this.#deciding(id)) {
      const contents = contentsOf(await this.evidence(context, product.id, [...open, id]), product);
      if (contents.includes(UNKNOWN)) return undefined;
      if (this.#withoutSnapshot.has(product.id)) {
        if (!this.#checksums.has(id)) return undefined;
        parts.push(this.#checksums.get(id));
      }
      parts.push([product.id, logicHash(product), contents]);
    }
    return sha256(JSON.stringify(parts));
  }

  /** Whether a release was built from today's specs and inputs. Unlike the fingerprint, this outlasts an upgrade. */
  async hasSameOrigin(context: RunContext, manifest: Manifest): Promise<boolean> {
    const built = [{ ...manifest, id: manifest.product }, ...manifest.upstream];
    const isDifferent = await someAsync(this.#deciding(manifest.product), async (product) => {
      const stored = built.find(({ id }) => id === product.id);
      if (!stored || !hasSameLogic(stored.definition, product.definition)) return true;
      const now = contentsOf(await this.evidence(context, product.id, [manifest.product]), product);
      return this.#withoutSnapshot.has(product.id) || !isDeepStrictEqual(now, contentsOf(stored.inputs, product));
    });
    return !isDifferent && manifest.timezone === context.settings.timezone;
  }
}
