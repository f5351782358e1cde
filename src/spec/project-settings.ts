// What dataraft.yaml says, for the chosen environment.
import type { AdapterSettings, Adapters } from "../adapters/protocol.js";
import type { AnomalyMode, Definition } from "./definitions.js";
import type { Diagnostic } from "./diagnostic.js";
import type { AlertKind } from "./schema/alert.js";
import type { HooksSpec } from "./schema/catalog.js";
import type { EngineSpec } from "./schema/trino.js";
import type { PlainVariables, Variables } from "./variables.js";

export interface AlertDestination {
  service: "slack" | "teams" | "webhook";
  /** As written, perhaps with variables. It is a secret. */
  url: string;
  on: AlertKind[];
  /** In seconds. */
  timeout: number;
}

export interface Environment {
  name: string;
  /** The releases folders of the other environments, by their names. */
  otherStores?: ReadonlyMap<string, string>;
  /** The environment whose releases it reads, with today's specs as that environment has them. */
  defer?: { name: string; settings: Settings; definitions: ReadonlyMap<string, Definition> };
}

export interface Settings {
  name: string;
  timezone: string;
  /** Absolute paths. */
  root: string;
  specs: string;
  releases: string;
  scratch: string;
  /** Files and folders whose .sql files are not products. */
  ignoredSql?: string[];
  /** Why `releases` or `scratch` cannot be used: no environment is chosen, or a variable is not set. */
  storeError?: Error;
  environment?: Environment;
  adapters: Adapters;
  anomalies?: AnomalyMode;
  /** False if no result is saved for later publications. */
  cache?: boolean;
  engine?: EngineSpec;
  catalogs?: AdapterSettings[];
  hooks?: HooksSpec;
  alerts: AlertDestination[];
  variables: Variables;
  /** What the project was loaded with. Pass it on when the specs are read again. */
  loadOptions: LoadOptions;
}

export interface LoadOptions {
  /** One of the `environments` in dataraft.yaml. Default: its `default_environment`. */
  env?: string;
  /** If set, a project whose only problems are in tests loads without those tests, and this gets the problems. */
  onBrokenTests?(diagnostics: Diagnostic[]): void;
  /** Replaces the values of variables that dataraft.yaml declares. */
  vars?: PlainVariables;
}
