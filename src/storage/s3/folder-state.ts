// The small records and the leases of one folder, in one object. Each change is one conditional write of that object.
import { setTimeout as sleep } from "node:timers/promises";
import { StorageError } from "../../base/errors.js";
import { uniqueSuffix } from "../../base/files.js";
import { withoutSecrets } from "../../base/secrets.js";
import type { Bucket } from "./bucket.js";
import { isProduct, STATE } from "./layout.js";
import { parseStored, storedText } from "./stored-json.js";

/** An object that the state lists. */
export interface Listed {
  etag: string;
  sha256: string;
  bytes: number;
}

/** By key: a record's text, or the object that has it. */
export type Entries = ReadonlyMap<string, string | Listed>;
/** Null deletes the key. */
export type Changes = [key: string, value: string | Listed | null][];

interface Head {
  /** The ids of the latest writes. A writer whose reply was lost finds its own here. */
  writes: string[];
  /** The session that holds each lease. */
  leases: Record<string, string>;
  /** The object with the older entries, to which `entries` are changes. */
  checkpoint?: string;
  entries: Changes;
}

export interface Holder {
  readonly id: string;
  renewIfLate(): Promise<void>;
}

type Update = { changes?: Changes; leases?: Head["leases"] };

/** With more entries than this, a write moves them to a new checkpoint. */
const MAX_ENTRIES = 200;
const WRITES_KEPT = 50;
const ATTEMPTS = 200;

export function leaseLost(): StorageError {
  return new StorageError(
    "This command's lease on the store expired, because the command was paused or could not reach the bucket.",
    "Run it again.",
  );
}

/** A key that ends in `/` keeps an empty folder listed. */
export function keysBelow(entries: Entries, folder: string): string[] {
  const prefix = `${folder}/`;
  return [...entries.keys()].filter((key) => key.startsWith(prefix));
}

function applied(entries: Iterable<Changes[number]>): Map<string, string | Listed> {
  const result = new Map<string, string | Listed>();
  for (const [key, value] of entries) value === null ? result.delete(key) : result.set(key, value);
  return result;
}

export class FolderState {
  #read?: Promise<{ head: Head; etag: string | null }>;
  #checkpoint?: { name: string; entries: Promise<Changes | undefined> };
  #merged?: { head: Head; entries: Map<string, string | Listed> };
  /** Changes that are written together with the next one. */
  #waiting: Changes = [];
  #queue: Promise<unknown> = Promise.resolve();
  /** The leases that this process has taken here. */
  readonly held = new Map<string, Holder>();

  constructor(
    private readonly bucket: Bucket,
    private readonly prefix: string,
    private readonly folder: string,
    private readonly checkServer: () => Promise<void>,
  ) {}

