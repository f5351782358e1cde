// What a release read. That can differ from the spec, for example after `publish --source`.

import type { AdapterSettings } from "../../adapters/protocol.js";
import { count, releaseName } from "../../base/words.js";
import { fileNode, type LineageNode } from "../../queries/lineage.js";
import { Endpoint } from "../../spec/endpoint.js";
import type { Settings } from "../../spec/project-settings.js";
import type { FileEvidence, InputEvidence } from "../../store/records/evidence.js";
import type { Built } from "./released.js";

export interface InputRead {
  product: string;
  input: string;
  /** The file, the pattern of several files, the table or the pinned release. */
  location: string;
  /** Absent for a pinned release. */
  node?: LineageNode;
  /** The first of several files. */
  files: string[];
  file_count: number;
  rows?: number;
  /** It was given with `--source`. */
  swapped: boolean;
}

const MAX_FILES = 10;

/** A column can take its values from the names of files, and from folders such as `region=north`. */
function namesHoldValues(spec: AdapterSettings, files: readonly FileEvidence[]): boolean {
  const columns = Object.values(spec.columns ?? {});
  return columns.some((column) => column?.from) || files.some(({ path }) => path.includes("="));
}

function inputRead(settings: Settings, built: Built, evidence: InputEvidence, isClassified: boolean): InputRead[] {
  const { name } = evidence;
  const read = { product: built.id, input: name, files: [], file_count: 0, swapped: false };
  if ("product" in evidence) return evidence.release ? [{ ...read, location: releaseName(evidence) }] : [];
  if ("table" in evidence) return [{ ...read, location: evidence.table, node: fileNode(evidence.table) }];

  const { files, swapped = false } = evidence;
  const spec = ((name === "source" ? built.definition.source : built.definition.inputs?.[name]) ??
    {}) as AdapterSettings;
  // The files of a database or an API are only copies, and their names say nothing.
  const hasNames = (swapped || "file" in spec) && !(isClassified && namesHoldValues(spec, files));
  const paths = hasNames ? files.map(({ path }) => path) : [];
  const written = swapped
    ? `${count(files.length, "file")} given with --source`
    : new Endpoint(settings.adapters, "source", spec).location(settings.root, {
        businessDate: built.manifest.delivered_date,
      });
  const location = (paths.length === 1 && paths[0]) || written;
  return [
    {
      ...read,
      location,
      node: fileNode(location),
      files: paths.length > 1 ? paths.slice(0, MAX_FILES) : [],
      file_count: "file" in spec || swapped ? files.length : 0,
      rows: files.every(({ rows }) => rows !== undefined)
        ? files.reduce((sum, { rows = 0 }) => sum + rows, 0)
        : undefined,
      swapped,
    },
  ];
}

/** Products that were built in the same run are not listed, but their own inputs are. */
export function inputsRead(
  settings: Settings,
  builds: readonly Built[],
  isClassified: (built: Built) => boolean,
): InputRead[] {
  return builds.flatMap((built) =>
    built.inputs.flatMap((evidence) => inputRead(settings, built, evidence, isClassified(built))),
  );
}
