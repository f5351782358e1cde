import { addDays } from "../../src/base/time.js";
import { nullable, Sandbox } from "../support/sandbox.js";

export const COLUMNS = { id: "integer", amount: "decimal(12,2)", region: nullable("string") };

/** The date of day `day`. Day 1 is a Thursday. */
export const dateOf = (day) => addDays("2026-10-01", day - 1);

/** A day's file. `change` gets each row and returns the cells that differ. */
export function delivery(day, { rows = 100, change = (_) => ({}) } = {}) {
  const lines = Array.from({ length: rows + (day % 3) }, (_, index) => {
    const row = { id: day * 1000 + index, amount: 50 + ((index * day) % 17), region: `r${index % 20}`, index };
    const { id, amount, region } = { ...row, ...change(row) };
    return `${id},${amount},${region}\n`;
  });
  return `id,amount,region\n${lines.join("")}`;
}

export const CENTS = { change: ({ amount }) => ({ amount: amount * 100 }) };

/** The anomaly checks that did not pass, with their status. */
export function anomaliesIn({ checks }) {
  const found = checks.filter(({ name, status }) => name.startsWith("anomaly:") && status !== "passed");
  return Object.fromEntries(found.map(({ name, status }) => [name, status]));
}

/** A project whose product `t` reads t.csv. */
export class Daily extends Sandbox {
  constructor(columns = COLUMNS, fields = {}) {
    super();
    this.product("", columns, fields);
  }

  /** Runs an operation on a day's delivery, and returns the products' reports by id. */
  async deliver(operation, day, fault = {}, options = {}) {
    this.write("t.csv", delivery(day, fault));
    const { products } = await this.call(operation, { select: ["t"], businessDate: dateOf(day), ...options });
    return Object.fromEntries(products.map((product) => [product.id, product]));
  }

  async publishDays(last, options = {}) {
    for (let day = 1; day <= last; day++) await this.deliver("publish", day, {}, options);
    return this;
  }

  manifest(id, number) {
    return JSON.parse(this.read(`releases/${id}/v${String(number).padStart(6, "0")}/manifest.json`));
  }
}
