import { isDate } from "../base/time.js";
import type { Policy, Sla } from "./definitions.js";
import type { Diagnostics } from "./diagnostic.js";
import { readZone } from "./names.js";
import type { Place } from "./place.js";
import type { PolicySpec, SlaSpec } from "./schema/governance.js";

export function readPolicy(spec: PolicySpec, fallbackId: string, at: Place, diagnostics: Diagnostics): Policy {
  if (!spec.require && !spec.schema) {
    diagnostics.report("missing-key", at, "This policy requires nothing, so it cannot fail.", "Add require or schema.");
  }
  return {
    id: spec.id ?? fallbackId,
    version: spec.version ?? "1.0.0",
    when: spec.when ?? "publish",
    action: spec.action ?? "block",
    require: [spec.require ?? []].flat(),
    spec,
    at,
  };
}

export function readSla(spec: SlaSpec, projectZone: string, at: Place, diagnostics: Diagnostics): Sla {
  for (const [refresh, key, example] of [
    ["weekly", "weekday", "monday"],
    ["monthly", "day", "1 or day: last"],
  ] as const) {
    if (spec.refresh === refresh && !spec[key]) {
      const remedy = `Add ${key}: ${example}.`;
      diagnostics.report("missing-key", at.get("refresh"), `A ${refresh} SLA must say which day is due.`, remedy);
    } else if (spec.refresh !== refresh && spec[key]) {
      const remedy = `Add refresh: ${refresh}, or remove it.`;
      diagnostics.report("unused-setting", at.get(key).label, `${key} is for a ${refresh} SLA.`, remedy);
    }
  }
  if (spec.weekdays_only && (spec.weekday === "saturday" || spec.weekday === "sunday")) {
    const remedy = "Remove weekdays_only.";
    diagnostics.report("conflicting-settings", at.get("weekday"), "With weekdays_only, this day is never due.", remedy);
  }
  for (const [index, holiday] of (spec.holidays ?? []).entries()) {
    if (!isDate(holiday)) {
      const remedy = "Write it as 2026-12-25.";
      diagnostics.report("invalid-value", at.get("holidays", index), `${holiday} is not a date.`, remedy);
    }
  }
  return { ...spec, timezone: readZone(spec.timezone, at.get("timezone"), diagnostics) ?? projectZone };
}
