// A lock is a small DuckDB file that is held open for writing, so the kernel releases it whenever its process ends.
// Never delete a lock file or open it in another way: both break the lock.

import { existsSync, linkSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import { errorCode } from "../../base/errors.js";
import { makeFolder, stagingPath, sync } from "../../base/files.js";
import { identifier, literal } from "../../base/quote.js";
import { type Connection, Database } from "../../engines/duckdb/database.js";
import { EngineError } from "../../engines/engine-error.js";
import { Leases } from "../leases.js";

/** The kernel's locks belong to a process, so callers within one must exclude each other here. */
const heldInProcess = new Set<string>();

export class Locks extends Leases {
  protected readonly pauseMs = 50;
  readonly #held = new Map<string, string>();
  #attachCount = 0;

  private constructor(
    private readonly folder: string,
    private readonly database: Database,
    private readonly session: Connection,
  ) {
    super();
  }

  static async open(folder: string, given?: Database): Promise<Locks> {
    makeFolder(folder);
    const database = given ?? (await Database.open({ threads: "1" }));
    return new Locks(realpathSync(folder), database, await database.connect());
  }

  /** The file is written first and then linked into place, so that no process opens a partial file. */
  async #create(path: string): Promise<void> {
    const staged = stagingPath(path);
    try {
      await this.session.rows(`attach ${literal(staged)} as staged; detach staged`);
      sync(staged);
      linkSync(staged, path);
    } catch (error) {
      if (errorCode(error) !== "EEXIST") throw error;
    } finally {
      rmSync(staged, { force: true });
    }
  }

  async tryTake(name: string): Promise<boolean> {
    const path = join(this.folder, `${name}.lock`);
    if (heldInProcess.has(path)) return false;
    heldInProcess.add(path);
    try {
      if (!existsSync(path)) await this.#create(path);
      const alias = identifier(`lock_${this.#attachCount++}`);
      await this.session.rows(`attach ${literal(path)} as ${alias} (type duckdb)`);
      this.#held.set(path, alias);
      return true;
    } catch (error) {
      heldInProcess.delete(path);
      if (error instanceof EngineError && /Could not set lock|already open in/.test(error.raw)) return false;
      throw error;
    }
  }

  async takeFirstFree(nameOf: (slot: number) => string): Promise<string> {
    for (let slot = 0; ; slot++) if (await this.tryTake(nameOf(slot))) return nameOf(slot);
  }

  async release(name: string): Promise<void> {
    const path = join(this.folder, `${name}.lock`);
    const alias = this.#held.get(path);
    if (!alias) return;
    await this.session.rows(`detach ${alias}`);
    this.#held.delete(path);
    heldInProcess.delete(path);
  }

  /** The kernel's locks never expire. */
  throwIfExpired(): void {}

  async close(): Promise<void> {
    try {
      if (this.#held.size)
        await this.session.rows([...this.#held.values()].map((alias) => `detach ${alias}`).join(";"));
      this.database.closeSoon();
    } catch {
      // After an internal error, DuckDB refuses every statement.
      this.database.close();
    }
    for (const path of this.#held.keys()) heldInProcess.delete(path);
    this.#held.clear();
  }
}
