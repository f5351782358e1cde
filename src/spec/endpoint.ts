// An input, a target or a catalog as a spec writes it: one key names the adapter, and the others are its settings.
import { fileSource } from "#settings";
import type { Adapter, AdapterSettings, Adapters, Description, Repeat, Role } from "../adapters/protocol.js";
import { withEnvironment } from "../base/environment.js";
import { DataRaftError } from "../base/errors.js";
import { HIDDEN, hidePasswords, registerPasswords, registerSecret } from "../base/secrets.js";
import type { Diagnostics } from "./diagnostic.js";
import { checkPath, fillPath, type PathValues, usesBusinessDate } from "./path-template.js";
import type { Place } from "./place.js";

export type RoleName = "source" | "target" | "catalog";

/** The settings that every input has. DataRaft applies them itself, so adapters can ignore them. */
export const READING_KEYS = [
  "contract",
  "columns",
  "extra",
  "nulls",
  "date_format",
  "timestamp_format",
  "spellings",
  "ambiguous_time",
] as const;

const SECRET_SETTING = /^(.*_)?(password|secret|token)$/i;
const SECRET_HEADER = /auth|key|token|secret|password|cookie|credential|signature/i;

/** The first key that names an adapter. */
export function adapterNameIn(spec: object, adapters: Adapters): string | undefined {
  return Object.keys(spec).find((key) => key === "product" || adapters.has(key));
}

/** Whether the adapter's settings describe a file and its format, which DataRaft itself parses or writes. */
export function hasFileSettings(adapter: Adapter | undefined): boolean {
  return adapter?.source?.schema === fileSource;
}

function mapTexts<T>(value: T, change: (text: string, path: string[]) => string, path: string[] = []): T {
  if (typeof value === "string") return change(value, path) as T;
  if (!value || typeof value !== "object") return value;
  const entries = Object.entries(value).map(([key, inner]) => {
    const isReading = !path.length && (READING_KEYS as readonly string[]).includes(key);
    return [key, isReading ? inner : mapTexts(inner, change, [...path, key])] as const;
  });
  return (Array.isArray(value) ? entries.map(([, inner]) => inner) : Object.fromEntries(entries)) as T;
}

function locationOf({ place, table, query }: Description): string {
  return table || query ? `${place}#${table ?? "query"}` : place;
}

export class Endpoint<Name extends RoleName = RoleName> {
  /** The adapter's name. */
  readonly name: string;
  readonly adapter?: Adapter;

  constructor(
    adapters: Adapters,
    private readonly roleName: Name,
    readonly spec: AdapterSettings,
  ) {
    this.name = adapterNameIn(spec, adapters) ?? Object.keys(spec)[0] ?? "";
    this.adapter = adapters.get(this.name);
  }

  /** A record may name an adapter that the project no longer loads. */
  get role(): NonNullable<Adapter[Name]> {
    const role = this.adapter?.[this.roleName];
    if (role) return role;
    const remedy = "List its module under adapters in dataraft.yaml; `dataraft validate` says whether it loads.";
    throw new DataRaftError("unavailable", `No adapter has the ${this.roleName} ${this.name}.`, remedy);
  }

  get #known(): Role<AdapterSettings> | undefined {
    return this.adapter?.[this.roleName];
  }

  /** Whether the text is a secret that is written directly in the spec. */
  #isSecret(text: string, path: string[]): boolean {
    return !text.includes("${") && this.#isSecretSetting(path);
  }

  #isSecretSetting([key = "", inner]: string[]): boolean {
    if (key === this.name) return false;
    const { properties } = (this.#known?.schema ?? {}) as { properties?: Record<string, { writeOnly?: boolean }> };
    return Boolean(properties?.[key]?.writeOnly) || SECRET_SETTING.test(key) || SECRET_HEADER.test(inner ?? "");
  }

  /** The settings as they may be shown and stored. */
  get shown(): AdapterSettings {
    return mapTexts(this.spec, (text, path) => (this.#isSecret(text, path) ? HIDDEN : hidePasswords(text)));
  }

  /** Whether the settings depend on the business date. */
  get isDated(): boolean {
    let isDated = false;
    mapTexts(this.spec, (text) => {
      isDated ||= usesBusinessDate(text) || /\$business_date\b/.test(text);
      return text;
    });
    return isDated;
  }

  get repeat(): Repeat | undefined {
    return this.adapter?.target?.repeat(this.spec);
  }

  /** Without `values`, placeholders stay as written. */
  describe(root: string, values?: PathValues): Description {
    const settings = values ? mapTexts(this.shown, (text) => fillPath(text, values)) : this.shown;
    return this.#known?.describe(settings, { root }) ?? { place: String(settings[this.name]) };
  }

  /** The location as reports and records show it. */
  location(root: string, values?: PathValues): string {
    return locationOf(this.describe(root, values));
  }

  /** A target's location with `${NAME}` filled in. It may hold secrets, so only its hash may be stored or shown. */
  resolvedLocation(root: string, values: PathValues): string {
    const settings = mapTexts(this.spec, (text, path) =>
      this.#isSecretSetting(path) ? HIDDEN : withEnvironment(fillPath(text, values)),
    );
    const identity = this.adapter?.target?.identify?.(settings, { root });
    const withoutPasswords = mapTexts(settings, (text) => hidePasswords(text));
    return identity ?? locationOf(this.role.describe(withoutPasswords, { root }));
  }

  /** The settings to pass to the adapter. After this call, their secrets are removed from every message. */
  resolved(values?: PathValues): AdapterSettings {
    return mapTexts(this.spec, (text, path) => {
      if (this.#isSecret(text, path)) registerSecret(text, HIDDEN);
      return registerPasswords(withEnvironment(values ? fillPath(text, values) : text));
    });
  }

  /** `placeholders` lists the placeholders that the settings may use. */
  check(at: Place, placeholders: readonly string[], diagnostics: Diagnostics): void {
    mapTexts(this.spec, (text, path) => {
      checkPath(text, at.get(...path), placeholders, diagnostics);
      return text;
    });
    for (const { key, message, remedy } of this.#known?.check?.(this.spec) ?? [])
      diagnostics.report("invalid-value", at.get(key), message, remedy);
  }
}
