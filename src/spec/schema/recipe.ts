import Type, { type Static } from "typebox";
import * as S from "./parts.js";

const { optional, required } = S;

const Expressions = S.MapOf(S.Sql, { minProperties: 1 });
const NameToName = S.MapOf(S.Name, { minProperties: 1 });

const Summarise = S.Fields({
  by: optional(S.Either(S.Name, S.List(S.Name)), "The columns to group by. Without it, there is one group."),
  columns: required(Expressions, "New columns, each an aggregate such as sum(amount)."),
});

const Lookup = S.Fields({
  from: required(S.Id, "A product or a named input."),
  by: required(
    S.Either(S.Names, NameToName),
    "The matching columns: a name, a list, or {this table's column: the other table's column}.",
  ),
  unmatched: optional(
    S.Choice(["block", "keep", "drop", "quarantine"]),
    "What a row without a match does. Default: block.",
  ),
  threshold: optional(S.Threshold, "How many rows without a match may be quarantined."),
  columns: optional(
    S.Either(S.Either(S.Name, S.List(S.Name)), NameToName),
    "The columns to add: a list, or {new name: the other table's column}. Default: all.",
  ),
});

export const Step = S.Fields(
  {
    mutate: optional(Expressions, "Adds or replaces columns. Later entries see earlier ones."),
    filter: optional(S.Sql, "Keeps the rows for which this is true."),
    select: optional(S.Names, "Keeps these columns."),
    drop: optional(S.Names, "Removes these columns."),
    rename: optional(NameToName, "Renames columns, as {new: old}."),
    summarise: optional(Summarise, "One row per group."),
    summarize: optional(Summarise, "The same as summarise."),
    distinct: optional(Type.Unsafe<true>({ const: true, expected: "true" }), "Removes repeated rows."),
    arrange: optional(S.Names, "Sorts by these columns; add desc to reverse one."),
    union: optional(
      S.Either(S.Id, S.List(S.Id, { minItems: 1 })),
      "Appends products or named inputs, matching columns by name.",
    ),
    lookup: optional(Lookup, "A many-to-one join: rows never multiply."),
    sql: optional(
      S.Either(S.Sql, S.Fields({ file: required(S.Name, "A .sql file, as a path from the project's root.") })),
      "A query, or { file: PATH }. `data` is the table so far; products and named inputs are tables.",
    ),
  },
  { minProperties: 1, maxProperties: 1, expected: "one step, such as `- filter: amount > 0`" },
);

export type StepSpec = Static<typeof Step>;
