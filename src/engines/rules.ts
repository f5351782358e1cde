import type { Contract, Input, Product } from "../spec/definitions.js";
import type { Diagnostics } from "../spec/diagnostic.js";
import type { SqlCheck } from "../sql/analyser.js";

/** Everything that validation does differently for each engine. */
export interface EngineRules {
  /** Reports what the engine does not support, so that a run does not fail halfway. */
  checkSpecs(products: readonly Product[], contracts: readonly Contract[], diagnostics: Diagnostics): void;
  checkSql?: SqlCheck;
  /** Whether the input is a table on the engine's server, which a test cannot read. */
  isServerTable?(input: Input): boolean;
  /** The settings under `engine` that name a local file, by key. */
  localFiles?: Record<string, string | undefined>;
}
