kind: Product
id: brokers
description: The brokers who sell policies, with their sales region.
source: { file: fixtures/brokers.csv }
contract:
  owner: Sales Operations
  grain: One row per broker
  key: broker_id
  columns:
    broker_id: integer
    region: string
