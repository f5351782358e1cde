// The conformance suite checks that an adapter follows the protocol and does what it declares.
import { BUILT_IN } from "../../adapters/built-in.js";
import { adapterError } from "../../adapters/failure.js";
import type { Adapter, AdapterSettings, Capabilities } from "../../adapters/protocol.js";
import { DataRaftError, problemOf } from "../../base/errors.js";
import type { WorkOptions } from "../../pipeline/shared/progress.js";
import { type Reader, withReader } from "../../pipeline/shared/read-only.js";
import { adapterProblem, importAdapters } from "../../project/adapters.js";
import { checkDeclarations, checkNoIo, checkNoSecret } from "./describing.js";
import { TestLocation, Violation, ZONE } from "./test-location.js";
import * as dataChecks from "./writing.js";

export interface AdapterTestOptions extends WorkOptions {
  /** Overrides the settings of the adapter's example, for instance with a test server's URL. */
  settings?: AdapterSettings;
}

export interface AdapterCheck {
  name: string;
  status: "passed" | "failed" | "skipped";
  /** Why it failed, or does not apply. */
  message: string;
}

export interface AdapterReport {
  adapter: string;
  capabilities: Capabilities;
  status: "passed" | "failed";
  checks: AdapterCheck[];
}

/** Why a check does not apply to an adapter, if it does not. */
type SkipReason = (adapter: Adapter) => string | false;

const neverSkip: SkipReason = () => false;
const needsRows: SkipReason = ({ source, target }) => !source && !target && "It neither reads nor writes rows.";
const needsTarget: SkipReason = ({ target }) => !target && "It does not write.";

const CHECKS: [name: string, check: (location: TestLocation) => unknown, skipReason: SkipReason][] = [
  ["declarations", checkDeclarations, neverSkip],
  ["describe_no_io", checkNoIo, neverSkip],
  ["describe_no_secret", checkNoSecret, neverSkip],
  ["round_trip", dataChecks.checkRoundTrip, needsRows],
  ["no_rows", dataChecks.checkNoRows, needsRows],
  ["absent_source", dataChecks.checkAbsence, ({ source }) => !source && "It does not read."],
  ["counts_rows", dataChecks.checkCount, needsTarget],
  ["failure_in_staging", dataChecks.checkFailureInStaging, needsTarget],
  ["failure_after_staging", dataChecks.checkFailureAfterStaging, needsTarget],
  [
    "failure_in_commit",
    dataChecks.checkFailureInCommit,
    (adapter) => needsTarget(adapter) || (!adapter.capabilities?.transactions && "It does not declare transactions."),
  ],
  ["repeat", dataChecks.checkRepeat, needsTarget],
  ["find", dataChecks.checkFind, ({ target }) => !target?.find && "It has no find."],
];

/** Returns the failure message, or an empty string if the check passes. */
async function attempt(
  adapter: Adapter,
  check: (location: TestLocation) => unknown,
  reader: Reader,
  options: AdapterTestOptions,
): Promise<string> {
  const { settings = {}, signal = new AbortController().signal } = options;
  try {
    const location = await TestLocation.open(adapter, settings, reader, signal);
    try {
      await check(location);
    } finally {
      await location.example.close?.();
    }
    return "";
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof DataRaftError && error.kind === "usage") throw error;
    return error instanceof Violation ? error.message : problemOf(adapterError(error, adapter.name)).message;
  }
}

/** Runs every check that applies, each on its own temporary location. */
export function testAdapter(adapter: Adapter, options: AdapterTestOptions = {}): Promise<AdapterReport> {
  const fault = adapterProblem(adapter);
  if (fault)
    return Promise.reject(
      new DataRaftError("usage", `This is not an adapter: ${fault}.`, "See docs/guides/write-an-adapter.md."),
    );
  return withReader({ timezone: ZONE }, [], options, async (reader) => {
    const checks: AdapterCheck[] = [];
    for (const [name, check, skipReason] of CHECKS) {
      const reason = skipReason(adapter);
      const message = reason || (await attempt(adapter, check, reader, options));
      checks.push({ name, status: reason ? "skipped" : message ? "failed" : "passed", message });
    }
    const status = checks.some((check) => check.status === "failed") ? "failed" : "passed";
    return { adapter: adapter.name, capabilities: adapter.capabilities ?? {}, status, checks };
  });
}

/** `module` is a built-in adapter's name, or a path or package that is resolved from `folder`. */
export async function testModule(
  module: string,
  folder: string,
  options: AdapterTestOptions,
): Promise<{ adapters: AdapterReport[] }> {
  const builtIn = BUILT_IN.get(module);
  const adapters: AdapterReport[] = [];
  for (const adapter of builtIn ? [builtIn] : await importAdapters(module, folder))
    adapters.push(await testAdapter(adapter, options));
  return { adapters };
}
