import * as validators from "#validators";
import { Diagnostics, type SourceFile } from "./diagnostic.js";
import { type Environments, inEnvironment } from "./environments.js";
import { fillVariables } from "./fill-variables.js";
import { readZone } from "./names.js";
import { Place } from "./place.js";
import type { LoadOptions } from "./project-settings.js";
import type { ProjectSpec } from "./schema/project.js";
import { ignoringErrors, validateDocument } from "./validate-document.js";
import { readVariables, type Variables, withOverrides } from "./variables.js";
import { parseDocuments } from "./yaml.js";

export interface Configuration {
  spec: ProjectSpec;
  at: Place;
  variables: Variables;
  environments?: Environments;
}

export interface ReadOptions extends LoadOptions {
  /** The specs are those of an earlier commit or another environment, which may lack what the other options name. */
  isEarlier?: boolean;
  /** The project's own adapters are not loaded, because that runs their code. Their settings are then not checked. */
  skipsAdapters?: boolean;
}

/** Reads only the line with `specs` from a broken dataraft.yaml, so that the products can still be found. */
function specsSettingOf(file: SourceFile): Omit<Configuration, "variables"> {
  const { 0: line = "", index = 0 } = /^specs:.*/m.exec(file.text) ?? {};
  const [document] = parseDocuments({ ...file, text: line }, new Diagnostics()).documents;
  const specs = document?.child("specs")?.scalar;
  const at = new Place(file, index, index + line.length);
  return { spec: specs && typeof specs === "string" ? { specs } : {}, at };
}

/** Reads dataraft.yaml. An absent file counts as an empty one. */
export function readConfiguration(
  file: SourceFile,
  diagnostics: Diagnostics,
  options: ReadOptions = {},
): Configuration {
  const { documents, whole } = parseDocuments(file, diagnostics);
  const [first, second] = documents;
  if (second) {
    const remedy = "Move this one to the specs folder.";
    diagnostics.report("invalid-yaml", second, "dataraft.yaml holds one document.", remedy);
  }
  const { document: written, environments } = inEnvironment(
    first,
    options.env,
    !whole || Boolean(options.isEarlier),
    diagnostics,
  );
  const isComplete = whole && Boolean(written || !first);
  const declared = readVariables(written?.child("vars"), diagnostics);
  const given = Object.entries(options.vars ?? {}).filter(
    ([name]) => (isComplete && !options.isEarlier) || declared.has(name),
  );
  const variables = withOverrides(declared, Object.fromEntries(given));
  const at = written && fillVariables(written, variables, diagnostics);
  // Catalogs are validated later, after the project's own adapters have loaded. Variables already are.
  const validate = ignoringErrors(validators.project, ({ instancePath }) => /^\/(catalogs|vars)\//.test(instancePath));
  const spec = at && validateDocument<ProjectSpec>(at, validate, diagnostics);
  if (!at || !spec) return { ...specsSettingOf(file), variables };
  return {
    spec: { ...spec, timezone: readZone(spec.timezone, at.get("timezone"), diagnostics) },
    at,
    variables,
    environments,
  };
}
