// The files that a new project starts with.
import { stringify } from "yaml";

export const IGNORED = ["/releases/", "/.dataraft/", "/exports/"];

export function configuration(name: string): string {
  return `${stringify({ name })}# The zone of business dates, and of timestamps that have no offset.\ntimezone: UTC\n`;
}

export const SAMPLE = {
  id: "orders",
  file: "data/orders.csv",
  rows: `order_id,ordered_on,customer,amount,status
1001,2026-09-28,Ada Lindqvist,120.50,paid
1002,2026-09-29,Kofi Mensah,75.00,paid
1003,2026-09-30,Mei Tanaka,310.25,open
1004,2026-10-01,,18.90,cancelled
`,
  spec: `kind: Product
id: orders
description: Every order, as the shop delivers it.

# Where the rows come from. Paths start from the project's root.
source: { file: data/orders.csv }

# What consumers can rely on. A delivery that breaks it is not published.
contract:
  version: 1.0.0
  key: order_id
  columns:
    order_id: integer
    ordered_on: date
    customer: { type: string, nullable: true }
    amount: decimal(12,2)
    status: { type: string, enum: [open, paid, cancelled] }

# Further rules, in SQL. Make an amount negative and run again to see one fail.
quality:
  - name: amount_non_negative
    check: amount >= 0

# Ports: where each release goes once its checks have passed.
outputs:
  - id: extract
    target: { file: exports/orders.csv }
`,
};
