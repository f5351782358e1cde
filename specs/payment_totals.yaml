kind: Product
id: payment_totals
description: What has been paid on each policy.
source: { product: payments }
recipe:
  - summarise:
      by: policy_id
      columns:
        paid: sum(amount)
contract:
  owner: Finance
  grain: One row per policy
  key: policy_id
  columns:
    policy_id: integer
    paid: decimal(14,2)
quality:
  - check: paid >= 0
