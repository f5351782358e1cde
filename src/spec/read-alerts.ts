import type { Diagnostics } from "./diagnostic.js";
import type { Place } from "./place.js";
import type { AlertDestination } from "./project-settings.js";
import type { AlertKind, AlertSpec } from "./schema/alert.js";

/** The incidents that also make a command's exit code non-zero. */
const FAILURES: AlertKind[] = ["blocked", "missing", "partial", "sla"];

function addressOf(spec: AlertSpec): Pick<AlertDestination, "service" | "url"> {
  if ("slack" in spec) return { service: "slack", url: spec.slack };
  return "teams" in spec ? { service: "teams", url: spec.teams } : { service: "webhook", url: spec.webhook };
}

export function readAlerts(specs: readonly AlertSpec[] = [], at: Place, diagnostics: Diagnostics): AlertDestination[] {
  const destinations: AlertDestination[] = [];
  for (const [index, spec] of specs.entries()) {
    const { service, url } = addressOf(spec);
    if (destinations.some((other) => other.service === service && other.url === url)) {
      const remedy = "Keep one entry, with all its kinds under on.";
      diagnostics.report("duplicate-name", at.get(index, service), "This URL is listed twice.", remedy);
    } else destinations.push({ service, url, on: spec.on ?? FAILURES, timeout: spec.timeout ?? 10 });
  }
  return destinations;
}
