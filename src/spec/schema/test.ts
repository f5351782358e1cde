import Type, { type Static } from "typebox";
import * as S from "./parts.js";

const { optional, required } = S;

const Cell = Type.Unsafe<string | null | object>({ type: ["string", "number", "boolean", "null", "array", "object"] });
const Rows = S.List(S.MapOf(Cell, { expected: "a row such as { id: 1, name: Ada }" }));
const File = S.Fields({
  file: required(S.Name, "A path from the project's root. It is read with the input's settings."),
});

const Expect = S.Fields({
  status: optional(
    S.Choice(["completed", "published", "partial", "blocked", "skipped", "missing"]),
    "The product's status: skipped where something upstream is blocked. Without a status or failures, it must be accepted.",
  ),
  validation: optional(
    S.Choice(["passed", "warning", "failed", "unvalidated"]),
    "The outcome of the product's own checks.",
  ),
  failed: optional(
    S.List(S.Name),
    "Exactly the checks that fail or error, as product.check. A bare name is the tested product's.",
  ),
  warned: optional(S.List(S.Name), "Exactly the checks that warn or quarantine, named as under failed."),
  rows: optional(
    S.Either(S.Count, Rows),
    "How many rows are accepted, or all of them. Only the columns that the list names are compared.",
  ),
  policies: optional(S.MapOf(S.Choice(["pass", "warn", "block"])), "Decisions, by policy. Needs publish: true."),
  ports: optional(
    S.MapOf(S.Choice(["published", "failed", "not_attempted"])),
    "Statuses, by port. Needs publish: true.",
  ),
  sla: optional(
    S.MapOf(S.Choice(["met", "late", "not_due", "pending", "missing"])),
    "SLA statuses, by port, for a delivery that is made now. Needs publish: true.",
  ),
});

export const Test = S.Document("Test", {
  description: optional(S.Text(), "What the test shows."),
  product: required(S.Id, "The product that is built, with all that it depends on."),
  given: optional(
    S.MapOf(S.Either(S.Name, S.Either(File, Rows))),
    "A file or a list of rows in place of a product's source, by product, or in place of a named input, by product.input.",
  ),
  business_date: optional(S.Text(), "A date such as 2026-10-02. Default: today."),
  publish: optional(S.Flag, "Publishes to a temporary store and temporary file targets. Default: false."),
  checks: optional(S.Flag, "false: only the columns and their types are checked, and no rule is. Default: true."),
  expect: optional(Expect, "The expected result. Default: the product is accepted."),
});

export type TestSpec = Static<typeof Test>;
export type ExpectSpec = Static<typeof Expect>;
