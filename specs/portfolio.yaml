kind: Product
id: portfolio
description: Policies with their broker's region.
source: { product: policies }
recipe:
  - lookup: { from: brokers, by: broker_id }
contract:
  owner: Risk Analytics
  grain: One row per policy
  key: policy_id
  columns:
    policy_id: integer
    broker_id: integer
    premium: decimal(12,2)
    status: string
    region: string
quality:
  - check: region <> ''
