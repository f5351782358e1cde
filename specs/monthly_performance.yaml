kind: Contract
id: monthly_performance
version: 1.0.0
owner: Risk Analytics
grain: One row per policy
key: policy_id
columns:
  policy_id: integer
  broker_id: integer
  premium: decimal(12,2)
  status: string
  region: string
  paid: decimal(14,2)
  outstanding: decimal(14,2)
---
kind: Product
id: monthly_performance
description: What is paid and what is outstanding on each policy.
source: { product: portfolio }
recipe:
  - lookup: { from: payment_totals, by: policy_id, unmatched: keep }
  - mutate:
      paid: coalesce(paid, 0)
      outstanding: premium - paid
contract: monthly_performance
quality:
  - name: not_overpaid
    check: outstanding >= 0
policies: [require_owner]
outputs:
  - id: reporting_extract
    access: internal
    sla: daily_0900
