// What the store needs from a disk or a bucket. A key is a relative path with `/` between its parts.
import type { Database } from "../engines/duckdb/database.js";

/** Named locks. A lease has one holder at a time, and becomes free when its holder's process ends. */
export interface Leases {
  tryTake(name: string): Promise<boolean>;
  /** `deadline` is on the clock of performance.now(). */
  take(name: string, deadline: number, signal?: AbortSignal): Promise<boolean>;
  /** Takes the first free lease of a numbered series, and returns its name. */
  takeFirstFree(nameOf: (slot: number) => string): Promise<string>;
  release(name: string): Promise<void>;
  /** Releases all of them. */
  close(): void;
}

/** A restricted object holds classified values, so only its owner and the owner's team may read it. */
export interface ObjectStore {
  get(key: string): Promise<Buffer | undefined>;
  exists(key: string): Promise<boolean>;
  /** The names of the objects and folders directly in a folder, in any order. Temporary names start with a dot. */
  list(folder: string): Promise<string[]>;
  /** The SHA-256 of an object of any size. */
  hash(key: string, signal?: AbortSignal): Promise<string | undefined>;
  size(key: string): Promise<number | undefined>;
  /** A cheap value that changes when a name in the folder does, or when something whose name is `wanted` is written. */
  stamp(folder: string, wanted?: (name: string) => boolean): Promise<string>;

  /** Atomic and durable. It replaces the object, so writers of the same key must hold a lease. */
  put(key: string, content: string): Promise<void>;
  /** Atomic and durable. Of several concurrent writers, only one gets true. */
  putIfAbsent(key: string, content: string, isRestricted?: boolean): Promise<boolean>;
  /** Durable, and needs no lease. Its cost does not grow with the log. If it fails, part of the text may remain. */
  append(key: string, text: string): Promise<void>;
  /** Renames an object or a folder. Of several concurrent callers, only one gets true. */
  move(from: string, to: string): Promise<boolean>;
  /** A missing object is not an error. Unless `isDurable`, the object may be back after a power failure. */
  delete(key: string, isDurable?: boolean): Promise<void>;

  /** The folder is listed from now on, even while it is empty. Writing an object does not need this. */
  createFolder(folder: string): Promise<void>;
  deleteFolder(folder: string): Promise<void>;
  deleteFolderIfEmpty(folder: string): Promise<void>;

  /** A local file with the object's bytes, for the engine to read. */
  localFile(key: string): Promise<string>;
  /** Creates an object from the local file that `write` fills. It is not atomic, and not durable before `persist`. */
  putFile<T>(key: string, write: (file: string) => Promise<T>, isRestricted: boolean): Promise<T>;
  persist(key: string, signal?: AbortSignal): Promise<{ sha256: string; bytes: number }>;
  restrict(key: string): Promise<void>;
  isUnrestricted(key: string): Promise<boolean>;

  /**
   * Starts a new folder whose objects appear together. Returns the folder in which to write them until the commit.
   * The caller holds a lease on the parent folder. What an earlier, unfinished attempt left there is discarded.
   */
  beginFolder(folder: string): Promise<string>;
  /** Adds the folder's last object, its manifest. This is the commit: it is atomic and durable. */
  commitFolder(folder: string, name: string, content: string): Promise<void>;
  /** Discards the new folder, unless it was committed. */
  abortFolder(folder: string): Promise<void>;
  /** Removes a committed folder in one step. The caller holds a lease on the parent folder. */
  retractFolder(folder: string): Promise<void>;

  /** Starting DuckDB is slow, so the caller may pass an open instance. `Leases.close` then closes that instance. */
  openLeases(database?: Database): Promise<Leases>;
  /** The folders that hold the files of `localFile` and `putFile`. */
  localFolders(): string[];
  /** Where a key is, for messages. */
  describe(key: string): string;
}
