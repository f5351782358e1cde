import Type, { type Static } from "typebox";
import * as S from "./parts.js";

const { optional, required } = S;

const Strategy = S.Choice(["append", "merge", "history", "restate"]);

const Settings = S.Fields({
  strategy: required(Strategy, "How the deliveries make one table."),
  order_by: optional(S.Name, "For merge: the column whose greatest value wins. Default: the latest date wins."),
  delete_when: optional(S.Sql, "For merge: a condition that is true for a row which deletes its key."),
  every: optional(
    S.Choice(["day", "weekday", "week", "month"]),
    "For append and merge: how often a delivery is due. Default: as the SLAs of the ports say.",
  ),
});

// `enum` would apply to the mapping too, so it is set only for text.
// biome-ignore lint/suspicious/noThenProperty: a JSON Schema keyword
const Name = Type.Unsafe<Static<typeof Strategy>>({ type: "string", if: { type: "string" }, then: Strategy });

export const Incremental = S.Either(Name, Settings);

export type IncrementalSettings = Static<typeof Settings>;
