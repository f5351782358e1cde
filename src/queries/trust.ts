// Says in one sentence whether a product can be trusted now, and as of which date. `status`, `ui` and the site show it.
import { list } from "../base/words.js";
import type { Manifest } from "../store/records/manifest.js";
import type { RunEntry } from "../store/runs.js";
import type { ProductAnswers } from "./answers.js";
import type { Cause, Failure } from "./failure.js";
import type { IncompleteDate } from "./incomplete-dates.js";

type Trust = ProductAnswers["trust"];

/** What the sentence needs beyond the other fields of `status`. */
export interface TrustEvidence {
  /** The run that `execution` describes. */
  run?: RunEntry;
  /** Of the current release. */
  manifest?: Manifest;
  /** The date whose delivery is overdue. */
  overdue?: string;
  /** The date of the last release, if a rollback has withdrawn it. */
  withdrawn?: string;
  isInFuture?: boolean;
  /** The upstream products whose last run failed. */
  failedUpstream?: string[];
  /** The pinned inputs that would read another release now. */
  movedInputs?: string[];
  incomplete?: IncompleteDate[];
  hasUnreleasedChanges?: boolean;
  isDamaged?: boolean;
}

/** A sentence names at most this many checks, products or dates. */
const MAX_NAMES = 3;

function names(all: readonly string[]): string {
  return list([...new Set(all)], "and", MAX_NAMES);
}

function named(noun: string, plural: string, all: readonly string[]): string {
  return `the ${new Set(all).size > 1 ? plural : noun} ${names(all)}`;
}

function ownFailure({ status, checks, policies }: Cause): string {
  if (policies.length) return `was blocked by ${named("policy", "policies", policies)}`;
  if (status === "missing") return "did not find its source";
  if (status !== "blocked") return "ended with an error";
  const failed = checks.map(({ name }) => name);
  return failed.length ? `was blocked by ${named("check", "checks", failed)}` : "was refused";
}

export function failureText(id: string, { command, business_date, causes }: Failure): string {
  const own = causes.find(({ product }) => product === id);
  const others = causes.map(({ product, policies }) =>
    policies.length ? `${product} (${named("policy", "policies", policies)})` : product,
  );
  const how = own ? ownFailure(own) : others.length ? `was blocked by ${names(others)}` : "did not finish";
  return `the ${command === "publish" ? "run" : command} for ${business_date} ${how}`;
}

/** Why a release that is intact may still mislead, the most serious reason first. */
function reservations(answers: ProductAnswers, evidence: TrustEvidence): string[] {
  const { delivery, sla, stale_dates, lifecycle, failure } = answers;
  const { manifest, withdrawn, isInFuture, failedUpstream = [], movedInputs = [], incomplete = [] } = evidence;
  const { checks = [], upstream = [], quarantined } = manifest ?? {};
  const accepted = [...checks, ...upstream.flatMap((built) => built.accepted ?? [])].filter((check) => check.accepted);
  const warned = checks.filter((check) => check.status === "warning" && !check.accepted);
  const checkNames = (some: typeof checks): string =>
    named(
      "check",
      "checks",
      some.map(({ name }) => name),
    );
  return [
    isInFuture && "its date is in the future",
    withdrawn && `a rollback withdrew the last release, for ${withdrawn}`,
    incomplete.length > 0 &&
      `it lacks the rows of ${names(incomplete.flatMap(({ members }) => members))} for ${names(incomplete.map(({ date }) => date))}`,
    stale_dates.length > 0 && `what it read for ${names(stale_dates)} has been corrected since`,
    movedInputs.length > 0 && `it would now read another release of ${names(movedInputs)}`,
    delivery === "partial" && "a port still lacks a release",
    delivery === "missing" && "the data of a port is gone",
    delivery === "unknown" && "a port could not be checked",
    accepted.length > 0 && `someone accepted a failure of ${checkNames(accepted)}`,
    warned.length > 0 && `${checkNames(warned)} warned${quarantined ? " and some rows were quarantined" : ""}`,
    !failure && failedUpstream.length > 0 && `the last run of ${names(failedUpstream)}, which it needs, failed`,
    sla === "stale" && "it is older than its SLA allows",
    lifecycle === "deprecated" && "the product is deprecated",
  ].flatMap((reason) => reason || []);
}

function withoutRelease({ id, execution, failure }: ProductAnswers, { run, overdue }: TrustEvidence): Trust {
  if (failure)
    return { level: "failed", sentence: `Failed: ${failureText(id, failure)}, and it has no release of its own.` };
  const due = overdue ? `, and the delivery for ${overdue} is overdue` : "";
  if (!run) {
    const why = execution === "running" ? "its first run has not ended" : "it has no data yet";
    return { level: "never_run", sentence: `Never run: ${why}${due}.` };
  }
  const how = run.validation === "warning" ? "with warnings" : "";
  const passed = `its rows for ${run.business_date} passed their checks ${how}`.trim();
  return { level: "unreleased", sentence: `Not released: ${passed}, but it has no release of its own${due}.` };
}

export function trustOf(answers: ProductAnswers, evidence: TrustEvidence): Trust {
  const { id, release, business_date: date, integrity, delivery, lifecycle, failure } = answers;
  const { overdue, isDamaged, hasUnreleasedChanges } = evidence;
  const current = `the release for ${date}`;
  const unusable = (why: string): Trust => ({ level: "failed", sentence: `Do not use: ${why}.` });
  if (release && integrity !== "verified") return unusable(`${current} is ${integrity}`);
  if (isDamaged || integrity === "unreadable")
    return { level: "unknown", sentence: "Unknown: some of its records cannot be read." };
  if (lifecycle === "retired")
    return { level: "retired", sentence: `Retired: ${release ? `${current} was its last` : "it has no release"}.` };
  if (!date) return withoutRelease(answers, evidence);
  if (delivery === "modified") return unusable(`the data at a port differs from ${current}`);

  const others = reservations(answers, evidence);
  const missed = failure ? failureText(id, failure) : overdue && `the delivery for ${overdue} is overdue`;
  const isOutdated = overdue || (failure?.command === "publish" && failure.business_date > date);
  if (missed) {
    const rest = `${missed}, and ${current} is still current${others.length ? `; ${others[0]}` : ""}`;
    return isOutdated
      ? { level: "outdated", sentence: `Out of date: ${rest}.` }
      : { level: "caution", sentence: `Use with care: ${rest}.` };
  }
  if (others.length)
    return { level: "caution", sentence: `Use with care as of ${date}: ${others.slice(0, 2).join(", and ")}.` };
  const unreleased = hasUnreleasedChanges ? ", but the latest changes to the specs are not released" : "";
  return { level: "trusted", sentence: `Can be trusted as of ${date}: ${release} passed its checks${unreleased}.` };
}
