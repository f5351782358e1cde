import type { Project } from "../../project/project.js";
import type { DeliveryOptions } from "../deliver/deliver.js";
import type { Actor } from "../exclusive.js";
import type { AcceptOptions, AcceptRequest } from "../plan/accept.js";
import type { BuildOptions, RunPlan } from "../plan/plan-run.js";
import type { WriterOptions } from "../shared/context.js";

export interface PublishOptions extends BuildOptions, WriterOptions, DeliveryOptions, AcceptOptions, Actor {
  /** Makes a release even if nothing has changed, or if a rollback withdrew the same content. */
  force?: boolean;
  /** An incremental product keeps none of its earlier deliveries. */
  afresh?: boolean;
  allowFuture?: boolean;
}

export interface PublishRequest extends RunPlan {
  project: Project;
  options: PublishOptions;
  /** The products that the user asked for. `force` and `afresh` apply to no others. */
  requested: readonly string[];
  accept?: AcceptRequest;
  isRefresh?: boolean;
}
