import { mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DataRaftError } from "../base/errors.js";
import { ifExists, makeFolder, moveIntoPlace, namesIn, sync } from "../base/files.js";
import { sha256, sha256OfFile } from "../base/hash.js";
import { addMarker, markersIn } from "./markers.js";
import { DamagedRecord, FORMAT_VERSION, parseRecord, recordText } from "./record-file.js";
import type { Manifest } from "./records.js";

export interface ReleaseEntry {
  id: string;
  businessDate: string;
  /** As it was when the release was committed. */
  manifestSha256: string;
}

export interface Integrity {
  status: "verified" | "modified" | "missing" | "unreadable";
  /** What is wrong with it. */
  message: string;
}

/** What the caller knows of a release before it is written. */
export type Draft = Omit<Manifest, "format_version" | "product" | "release" | "created_at" | "files" | "previous">;

const MANIFEST_KEYS = ["release", "business_date", "definition", "columns", "files", "checks", "previous"] as const;

export function releaseId(number: number): string {
  return `v${String(number).padStart(6, "0")}`;
}

export function releaseNumber(id: string): number {
  return Number(id.slice(1));
}

/** By business date, then by number. */
export function compareRank(a: ReleaseEntry, b: ReleaseEntry): number {
  if (a.businessDate !== b.businessDate) return a.businessDate < b.businessDate ? -1 : 1;
  return releaseNumber(a.id) - releaseNumber(b.id);
}

export function highest(entries: readonly ReleaseEntry[]): ReleaseEntry | undefined {
  return entries.reduce<ReleaseEntry | undefined>(
    (best, entry) => (best && compareRank(best, entry) > 0 ? best : entry),
    undefined,
  );
}

/** The releases of one product. It reads their list once, so make a new one after taking the product's lock. */
export class Releases {
  readonly folder: string;
  #entries?: ReleaseEntry[];
  /** Committed, but killed before they were indexed; or copied here without the index. */
  #unindexed: ReleaseEntry[] = [];
  /** Why a release's business date is not known. */
  #unranked?: unknown;

  constructor(
    store: string,
    readonly product: string,
  ) {
    this.folder = join(store, product);
  }

