// A strategy is read from a definition, so a stored release has one too.
import { findNamed } from "../base/words.js";
import type { Column, Contract, Definition, Product, Strategy } from "./definitions.js";
import type { IncrementalSettings } from "./schema/incremental.js";

export type { Strategy };

/** The columns that `history` adds. */
export const VALID_FROM = "valid_from";
export const VALID_TO = "valid_to";

export function incrementalSettings({ incremental }: Pick<Definition, "incremental">): Partial<IncrementalSettings> {
  return typeof incremental === "string" ? { strategy: incremental } : (incremental ?? {});
}

/** Undefined for a product whose every release is a full refresh. */
export function strategyOf(definition: Definition): Strategy | undefined {
  const { strategy, order_by, delete_when } = incrementalSettings(definition);
  if (!strategy && !definition.partition_by) return undefined;
  const columns = Object.keys(definition.contract.columns).map((name) => ({ name }));
  const spelled = (name: string): string => findNamed(columns, name)?.name ?? name;
  return {
    kind: !strategy || strategy === "restate" ? "partitions" : strategy,
    key: [definition.contract.key ?? []].flat().map(spelled),
    orderBy: order_by && spelled(order_by),
    deleteWhen: delete_when,
    partitionBy: definition.partition_by && spelled(definition.partition_by),
  };
}

/** Whether the table is computed from the deliveries. Otherwise it consists of their rows as they are. */
export function isComputed({ kind }: Strategy): boolean {
  return kind === "merge" || kind === "history";
}

/** The columns that identify a row within one delivery. With `order_by`, a key may repeat. */
export function deliveryKey({ key, orderBy }: Strategy): string[] {
  return orderBy ? [...key, orderBy] : key;
}

/** The contract of the table that consumers read. `Product.contract` is that of one delivery. */
export function tableContract({ contract, strategy }: Product): Contract {
  if (strategy?.kind !== "history") return contract;
  const added = [VALID_FROM, VALID_TO].map(
    (name): Column => ({ name, type: { kind: "date" }, nullable: name === VALID_TO, unique: false, at: contract.at }),
  );
  const columns = [...contract.columns.map((column) => ({ ...column, unique: false })), ...added];
  return { ...contract, columns, key: [...contract.key, VALID_FROM] };
}
