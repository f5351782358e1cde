// Decides which findings begin or end an incident for one destination. No I/O.
import { sha256 } from "../../../base/hash.js";
import type { AlertKind } from "../../../spec/schema/alert.js";
import type { Change, Finding, Incident, Subject, Trouble } from "../../../store/alert-outbox.js";

/** How many ended incidents are kept, and how many dates of one incident. */
const MAX_KEPT = 1000;

function isAbout({ topic, product, port }: Subject, other: Subject): boolean {
  return topic === other.topic && product === other.product && port === other.port;
}

/** A destination hears once of each of these during an incident. */
function newsIn({ kind, status, checks = [], reasons = [] }: Trouble): string[] {
  if (kind === "warning") return [...checks.map(({ name }) => name), ...reasons];
  // A delivery that was missing at its deadline is also late, which is not news.
  return [kind === "sla" ? kind : status];
}

export class Incidents {
  readonly changes: Change[] = [];
  #incidents: Incident[];

  constructor(
    incidents: readonly Incident[],
    private readonly kinds: readonly AlertKind[],
  ) {
    this.#incidents = structuredClone([...incidents]);
  }

  list(): Incident[] {
    const forgotten = new Set(this.#incidents.filter(({ hasEnded }) => hasEnded).slice(0, -MAX_KEPT));
    return this.#incidents.filter((incident) => !forgotten.has(incident));
  }

  #report(state: Change["state"], incident: Incident, finding: Finding): void {
    this.changes.push({ state, incident: structuredClone(incident), finding });
  }

  #begin(finding: Finding, trouble: Trouble, source: string): void {
    const { topic, product, port, date = "", cause, isUpstream } = finding;
    const related = this.#incidents.filter((incident) => isAbout(incident, finding));
    let incident =
      related.find(({ dates }) => dates.includes(date)) ??
      related.find((other) => cause && other.cause === cause && !other.hasEnded);
    if (!incident) {
      const id = sha256(JSON.stringify([source, topic, product, port, date])).slice(0, 16);
      incident = { id, topic, product, port, kind: trouble.kind, dates: [], told: [], isUpstream };
      this.#incidents.push(incident);
    }
    incident.dates = [...new Set([...incident.dates, date])].sort().slice(-MAX_KEPT);
    incident.cause = cause;
    incident.isUpstream &&= isUpstream;
    const news = newsIn(trouble).filter((item) => !incident.told.includes(item));
    if (!news.length) return;
    incident.told.push(...news);
    incident.kind = trouble.kind;
    // A late delivery has arrived, so there is no end to wait for.
    incident.hasEnded = trouble.status === "late";
    this.#report("began", incident, finding);
  }

  #end(incident: Incident, finding: Finding): void {
    const { date = "", alsoEnds, isUpstream, topic } = finding;
    if (isUpstream && !incident.isUpstream) return;
    const { dates } = incident;
    const isOver = alsoEnds === "all" || ((alsoEnds || dates.includes(date)) && dates.every((other) => other <= date));
    if (isOver && !incident.hasEnded) {
      this.#report("ended", incident, finding);
      incident.hasEnded = true;
    }
    // A date stays late after it is delivered.
    if (topic !== "deadline") incident.dates = alsoEnds === "all" ? [] : dates.filter((other) => other !== date);
  }

  /** `source` names the command that made the findings. */
  apply(findings: readonly Finding[], source: string): void {
    for (const finding of findings) {
      const { trouble } = finding;
      if (!trouble)
        for (const known of this.#incidents.filter((one) => isAbout(one, finding))) this.#end(known, finding);
      else if (this.kinds.includes(trouble.kind)) this.#begin(finding, trouble, source);
      this.#incidents = this.#incidents.filter(({ dates }) => dates.length);
    }
  }
}
