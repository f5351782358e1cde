export { type Plan, type PlannedProduct, type PlanOptions, plan } from "../features/plan/plan.js";
