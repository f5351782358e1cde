import type { Static } from "typebox";
import * as S from "./parts.js";

const { optional, required } = S;

export const Metric = S.Document("Metric", {
  version: optional(S.Version, "Kept in each frozen report. Default: 1.0.0."),
  description: optional(S.Text(), "What the metric means."),
  owner: optional(S.Text(), "Who is responsible for it."),
  unit: optional(S.Text(), "Such as EUR or policies."),
  product: required(S.Id, "The product whose releases it is measured on."),
  value: required(S.Sql, "An aggregate, such as sum(outstanding)."),
  dimensions: optional(S.List(S.Name), "The columns that it may be split or filtered by."),
  approved: optional(S.Flag, "Only an approved metric can be frozen in a report. Default: false."),
  time: optional(S.Name, "A date column. It may be split or filtered by, like a dimension."),
  behaviour: optional(
    S.Choice(["stock", "flow"]),
    "A stock, such as a balance, is valid for one date only. A flow can be summed over dates. Default: stock.",
  ),
});

export type MetricSpec = Static<typeof Metric>;