  #key(name: string): string {
    return `${this.prefix}${this.folder}/${name}`;
  }

  #damaged(problem: string, remedy: string): StorageError {
    return new StorageError(`${withoutSecrets(this.bucket.url(this.#key(STATE)))} ${problem}.`, remedy);
  }

  async #load(): Promise<{ head: Head; etag: string | null }> {
    const key = this.#key(STATE);
    let found = await this.bucket.get(key);
    // Starting from nothing would use the releases' numbers again. Another writer may just have created both.
    if (!found && isProduct(this.folder) && (await this.bucket.list(this.#key("v0"), { limit: 1 })).folders.length) {
      found = await this.bucket.get(key);
      const remedy = "Restore it. If these files were uploaded by hand, delete them and use `dataraft store copy`.";
      if (!found) throw this.#damaged("is missing, but there are releases beside it", remedy);
    }
    if (!found) return { head: { writes: [], leases: {}, entries: [] }, etag: null };
    return { head: parseStored<Head>(found.bytes, this.bucket.url(key), "entries"), etag: found.etag };
  }

  #current(): Promise<{ head: Head; etag: string | null }> {
    this.#read ??= this.#load().catch((error: unknown) => {
      this.#read = undefined;
      throw error;
    });
    return this.#read;
  }

  /** The next read asks the bucket again. While this process holds a product's lease, it has the latest state. */
  refresh(): void {
    if (!(isProduct(this.folder) && this.held.size)) this.#read = undefined;
  }

  async leases(): Promise<Head["leases"]> {
    return (await this.#current()).head.leases;
  }

  async etag(): Promise<string> {
    return (await this.#current()).etag ?? "";
  }

  #olderEntries({ checkpoint: name }: Head): Promise<Changes | undefined> {
    if (!name) return Promise.resolve([]);
    if (this.#checkpoint?.name === name) return this.#checkpoint.entries;
    const read = async (): Promise<Changes | undefined> => {
      const found = await this.bucket.get(this.#key(name));
      return found && parseStored<Pick<Head, "entries">>(found.bytes, this.bucket.url(found.key), "entries").entries;
    };
    const entries = read();
    this.#checkpoint = { name, entries };
    entries.catch(() => (this.#checkpoint = undefined));
    return entries;
  }

  /** Starts to read the checkpoint, which a later call will need. */
  async prefetch(): Promise<void> {
    void this.#olderEntries((await this.#current()).head);
  }

  async entries(): Promise<Entries> {
    const { head } = await this.#current();
    const older = await this.#olderEntries(head);
    if (!older) {
      // A writer has just replaced the checkpoint.
      this.#read = undefined;
      if ((await this.#current()).head.checkpoint !== head.checkpoint) return this.entries();
      throw this.#damaged(`needs ${head.checkpoint}, which is missing`, "Restore it from a backup.");
    }
    if (this.#merged?.head !== head)
      this.#merged = { head, entries: applied([...older, ...head.entries, ...this.#waiting]) };
    return this.#merged.entries;
  }

  /** Returns the head that follows, after writing its checkpoint if it has a new one. */
  async #next(head: Head, id: string, changes: Changes, leases = head.leases): Promise<Head> {
    const all = [...new Map([...head.entries, ...changes])];
    const entries = head.checkpoint ? all : [...applied(all)];
    const next = { writes: [id, ...head.writes].slice(0, WRITES_KEPT), leases, checkpoint: head.checkpoint, entries };
    const older = entries.length > MAX_ENTRIES && (await this.#olderEntries(head));
    if (!older) return next;
    const [name, merged] = [`_state/${id}.json`, [...applied([...older, ...entries])]];
    await this.bucket.put(this.#key(name), storedText({ entries: merged }));
    this.#checkpoint = { name, entries: Promise.resolve(merged) };
    return { ...next, checkpoint: name, entries: [] };
  }

  async #tryWrite(id: string, decide: (head: Head) => Promise<Update | undefined>): Promise<boolean | undefined> {
    const isFresh = !this.#read;
    const { head, etag } = await this.#current();
    if (head.writes.includes(id)) return true;
    if ([...this.held].some(([name, holder]) => head.leases[name] !== holder.id)) throw leaseLost();
    const update = await decide(head);
    if (!update) {
      this.#read = isFresh ? this.#read : undefined;
      return isFresh ? false : undefined;
    }
    const next = await this.#next(head, id, [...this.#waiting, ...(update.changes ?? [])], update.leases);
    const written = await this.bucket.put(this.#key(STATE), storedText(next), { expected: etag }).catch((error) => {
      this.#read = undefined;
      throw error;
    });
    this.#read = written === undefined ? undefined : Promise.resolve({ head: next, etag: written });
    const unused = next.checkpoint !== head.checkpoint && written !== undefined && head.checkpoint;
    if (unused) await this.bucket.delete(this.#key(unused)).catch(() => undefined);
    return written === undefined ? undefined : true;
  }

  /** `decide` sees the latest state, and may be called again. Returns false if it decides to write nothing. */
  #write(decide: (head: Head) => Promise<Update | undefined>): Promise<boolean> {
    const write = async (): Promise<boolean> => {
      await Promise.all([
        this.checkServer(),
        this.#current(),
        ...[...this.held.values()].map((one) => one.renewIfLate()),
      ]);
      const [id, waiting] = [uniqueSuffix(), this.#waiting.length];
      for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
        const isWritten = await this.#tryWrite(id, decide);
        if (isWritten) this.#waiting.splice(0, waiting);
        if (isWritten !== undefined) return isWritten;
        if (attempt) await sleep(Math.random() * Math.min(attempt * 20, 300));
      }
      throw this.#damaged("is being changed by too many writers", "Run the command again.");
    };
    const result = this.#queue.then(write);
    this.#queue = result.catch(() => undefined);
    return result;
  }

  /** Atomic and durable. With no changes, it only proves that the leases are still held. */
  async write(changes: Changes): Promise<void> {
    await this.#write(async () => ({ changes }));
  }

  /** Under a lease, the changes are seen here at once, and are stored with the next write. */
  async writeLater(changes: Changes): Promise<void> {
    if (!isProduct(this.folder) || !this.held.size) return this.write(changes);
    await this.#queue;
    this.#waiting.push(...changes);
    for (const [key, value] of changes)
      value === null ? this.#merged?.entries.delete(key) : this.#merged?.entries.set(key, value);
  }

  /** A failure does no harm, because no change that waits has to be durable. */
  async flush(): Promise<void> {
    if (this.#waiting.length) await this.write([]).catch(() => undefined);
  }

  update(decide: (entries: Entries) => Changes | undefined): Promise<boolean> {
    return this.#write(async () => {
      const changes = decide(await this.entries());
      return changes && { changes };
    });
  }

  /** Takes the lease unless it has changed hands since `former` was found to have ended. */
  async take(name: string, holder: Holder, former: string | undefined): Promise<boolean> {
    const isTaken = await this.#write(async ({ leases }) =>
      leases[name] === former ? { leases: { ...leases, [name]: holder.id } } : undefined,
    );
    if (isTaken) this.held.set(name, holder);
    return isTaken;
  }

  /** A failure does no harm: the lease ends with its session. */
  async release(name: string): Promise<void> {
    const without = async ({ leases: { [name]: _, ...leases } }: Head): Promise<Update> => ({ leases });
    await this.#write(without).catch(() => undefined);
    this.held.delete(name);
    if (!this.held.size) [this.#waiting, this.#merged] = [[], undefined];
  }
}
