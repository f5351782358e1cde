// Pieces of SQL that several parts of the compiler need.
import { identifier } from "../base/quote.js";
import { type Flow, namesOf } from "./flow.js";

/** The select list of all the flow's columns, without these working columns. */
export function allBut(flow: Flow, working: readonly string[]): string {
  return flow.dialect.allExcept([...namesOf(flow).map(identifier), ...flow.hidden], working);
}

export function asBound({ dialect }: Pick<Flow, "dialect">, value: string, type: string | undefined): string {
  return dialect.asBound(value, type);
}

export function keepsOrder({ dialect }: Flow): boolean {
  return dialect.keepsOrder;
}

export function isTrue(condition: string): string {
  return `(${condition}) is not distinct from true`;
}

export function isNotTrue(condition: string): string {
  return `(${condition}) is distinct from true`;
}
