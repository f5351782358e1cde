kind: Metric
id: outstanding_total
description: Premium that has not been paid yet.
owner: Risk Analytics
product: monthly_performance
value: sum(outstanding)
unit: EUR
dimensions: [region, status]
approved: true
