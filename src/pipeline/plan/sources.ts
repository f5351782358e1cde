// Finds all input files before any is read, so that a run sees one state of them. Other sources are read on first use.

import { readSwapped } from "../../adapters/file/given.js";
import type { Context } from "../../adapters/protocol.js";
import { isLazy, readSource, type SourceData, sourceDataOf } from "../../adapters/reading.js";
import { flatMapAsync } from "../../base/async.js";
import { DataRaftError } from "../../base/errors.js";
import { suggest } from "../../base/words.js";
import type { TableInput } from "../../engines/backend.js";
import { inputsOf, pinnedInputs } from "../../graph/dependencies.js";
import type { Graph } from "../../graph/graph.js";
import type { FileCounts } from "../../ingest/file-counts.js";
import { typedColumns } from "../../ingest/layout/expectation.js";
import type { DataInput, ProductInput } from "../../spec/definitions.js";
import { usesBusinessDate } from "../../spec/path-template.js";
import { tryRead } from "../../store/record-file.js";
import type { InputEvidence, NotPicked } from "../../store/records/evidence.js";
import { filesOf } from "../../store/standing-deliveries.js";
import { adapterContext, type RunContext } from "../shared/context.js";
import { needsDate } from "./business-date.js";
import { findPin } from "./pins.js";
import { type StoredOptions, StoredProducts } from "./stored-products.js";

/** Files that replace inputs, by `product` or `product.input`. Paths are relative to the working folder. */
export type SourceOverrides = Readonly<Record<string, string>>;

/** A folder that is never emptied would otherwise make every record longer than the one before. */
const NOT_PICKED_NAMES = 100;

function notPickedIn({ notPicked }: SourceData): { not_picked?: NotPicked } {
  return notPicked.length ? { not_picked: { count: notPicked.length, paths: notPicked.slice(-NOT_PICKED_NAMES) } } : {};
}

export class Sources {
  /** The inputs, by the name that --source uses. */
  readonly #inputs = new Map<string, DataInput>();
  readonly #swaps = new Map<DataInput, string>();
  readonly #found = new Map<DataInput, Promise<SourceData>>();
  readonly #counts = new Map<DataInput, readonly FileCounts[] | undefined>();
  readonly #bytes = new Map<DataInput, number>();
  readonly #typed = new Map<DataInput, Context["typedColumns"]>();
  readonly #pinned: ProductInput[] = [];
  readonly stored: StoredProducts;
  /** By product: the members that it has been built without. It has no entry if there are none. */
  readonly leftOut = new Map<string, readonly string[]>();

