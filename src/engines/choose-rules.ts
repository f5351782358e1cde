import type { Settings } from "../spec/project-settings.js";
import { duckDbRules } from "./duckdb/rules.js";
import type { EngineRules } from "./rules.js";

export async function engineRulesOf(settings: Settings): Promise<EngineRules> {
  if (!settings.engine) return duckDbRules(settings);
  return (await import("./trino/validate/rules.js")).trinoRules(settings, settings.engine);
}
