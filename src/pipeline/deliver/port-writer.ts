// Brings one location up to date. Each write is recorded before and after, so a kill loses and repeats nothing.
import { adapterError } from "../../adapters/failure.js";
import type { Target, Transaction, Write } from "../../adapters/protocol.js";
import { writeTarget } from "../../adapters/writing.js";
import { DataRaftError } from "../../base/errors.js";
import { list } from "../../base/words.js";
import { escapedMessage } from "../../formats/csv/formulas.js";
import { verifiedManifest } from "../../store/integrity.js";
import { type LocationRecord, Locations, type PortWrite, writesOf } from "../../store/locations.js";
import type { Manifest } from "../../store/records/manifest.js";
import type { PortReport } from "../../store/records/run-report.js";
import type { Releases } from "../../store/releases.js";
import { adapterContext, type RunContext } from "../shared/context.js";
import { deliveryOf } from "./delivery.js";
import {
  hasRelease,
  inspectLocation,
  type LocationState,
  pendingDates,
  withdrawnDates,
  withPending,
} from "./location-state.js";
import type { PortTarget } from "./port-target.js";

type Receipt = Pick<PortReport, "sha256" | "escaped" | "delivered_at">;

/** A transaction that several writers share. What they have written is recorded only after its commit. */
export interface SharedTransaction {
  transaction: Transaction;
  afterCommit: (() => Promise<void>)[];
}

function inTransaction(role: Target, { transaction }: SharedTransaction): Target {
  const leftToCaller = async (): Promise<void> => undefined;
  return {
    ...role,
    stage: async (settings, delivery) => ({
      ...(await transaction.write(settings, delivery)),
      commit: leftToCaller,
      abort: leftToCaller,
    }),
    removeDates: role.removeDates && (async (settings, dates) => transaction.removeDates?.(settings, dates)),
  };
}

export class PortWriter {
  readonly warnings: string[] = [];
  readonly #role: Target;
  /** When the rows arrived, if an earlier attempt had written them. */
  #since?: Date;
  #record: LocationState["record"];

  private constructor(
    private readonly run: RunContext,
    private readonly releases: Releases,
    private readonly to: PortTarget,
    private readonly state: LocationState,
    private readonly shared?: SharedTransaction,
  ) {
    this.#role = shared ? inTransaction(to.endpoint.role, shared) : to.endpoint.role;
    this.#record = state.record;
  }

  /** The caller holds the product's lock. */
  static async open(
    run: RunContext,
    releases: Releases,
    to: PortTarget,
    shared?: SharedTransaction,
  ): Promise<PortWriter> {
    const context = { ...adapterContext(run), quick: false };
    const state = await inspectLocation({ settings: run.settings, releases, context }, to);
    return new PortWriter(run, releases, to, state, shared);
  }

  async #save(changes: Partial<LocationRecord>): Promise<void> {
    this.#record = { ...this.#record, ...changes };
    await new Locations(this.releases).save(this.#record, "written" in changes && !changes.intent);
  }