  /** `ids` are all the products that the run may build. */
  constructor(graph: Graph, ids: Iterable<string>, swaps: SourceOverrides = {}, options: StoredOptions = {}) {
    this.stored = new StoredProducts(graph, options);
    for (const id of ids) {
      this.#pinned.push(...pinnedInputs(graph.product(id)));
      for (const input of inputsOf(graph.product(id))) {
        if (input.kind !== "data") continue;
        this.#inputs.set(input.name === "source" ? id : `${id}.${input.name}`, input);
        if (!input.settings.file) this.#typed.set(input, typedColumns(graph.product(id), input));
      }
    }
    for (const [name, path] of Object.entries(swaps)) {
      const [only, second] = [...this.#inputs.values()].filter((input) => input.name === name);
      const input = this.#inputs.get(name.replace(/\.source$/, "")) ?? (second ? undefined : only);
      if (!input)
        throw new DataRaftError(
          "usage",
          `--source ${name}: this run has no such input.`,
          suggest(name, [...this.#inputs.keys()]),
        );
      this.#swaps.set(input, path);
    }
  }

  get swaps(): ReadonlyMap<DataInput, string> {
    return this.#swaps;
  }

  refuseUndated(): void {
    for (const [name, input] of this.#inputs) {
      const swap = this.#swaps.get(input);
      if (swap ? usesBusinessDate(swap) : input.from.isDated) throw needsDate(`The input ${name} depends on the date`);
    }
  }

  async #read(input: DataInput, context: Context): Promise<SourceData> {
    const swap = this.#swaps.get(input);
    if (!swap) return readSource(input.from, { ...context, typedColumns: this.#typed.get(input) });
    return sourceDataOf(await readSwapped(swap, input, context), swap, true, context);
  }

  async #arrival(input: DataInput, context: Context): Promise<SourceData> {
    const reading = this.#found.get(input) ?? this.#read(input, context);
    this.#found.set(input, reading);
    const arrival = await reading;
    this.#bytes.set(
      input,
      arrival.files.reduce((sum, { bytes }) => sum + bytes, 0),
    );
    return arrival;
  }

  /** Returns the paths of all the files found. An input that is missing fails only when it is needed. */
  async locate(context: Context, onProgress?: RunContext["onProgress"]): Promise<string[]> {
    const inPlace = [...this.#inputs].filter(([, input]) => this.#swaps.has(input) || isLazy(input.from));
    const arrivals = await Promise.allSettled(
      inPlace.map(([name, input]) => {
        const [product = name] = name.split(".");
        const onWait = (reason: string): void =>
          onProgress?.({ type: "step", product, doing: `waiting, because ${reason}`, isWaiting: true });
        return this.#arrival(input, { ...context, onWait });
      }),
    );
    for (const found of arrivals) if (found.status === "fulfilled") void found.value.hashes(context.signal);
    const delivered = arrivals.flatMap((found) =>
      found.status === "fulfilled" ? found.value.files.map(({ path }) => path) : [],
    );
    return [
      ...delivered,
      ...(await flatMapAsync(this.#pinned, (input) => this.#pinnedFilesInOtherStore(input, context.businessDate))),
    ];
  }

  /** The files of a pinned release in another store. Damage is reported when the release is read. */
  async #pinnedFilesInOtherStore(input: ProductInput, businessDate: string): Promise<string[]> {
    const releases = await this.stored.options.pinStore?.releases(input.product);
    const paths = await tryRead(async () => {
      const found = releases && (await findPin(releases, input, businessDate));
      if (!found) return [];
      const manifest = await releases.manifest(found.entry.id);
      return releases.paths({ ...manifest, files: await filesOf(releases, manifest) });
    });
    return paths instanceof Error ? [] : paths;
  }

  /** The table behind an input that the engine reads in place. */
  table(context: RunContext, input: DataInput): Promise<TableInput> | undefined {
    return this.#swaps.has(input) ? undefined : context.backend.openTable(input, context);
  }

  /** Throws if the input is not there. */
  async open(context: RunContext, input: DataInput): Promise<void> {
    await (this.table(context, input) ?? this.arrival(context, input));
  }

  arrival(context: RunContext, input: DataInput): Promise<SourceData> {
    return this.#arrival(input, adapterContext(context));
  }

  /** Keeps the row counts of the input's files, for `evidence`. */
  recordCounts(input: DataInput, counts: readonly FileCounts[] | undefined): void {
    this.#counts.set(input, counts);
  }

  countsOf(input: DataInput): readonly FileCounts[] | undefined {
    return this.#counts.get(input);
  }

  /** The size of the input's files. It is 0 until they have been found. */
  bytesOf(input: DataInput): number {
    return this.#bytes.get(input) ?? 0;
  }

  /** What was read for the input. Throws if it has changed since the run began. */
  async evidence(context: RunContext, input: DataInput): Promise<InputEvidence> {
    const table = await this.table(context, input);
    if (table) return { name: input.name, table: table.name, snapshot: table.snapshot ?? null };
    const arrival = await this.arrival(context, input);
    const hashes = await arrival.hashes(context.signal).finally(() => arrival.assertUnchanged());
    const files = arrival.files.map(({ name, bytes }, index) => ({
      path: name,
      sha256: hashes[index] ?? "",
      bytes,
      ...this.#counts.get(input)?.[index],
    }));
    return { name: input.name, files, ...(this.#swaps.has(input) ? { swapped: true } : {}), ...notPickedIn(arrival) };
  }
}
