kind: Contract
id: policies
owner: Risk Analytics
grain: One row per policy
key: policy_id
columns:
  policy_id: integer
  broker_id: integer
  premium: decimal(12,2)
  status:
    type: string
    enum: [active, paid_up, lapsed]
---
kind: Product
id: policies
description: Every policy, as the policy system delivers it.
source: { file: fixtures/policies.csv }
contract: policies
quality:
  - name: premium_non_negative
    check: premium >= 0
