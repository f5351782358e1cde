import Type, { type Static } from "typebox";
import * as S from "./parts.js";

const { optional, required } = S;

const policy = {
  version: optional(S.Version, "Recorded with each decision. Default: 1.0.0."),
  description: optional(S.Text(), "Why the policy exists, shown when it fails."),
  when: optional(S.Choice(["validate", "activate", "publish"]), "The event at which it is checked. Default: publish."),
  require: optional(S.Names, "Dotted paths that the product's definition must fill, such as governance.retention."),
  schema: optional(S.Anything, "A JSON Schema that the product's definition must meet."),
  classification: optional(S.Name, "Applies only to products that have this classification, or a column with it."),
  action: optional(S.Choice(["block", "warn"]), "What a violation does. Default: block."),
};

const sla = {
  description: optional(S.Text(), "Who relies on the delivery."),
  available_by: required(
    S.Text({ pattern: "^([01]?\\d|2[0-3]):[0-5]\\d(:[0-5]\\d)?$", expected: 'a time of day such as "09:00"' }),
    "The time of day by which the port is delivered.",
  ),
  timezone: optional(S.Zone, "The zone of the deadline. Default: the project's."),
  refresh: optional(S.Choice(["daily", "weekly", "monthly"]), "Which business dates are due. Default: daily."),
  weekday: optional(
    S.Choice(["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]),
    "The due day of a weekly SLA.",
  ),
  day: optional(
    S.Text({ pattern: "^([1-9]|[12]\\d|3[01]|last)$", expected: "a day of the month from 1 to 31, or last" }),
    "The due day of a monthly SLA. A shorter month is due on its last day.",
  ),
  offset_days: optional(Type.Integer({ minimum: 0, maximum: 366 }), "Days from the business date to the deadline."),
  freshness: optional(
    Type.Number({ exclusiveMinimum: 0, maximum: 100_000 }),
    "Hours after which the latest delivery is stale.",
  ),
  weekdays_only: optional(S.Flag, "Saturdays and Sundays are not due, and offset and freshness skip them."),
  holidays: optional(S.List(S.Text()), "Dates that are not due, and that offset and freshness skip."),
};

export const Policy = S.Document("Policy", policy);
export const PolicyReference = S.IdOrInline("Policy", policy);
export const Sla = S.Document("SLA", sla);
export const SlaReference = S.IdOrInline("SLA", sla);

export type PolicySpec = Exclude<Static<typeof PolicyReference>, string>;
export type SlaSpec = Exclude<Static<typeof SlaReference>, string>;
