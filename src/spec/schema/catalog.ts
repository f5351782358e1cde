// The settings of the built-in catalogs, and hooks.
import type { Static } from "typebox";
import * as S from "./parts.js";

const { optional, required } = S;

const access = {
  token: optional(S.Name, "A bearer token, such as ${CATALOG_TOKEN}."),
  timeout: optional(S.Seconds, "Seconds to wait for each event. Default: 3, and 10 in retry."),
};

export const OpenLineage = S.Fields({
  openlineage: required(S.Name, "The server's URL, or the path of a file that gets one event per line."),
  endpoint: optional(S.Name, "The path that events are posted to, below the URL. Default: api/v1/lineage."),
  namespace: optional(S.Name, "The namespace of the jobs. Default: the project's name."),
  variables: optional(
    S.MapOf(S.Name),
    "Maps a variable's name to the text that replaces it in dataset names. Credentials in a URL are left out.",
  ),
  ...access,
});

export const OpenMetadata = S.Fields({
  openmetadata: required(S.Name, "The server's URL."),
  service: required(S.Name, "The database service that holds the products. It must exist."),
  database: required(S.Name, "The database in that service. It must exist."),
  schema: required(S.Name, "The schema in that database. It must exist."),
  sources: optional(
    S.MapOf(S.Name),
    "For an input, as product or product.input: the full name of the table that OpenMetadata has for it.",
  ),
  ...access,
});

export const Catalog = S.ByKey({ openlineage: OpenLineage, openmetadata: OpenMetadata }, "a catalog");

const Command = S.List(S.Text(), { minItems: 1, expected: "a list of a program and its arguments" });

export const Hooks = S.Fields({
  published: optional(Command, "Runs after a publication, such as [./notify.sh, done]. There is no shell."),
  failed: optional(Command, "Runs after a failed publication, such as [./notify.sh, alert]. There is no shell."),
  timeout: optional(S.Seconds, "Seconds after which a hook is killed. Default: 30."),
});

export type OpenLineageSpec = Static<typeof OpenLineage>;
export type OpenMetadataSpec = Static<typeof OpenMetadata>;
export type HooksSpec = Static<typeof Hooks>;