  async #afterCommit(record: () => Promise<void>): Promise<void> {
    if (this.shared) this.shared.afterCommit.push(record);
    else await record();
  }

  async #forget(dates: readonly string[]): Promise<void> {
    const kept = Object.entries(this.#record.dates ?? {}).filter(([date]) => !dates.includes(date));
    if (dates.length) await this.#save({ dates: Object.fromEntries(kept) });
  }

  /** Returns when the rows arrived, if an earlier attempt had written them. */
  async #write(manifest: Manifest, port: string, redeliver: boolean): Promise<Date | undefined> {
    const [to, role] = [this.to, this.#role];
    const { release, business_date: date, rows } = manifest;
    const { written, intent, dates } = this.#record;
    const earlier = writesOf(this.#record);
    const delivery = { ...(await deliveryOf(this.run, this.releases, manifest, port, this.#record)), redeliver };
    const found = await role.find?.(to.settings, delivery);
    const ours =
      found && earlier.find((write) => write.release === found.write.release && write.sha256 === found.write.sha256);
    const receipt = (write: PortWrite): Promise<void> =>
      this.#save({
        written: write,
        intent: undefined,
        dates: to.replacesAll ? undefined : { ...this.#record.dates, [date]: { release, rows } },
      });
    // An earlier attempt wrote the release, but was killed before it recorded that.
    if (ours?.release === release && ours.dialect === to.dialect) {
      await receipt({ ...ours, mark: found?.write.mark ?? ours.mark });
      return found?.since;
    }

    const writeOf = ({ sha256, escaped, mark }: Omit<Write, "release">): PortWrite => ({
      port,
      release,
      dialect: to.dialect,
      sha256,
      escaped,
      mark,
    });
    const staged = await writeTarget(role, to.settings, delivery, async (next) => {
      // If the consumer has already collected a file with the same bytes, it is not written again.
      if (this.state.status === "collected" && !intent && next.sha256 && next.sha256 === written?.sha256) return false;
      await this.#save({
        written: ours ?? written,
        intent: writeOf(next),
        dates: to.replacesAll ? dates : { ...dates, [date]: { release, rows, pending: true } },
      });
      return true;
    });
    await this.#afterCommit(() => receipt(writeOf(staged)));
    if (staged.escaped)
      this.warnings.push(
        `${escapedMessage(to.location, staged.escaped)} For exact values, set \`formulas: keep\` on the target.`,
      );
    return undefined;
  }

  /** Writes the oldest date first. A damaged release does not stop the other dates. */
  async #writePendingDates(own: Manifest, port: string, redeliver: boolean): Promise<void> {
    const { releases } = this;
    const pending = pendingDates(this.#record);
    if (!hasRelease(this.#record, this.to, own.release)) pending.push(own.business_date);
    // An unfinished write comes first, while the adapter can still recognise it.
    const unfinished = releases.find(this.#record.intent?.release ?? "")?.businessDate;
    const pruned: string[] = [];
    let damage: DataRaftError | undefined;
    for (const date of new Set([...pending.filter((one) => one === unfinished), ...pending.sort()])) {
      const entry = releases.ofDate(date).at(-1);
      if (!entry) continue;
      if (releases.isPruned(entry.id)) pruned.push(date);
      else if (entry.id === own.release) await this.#write(own, port, redeliver);
      else {
        const manifest = await verifiedManifest(releases, entry, this.run.signal).catch((error: unknown) => {
          if (!(error instanceof DataRaftError)) throw error;
          damage ??= error;
        });
        if (manifest) await this.#write(manifest, port, redeliver);
      }
    }
    await this.#forget(pruned);
    if (pruned.length)
      this.warnings.push(`${this.to.location} did not get ${list(pruned)} back, because those releases were pruned.`);
    if (damage) throw damage;
  }

  async #removeWithdrawnDates(): Promise<void> {
    const role = this.#role;
    const dates = withdrawnDates(this.releases, this.#record);
    if (!dates.length || (this.state.status !== "missing" && !role.removeDates)) return;
    if (this.state.status !== "collected") await role.removeDates?.(this.to.settings, dates, adapterContext(this.run));
    await this.#afterCommit(() => this.#forget(dates));
  }

  /** Removes withdrawn dates, unless someone else has changed the location. Returns where withdrawn rows remain. */
  async clearWithdrawn(): Promise<string[]> {
    const { to, releases, state } = this;
    if (state.status === "verified") await this.#removeWithdrawnDates();
    else if (state.status !== "modified") return [];
    if (!to.replacesAll) return withdrawnDates(releases, this.#record).map((date) => `${to.location} (${date})`);
    return releases.withdrawals().has(this.#record.written?.release ?? "") ? [to.location] : [];
  }

  async #deliver(manifest: Manifest, port: string, isRedeliverRequested: boolean): Promise<Date | undefined> {
    const { to, state } = this;
    const { written, intent } = state.record;
    // --redeliver does not replace a location that this port never wrote to.
    const redeliver = isRedeliverRequested && written !== undefined;
    if (state.status === "modified" && !redeliver && !to.settings.overwrite) {
      const retention = state.damagedDates.length ? " If old dates were deleted on purpose, prune their releases." : "";
      const remedy = `Keep a copy of what you need from it, then run \`dataraft retry --redeliver\` to replace it.${retention}`;
      throw new DataRaftError("unavailable", state.message, remedy);
    }
    // With the other modes, a repeated write would add the rows twice or be refused.
    const isRepeatable = to.endpoint.repeat === "overwrite" || to.endpoint.repeat === "deduplicate";
    const repeats = redeliver && (isRepeatable || state.status === "collected");
    // Recorded first, so that the next attempt finishes the work if this one fails.
    if (repeats || state.status === "modified" || state.status === "missing") {
      const dates = withPending(state.record, [...state.damagedDates, ...(repeats ? [manifest.business_date] : [])]);
      await this.#save({ intent: intent ?? written, ...(to.replacesAll ? {} : { dates }) });
    }
    if (to.replacesAll)
      return hasRelease(this.#record, to, manifest.release) ? undefined : this.#write(manifest, port, redeliver);
    await this.#writePendingDates(manifest, port, redeliver);
    await this.#removeWithdrawnDates();
    return undefined;
  }

  /** Writes the release unless the location has it, and restores whatever else the location has lost. */
  async deliver(manifest: Manifest, port: string, redeliver = false): Promise<this> {
    try {
      this.#since = await this.#deliver(manifest, port, redeliver);
      return this;
    } catch (error) {
      throw adapterError(error, this.to.endpoint.name);
    }
  }

  /** What the location has, once the write is committed. */
  get receipt(): Receipt {
    const { sha256, escaped } = this.#record.written ?? {};
    return { sha256, escaped, delivered_at: (this.#since ?? new Date()).toISOString() };
  }
}
