import type { AdapterSettings } from "../../adapters/protocol.js";
import type { TargetSpec } from "../../spec/definitions.js";
import { Endpoint, hasFileSettings } from "../../spec/endpoint.js";
import type { PathValues } from "../../spec/path-template.js";
import type { Settings } from "../../spec/project-settings.js";
import { withoutConnection } from "../../spec/remote-file.js";
import { type LocationRecord, Locations, locationId } from "../../store/locations.js";
import type { ReleaseEntry } from "../../store/rank.js";
import { tryRead } from "../../store/record-file.js";
import type { Releases } from "../../store/releases.js";

/** A port's target, for one release. */
export class PortTarget {
  readonly endpoint: Endpoint<"target">;
  /** As reports show it, with `${NAME}` not filled in. */
  readonly location: string;
  readonly #root: string;
  readonly #values: PathValues;

  constructor(
    { adapters, root }: Settings,
    target: TargetSpec,
    { id, businessDate }: Pick<ReleaseEntry, "id" | "businessDate">,
  ) {
    this.#root = root;
    this.#values = { businessDate, release: id };
    this.endpoint = new Endpoint(adapters, "target", target);
    this.location = this.endpoint.location(root, this.#values);
  }

  /** Names the location to which the variables point now. Throws if one is not set. */
  get id(): string {
    return locationId(this.endpoint.resolvedLocation(this.#root, this.#values));
  }

  /** The settings that the adapter gets, with all variables filled in. */
  get settings(): AdapterSettings {
    return this.endpoint.resolved(this.#values);
  }

  /** Whether a write replaces everything at the location, and not only the rows of its own date. */
  get replacesAll(): boolean {
    return this.endpoint.repeat !== "append" && this.endpoint.repeat !== "deduplicate";
  }

  /** Local or remote. */
  get #isFile(): boolean {
    const { isFile, isFolder } = this.endpoint.describe(this.#root);
    return hasFileSettings(this.endpoint.adapter) || Boolean(isFile && !isFolder);
  }

  get isPlainFile(): boolean {
    return this.#isFile && !this.endpoint.describe(this.#root).table;
  }

  /** Whether it is a file with a date or release in its path. A consumer may remove it, and must not get it twice. */
  get isCollectable(): boolean {
    const { place } = this.endpoint.describe(this.#root);
    return this.#isFile && place !== this.endpoint.describe(this.#root, this.#values).place;
  }

  /** The settings that decide what is written, as one text to compare. */
  get dialect(): string {
    const { name, adapter, shown } = this.endpoint;
    const own: AdapterSettings = hasFileSettings(adapter) ? withoutConnection(shown) : shown;
    const { [name]: place, overwrite, timeout, ...settings } = own;
    return JSON.stringify(Object.entries(settings).sort());
  }

  /** The location's record. If it has none, the latest record of a location that the spec writes the same way. */
  async lastRecord(releases: Releases): Promise<LocationRecord | undefined> {
    const locations = new Locations(releases);
    const id = await tryRead(() => this.id);
    return (
      (id instanceof Error ? undefined : await locations.find(id)) ?? (await locations.writtenAs(this.location))[0]
    );
  }
}
