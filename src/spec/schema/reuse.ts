import type { Static } from "typebox";
import { RULE_FIELDS } from "./contract.js";
import * as S from "./parts.js";

const { optional, required } = S;

const args = optional(S.List(S.Id), "The names of its arguments. Its SQL uses them like columns.");

export const Macro = S.Document("Macro", {
  description: optional(S.Text(), "What the macro computes."),
  args,
  sql: required(S.Sql, "One SQL expression. Any SQL can call it by the macro's id, like a function."),
});

export const SharedRule = S.Document("Rule", { args, ...RULE_FIELDS });

export type MacroSpec = Static<typeof Macro>;
export type SharedRuleSpec = Static<typeof SharedRule>;
