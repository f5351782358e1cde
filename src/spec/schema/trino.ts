import type { Static } from "typebox";
import * as S from "./parts.js";

const { optional, required } = S;

const Variable = S.Text({
  pattern: "^\\$\\{[A-Za-z_]\\w*\\}$",
  expected: "the name of a variable, such as ${TRINO_SECRET}",
});

export const Engine = S.Fields({
  trino: required(
    S.Text({
      pattern: "^(https?://[^/@\\s]+/?|\\$\\{\\w+\\})$",
      expected: "a URL such as https://trino.example.com:8443",
    }),
    "The coordinator's URL.",
  ),
  catalog: required(S.Name, "The Iceberg catalog for releases and staging tables."),
  schema: required(S.Name, "The schema for those tables. It is created if it does not exist."),
  user: optional(S.Name, "Default: the variable TRINO_USER, else dataraft."),
  password: optional(Variable, "Default: the variable TRINO_PASSWORD. It needs https."),
  token: optional(Variable, "A JWT or OAuth 2 token. Default: the variable TRINO_TOKEN. It needs https."),
  ca: optional(S.Name, "A PEM file with the certificate to trust, from the project's root."),
  allow_classified_in_query_log: optional(
    S.Flag,
    "Allows sending classified values inside statements, which the cluster logs. Default: false.",
  ),
});

export const TrinoSource = S.Fields({
  trino: required(S.Name, "A table or view of the project's engine, as catalog.schema.table."),
});

export const TrinoTarget = S.Fields({
  trino: required(S.Name, "The view that shows the release, as catalog.schema.view."),
  overwrite: optional(S.Flag, "Allows replacing a view that this port did not write."),
});

export type EngineSpec = Static<typeof Engine>;
export type TrinoSourceSpec = Static<typeof TrinoSource>;
export type TrinoTargetSpec = Static<typeof TrinoTarget>;
