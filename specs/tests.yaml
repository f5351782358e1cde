kind: Test
id: graph_completes
description: Every product is built, and what is paid comes off each premium.
product: monthly_performance
given:
  brokers:
    - { broker_id: 10, region: North }
    - { broker_id: 20, region: South }
  policies:
    - { policy_id: 1, broker_id: 10, premium: 1000.00, status: active }
    - { policy_id: 2, broker_id: 20, premium: 500.00, status: lapsed }
  payments:
    - { payment_id: 1, policy_id: 1, payment_date: 2026-09-01, amount: 299.50 }
expect:
  status: completed
  validation: passed
  rows:
    - { policy_id: 1, region: North, paid: 299.50, outstanding: 700.50 }
    - { policy_id: 2, region: South, paid: 0, outstanding: 500 }
---
kind: Test
id: negative_premium_blocks
description: A negative premium stops policies, and so all that is built from it.
product: monthly_performance
given:
  brokers: [{ broker_id: 10, region: North }]
  policies: [{ policy_id: 1, broker_id: 10, premium: -1, status: active }]
  payments: [{ payment_id: 1, policy_id: 1, payment_date: 2026-09-01, amount: 0 }]
expect:
  status: skipped
  failed: [policies.premium_non_negative]
---
kind: Test
id: publication_is_recorded
description: Publishing records the policy's decision, the port's delivery and its SLA, whose deadline is long past.
product: monthly_performance
given:
  brokers: [{ broker_id: 10, region: North }]
  policies: [{ policy_id: 1, broker_id: 10, premium: 1000.00, status: active }]
  payments: [{ payment_id: 1, policy_id: 1, payment_date: 2025-01-02, amount: 250.00 }]
business_date: 2025-01-02
publish: true
expect:
  status: published
  policies: { require_owner: pass }
  ports: { reporting_extract: published }
  sla: { reporting_extract: late }
---
kind: Test
id: one_row_per_policy
description: Several payments on a policy, or several policies with a broker, multiply no row.
product: monthly_performance
given:
  brokers: [{ broker_id: 10, region: North }]
  policies:
    - { policy_id: 1, broker_id: 10, premium: 900.00, status: active }
    - { policy_id: 2, broker_id: 10, premium: 200.00, status: paid_up }
  payments:
    - { payment_id: 1, policy_id: 1, payment_date: 2026-07-01, amount: 100.00 }
    - { payment_id: 2, policy_id: 1, payment_date: 2026-08-01, amount: 100.00 }
    - { payment_id: 3, policy_id: 1, payment_date: 2026-09-01, amount: 100.00 }
    - { payment_id: 4, policy_id: 2, payment_date: 2026-09-01, amount: 200.00 }
expect:
  rows:
    - { policy_id: 1, premium: 900.00, paid: 300.00 }
    - { policy_id: 2, premium: 200.00, paid: 200.00 }
