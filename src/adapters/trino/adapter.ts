// A table or view of the project's own engine. Its rows stay in the cluster, so it works only with `engine`.
import { trinoSource, trinoTarget } from "#settings";
import { DataRaftError } from "../../base/errors.js";
import { trinoName } from "../../base/table-name.js";
import type { TrinoSourceSpec, TrinoTargetSpec } from "../../spec/schema/trino.js";
import type { Adapter, Description, SettingProblem, Source, Target } from "../protocol.js";

function describe({ trino }: TrinoSourceSpec): Description {
  return {
    place: trino
      .split(/(\$\{\w+\})/)
      .map((part, index) => (index % 2 ? part : part.toLowerCase()))
      .join(""),
    isOnCluster: true,
  };
}

function check(settings: TrinoSourceSpec): SettingProblem[] {
  if (trinoName(settings).length === 3 || settings.trino.includes("${")) return [];
  return [{ key: "trino", message: "This is not a fully qualified name.", remedy: "Write it as catalog.schema.name." }];
}

function failOutsideCluster(): never {
  const remedy = "Use run or publish. A test gives it rows or a file, and profile takes a release, as in X@v1.";
  throw new DataRaftError("usage", "A table or view of Trino is used only by a run inside the cluster.", remedy);
}

const source: Source<TrinoSourceSpec> = {
  schema: trinoSource,
  describe,
  check,
  read: async () => failOutsideCluster(),
};

const target: Target<TrinoTargetSpec> = {
  schema: trinoTarget,
  describe,
  check,
  repeat: () => "overwrite",
  isView: true,
  stage: async (settings, delivery) => (await import("./view.js")).stage(settings, delivery),
  contents: async (settings, context) => (await import("./view.js")).contents(settings, context),
};

export const trino: Adapter = {
  name: "trino",
  capabilities: { read: true, write: true, transactions: true },
  source,
  target,
  example: failOutsideCluster,
};
