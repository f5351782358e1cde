import type { Static } from "typebox";
import * as S from "./parts.js";

const { optional, required } = S;

export const ColumnType = S.Text({ expected: "a column type such as string, integer or decimal(12,2)" });

export const AnomalyMode = S.Choice(["block", "warn", "off"]);

export const RULE_FIELDS = {
  name: optional(S.Name, "The check's name. Default: its SQL."),
  description: optional(S.Text(), "What the rule protects, shown when it fails."),
  check: optional(S.Sql, "A condition that each row must meet. Null counts as failure."),
  assert: optional(S.Sql, "A condition over the whole table, such as count(*) >= 100."),
  sql: optional(S.Sql, "A query over `data` that returns the failing rows."),
  change: optional(
    S.Fields({
      measure: required(S.Sql, "An aggregate, such as count(*)."),
      max: required(
        S.Text({
          pattern: "^\\d{1,30}(\\.\\d{1,30})? ?%?$",
          expected: "a share such as 20%, or an amount such as 100",
        }),
        "The largest change allowed, up or down.",
      ),
    }),
    "Compares an aggregate with its value in the baseline release, if there is one.",
  ),
  where: optional(S.Sql, "Limits the rule to the rows for which this is true."),
  action: optional(S.Choice(["block", "warn", "quarantine"]), "What a failure does. Default: block."),
  threshold: optional(S.Threshold, "How many of the rows checked may fail: 1% or 5 rows. Default: 0."),
};

export const Rule = S.Fields({
  ...RULE_FIELDS,
  use: optional(S.Id, "The id of a Rule document, in place of check, assert, sql or change."),
  with: optional(
    S.MapOf(S.Either(S.Sql, S.List(S.Sql, { minItems: 1 }))),
    "SQL for each argument of that Rule, such as a column's name. A list is joined with commas.",
  ),
});

const Column = S.Fields({
  type: required(
    ColumnType,
    "string, integer, decimal(p,s), number, boolean, date, time, datetime, timestamp, json, list<T> or struct<name: T, ...>.",
  ),
  nullable: optional(S.Flag, "Whether the value may be null. Default: false."),
  unique: optional(S.Flag, "No value may repeat."),
  enum: optional(S.List(S.Text(), { minItems: 1 }), "The values that are allowed."),
  min: optional(S.Text(), "The lowest value allowed."),
  max: optional(S.Text(), "The highest value allowed."),
  pattern: optional(S.Text(), "A regular expression (RE2) that the whole value must match."),
  min_length: optional(S.Count, "The fewest characters allowed."),
  max_length: optional(S.Count, "The most characters allowed."),
  references: optional(
    S.Text({ pattern: "^[A-Za-z]\\w*\\..+$", expected: "a product and one of its columns, such as brokers.broker_id" }),
    "product.column: each value must occur there.",
  ),
  timezone: optional(S.Zone, "The zone of timestamps that have no offset. Default: the project's."),
  description: optional(S.Text(), "What the column means."),
  classification: optional(
    S.Name,
    "Anything but public or internal masks the column's values wherever they are shown.",
  ),
  anomalies: optional(AnomalyMode, "What a gross anomaly in this column does. Default: as the product says."),
});

const fields = {
  version: optional(S.Version, "The contract's semantic version. Default: 1.0.0."),
  owner: optional(S.Text(), "Who is responsible for the data."),
  description: optional(S.Text(), "What the table holds."),
  grain: optional(S.Text(), "What one row represents."),
  governance: optional(
    S.Anything,
    "Free-form metadata that policies can require, such as classification or retention.",
  ),
  key: optional(S.Names, "The column or columns that identify a row: unique and never null."),
  allow_extra: optional(S.Flag, "Whether the table may have columns that are not listed. Default: false."),
  allow_empty: optional(S.Flag, "Whether a table without rows is accepted. Default: false."),
  columns: required(
    S.MapOf(S.Either(ColumnType, Column)),
    "The columns, in output order. With allow_extra, there may be none.",
  ),
  quality: optional(S.List(Rule), "Rules that apply wherever this contract is used."),
};

export const Contract = S.Document("Contract", fields);
export const ContractReference = S.IdOrInline("Contract", fields);

export type RuleSpec = Static<typeof Rule>;
export type ColumnSpec = Static<typeof Column>;
export type ContractSpec = Exclude<Static<typeof ContractReference>, string>;