  get #index(): string {
    return join(this.folder, "_index");
  }

  #load(): ReleaseEntry[] {
    if (this.#entries) return this.#entries;
    const entries = new Map(
      [...markersIn(this.#index)].map(([id = "", businessDate = "", manifestSha256 = ""]) => [
        id,
        { id, businessDate, manifestSha256 },
      ]),
    );
    for (const id of namesIn(this.folder).filter((name) => /^v\d{6,}$/.test(name) && !entries.has(name))) {
      try {
        const entry = this.#entryOf(id);
        entries.set(id, entry);
        this.#unindexed.push(entry);
      } catch (error) {
        entries.set(id, { id, businessDate: "", manifestSha256: "" });
        this.#unranked ??= error;
      }
    }
    this.#entries = [...entries.values()].sort((a, b) => a.id.length - b.id.length || (a.id < b.id ? -1 : 1));
    return this.#entries;
  }

  /** Oldest first, those whose folder has gone included. Throws if one cannot be ranked, since it may be the current one. */
  list(): ReleaseEntry[] {
    const entries = this.#load();
    if (this.#unranked) throw this.#unranked;
    return entries;
  }

  /** Checks every release's files, and that each manifest is the one which the next release was built on. */
  async verifyAll(signal?: AbortSignal): Promise<({ id: string } & Integrity)[]> {
    const results = new Map<string, Integrity>();
    for (const entry of this.#load()) {
      const integrity = await this.verify(entry, signal);
      const previous = integrity.status === "verified" ? this.manifest(entry.id).previous : null;
      const before = previous && this.#load().findLast(({ id }) => id === previous.release);
      if (previous && !before)
        results.set(previous.release, { status: "missing", message: `${entry.id} follows it, but it is gone` });
      else if (
        before &&
        before.manifestSha256 !== previous.manifest_sha256 &&
        results.get(before.id)?.status === "verified"
      ) {
        results.set(before.id, {
          status: "modified",
          message: `its manifest has changed since ${entry.id} was committed`,
        });
      }
      results.set(entry.id, integrity);
    }
    return [...results].map(([id, integrity]) => ({ id, ...integrity }));
  }

  #manifestPath(id: string): string {
    return join(this.folder, id, "manifest.json");
  }

  #read(id: string): [Manifest, sha256: string] {
    const path = this.#manifestPath(id);
    const bytes = ifExists(() => readFileSync(path));
    if (!bytes)
      throw new DataRaftError(
        "unavailable",
        `The release ${this.product}@${id} has no manifest.`,
        "Restore it from a backup, or publish that date again.",
      );
    const manifest = parseRecord<Manifest>(bytes.toString(), path, MANIFEST_KEYS);
    if (!Array.isArray(manifest.files)) throw new DamagedRecord(path);
    return [manifest, sha256(bytes)];
  }

  #entryOf(id: string): ReleaseEntry {
    const [manifest, manifestSha256] = this.#read(id);
    return { id, businessDate: manifest.business_date, manifestSha256 };
  }

  manifest(id: string): Manifest {
    return this.#read(id)[0];
  }

  find(id: string): ReleaseEntry | undefined {
    return this.list().findLast((entry) => entry.id === id);
  }

  current(): ReleaseEntry | undefined {
    return highest(this.list());
  }

  ofDate(businessDate: string): ReleaseEntry[] {
    return this.list().filter((entry) => entry.businessDate === businessDate);
  }

  /** The highest-ranked release that was committed before this one, on or before its date. */
  baseline(of: ReleaseEntry): ReleaseEntry | undefined {
    return highest(
      this.list().filter(
        (entry) => releaseNumber(entry.id) < releaseNumber(of.id) && entry.businessDate <= of.businessDate,
      ),
    );
  }

  /** Always by the manifest's list, never by what lies in the folder. */
  paths(manifest: Manifest): string[] {
    return manifest.files.map(({ path }) => join(this.folder, manifest.release, path));
  }

  async verify(entry: ReleaseEntry, signal?: AbortSignal): Promise<Integrity> {
    if (!ifExists(() => statSync(this.#manifestPath(entry.id))))
      return { status: "missing", message: "its manifest is gone" };
    try {
      const [manifest, hash] = this.#read(entry.id);
      if (hash !== entry.manifestSha256) return { status: "modified", message: "its manifest has changed" };
      for (const { path, sha256: expected } of manifest.files) {
        const file = join(this.folder, entry.id, path);
        if (!ifExists(() => statSync(file))) return { status: "missing", message: `${path} is gone` };
        if ((await sha256OfFile(file, signal)) !== expected)
          return { status: "modified", message: `${path} has changed` };
      }
      const listed = new Set(manifest.files.map(({ path }) => path));
      const stray = namesIn(join(this.folder, entry.id)).find(
        (name) => name.endsWith(".parquet") && !name.startsWith(".") && !listed.has(name),
      );
      return stray ? { status: "modified", message: `${stray} has been added` } : { status: "verified", message: "" };
    } catch (error) {
      signal?.throwIfAborted();
      return {
        status: "unreadable",
        message: error instanceof DataRaftError ? "its manifest cannot be read" : "a file cannot be read",
      };
    }
  }

  /** For whatever reads a release in order to write. */
  async verified(entry: ReleaseEntry, signal?: AbortSignal): Promise<Manifest> {
    const { status, message } = await this.verify(entry, signal);
    if (status === "verified") return this.manifest(entry.id);
    const remedy = `Restore it from a backup, or run \`dataraft publish ${this.product} --business-date ${entry.businessDate}\`.`;
    throw new DataRaftError("unavailable", `The release ${this.product}@${entry.id} is ${status}: ${message}.`, remedy);
  }

  nextId(): string {
    return releaseId(releaseNumber(this.list().at(-1)?.id ?? "v0") + 1);
  }

  /** The caller holds the product's lock. `write` fills a Parquet file and returns its rows. */
  async commit(draft: Draft, write: (path: string) => Promise<number>, signal?: AbortSignal): Promise<Manifest> {
    const [id, previous] = [this.nextId(), this.list().at(-1)];
    const staging = join(this.folder, "_staging");
    makeFolder(this.folder);
    rmSync(staging, { recursive: true, force: true });
    mkdirSync(staging);
    try {
      const data = join(staging, "part-0.parquet");
      const rows = await write(data);
      if (rows !== draft.rows) throw new Error(`${draft.rows} rows were checked, but ${rows} were written`);
      sync(data);
      const manifest: Manifest = {
        format_version: FORMAT_VERSION,
        product: this.product,
        release: id,
        created_at: new Date().toISOString(),
        ...draft,
        files: [{ path: "part-0.parquet", sha256: await sha256OfFile(data, signal), bytes: statSync(data).size, rows }],
        previous: previous ? { release: previous.id, manifest_sha256: previous.manifestSha256 } : null,
      };
      const text = recordText(manifest);
      writeFileSync(join(staging, "manifest.json"), text);
      sync(join(staging, "manifest.json"));
      signal?.throwIfAborted();
      moveIntoPlace(staging, join(this.folder, id));
      const entry = { id, businessDate: draft.business_date, manifestSha256: sha256(text) };
      this.list().push(entry);
      this.#unindexed.push(entry);
      return manifest;
    } finally {
      rmSync(staging, { recursive: true, force: true });
    }
  }

  /** Indexes what is not indexed yet. The index is what keeps a deleted release's number from being used again. */
  index(): void {
    this.list();
    for (const { id, businessDate, manifestSha256 } of this.#unindexed.splice(0))
      addMarker(this.#index, [id, businessDate, manifestSha256]);
  }
}
