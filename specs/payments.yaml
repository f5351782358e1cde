kind: Product
id: payments
description: Premium payments received.
source: { file: fixtures/payments.csv }
contract:
  owner: Finance
  grain: One row per payment event
  key: payment_id
  columns:
    payment_id: integer
    policy_id: integer
    payment_date: date
    amount: decimal(12,2)
quality:
  - check: amount >= 0
