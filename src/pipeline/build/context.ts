import type { StoredFlow } from "../../compile/flow.js";
import type { Engine } from "../../engines/engine.js";
import type { Origins } from "../../engines/origins.js";
import type { Project } from "../../project/project.js";
import type { Column, Product } from "../../spec/definitions.js";
import type { Sources } from "../plan/sources.js";
import type { RunContext } from "../shared/context.js";
import type { CheckRunner, CheckScope } from "./check-runner.js";
import type { StreamedRelease } from "./streamed-release.js";

/** A `references` check that has to wait for a product which is built later. */
export interface DeferredReference {
  flow: StoredFlow;
  column: Column;
  scope: CheckScope;
}

/** What the steps of building one product share. */
export interface Build {
  /** A baseline that cannot be read does not stop the build. */
  force?: boolean;
  context: RunContext;
  /** Where the product is computed and checked. */
  engine: Engine;
  project: Project;
  sources: Sources;
  origins: Origins;
  /** The accepted rows of the products built so far, by id. See InputTables for those that are also inputs. */
  accepted: ReadonlyMap<string, StoredFlow>;
  /** The same, but an incremental product has only the delivery of the run's date. */
  deliveries: ReadonlyMap<string, StoredFlow>;
  /** Whether another product has failed in this run. */
  hasFailed(id: string): boolean;
  product: Product;
  /** The tables that this product's SQL can read, by case-folded name. */
  tables: Map<string, StoredFlow>;
  checker: CheckRunner;
  deferred: DeferredReference[];
  /** The accepted rows go into a release, and nothing else reads them. */
  isOnlyReleased?: boolean;
  /** Set if the rows may be written straight to the file of the release. */
  streamed?: StreamedRelease;
}

export function reportStep({ context, product }: Build, doing: string): void {
  context.onProgress?.({ type: "step", product: product.id, doing });
}
