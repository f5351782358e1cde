// The output of `inspect`: a product's definition, then labelled facts about its run and its release.

import { count, list, number, releaseName } from "../base/words.js";
import type { Inspection } from "../operations/inspect.js";
import type { Definition } from "../spec/definitions.js";
import type { InputEvidence } from "../store/records/evidence.js";
import { leftOutText, slaText } from "./run.js";
import { bold, dim, formatTime, statusText } from "./style.js";
import { aligned, indented } from "./table.js";

function definitionLines({ id, version, description, owner, contract, recipe = [] }: Definition): string[] {
  const key = [contract.key ?? []].flat();
  const columns = Object.entries(contract.columns).map(([name, column]) => {
    const {
      type,
      description: meaning,
      ...settings
    } = typeof column === "string" ? { type: column, description: undefined } : column;
    const notes = Object.entries(settings).map(([setting, value]) =>
      value === true ? setting : `${setting}: ${[value].flat().join(" | ")}`,
    );
    return [name, type, dim([...(key.includes(name) ? ["key"] : []), ...notes].join(", ")), meaning ?? ""];
  });
  const about = [
    description ?? contract.description,
    owner && `Owned by ${owner}.`,
    contract.grain && `${contract.grain.replace(/\.$/, "")}.`,
  ];
  const steps = recipe.length ? [`Recipe: ${recipe.flatMap(Object.keys).join(", ")}.`] : [];
  return [
    `${bold(id)} ${version}, contract ${contract.inferred ? "inferred" : contract.version}`,
    ...[about.filter(Boolean).join(" ") || []].flat(),
    ...steps,
    ...indented(aligned(columns), 2),
  ];
}

function inputLines(inputs: readonly InputEvidence[], readBy = ""): string[] {
  return inputs.flatMap((input) => {
    if ("product" in input && input.release) return `${releaseName(input)}${readBy}`;
    if ("product" in input) return readBy ? [] : `${input.product}, built and checked in the same run`;
    if ("table" in input)
      return `${input.table}${readBy} ${dim(input.snapshot ? `snapshot ${input.snapshot}` : "no snapshot")}`;
    const files = input.files.map((file) => {
      const leftOut = leftOutText([file]);
      const rows = file.rows === undefined ? "" : `, ${count(file.rows, "row")}${leftOut && ` without ${leftOut}`}`;
      return `${file.path}${input.swapped ? " (from --source)" : ""}${readBy} ${dim(`sha256:${file.sha256.slice(0, 12)}${rows}`)}`;
    });
    return files.length > 5 ? [...files.slice(0, 4), `and ${count(files.length - 4, "more file")}`] : files;
  });
}

function runFacts({ run, manifest, definition_unchanged }: Inspection): [string, string[]][] {
  if (!run) {
    const why = manifest ? "Unknown: the record of its run is missing." : "It has never run.";
    return [
      ["Definition", [why]],
      ["Inputs", manifest ? inputLines(manifest.inputs) : ["No input was read."]],
      ["Run", [why]],
      ["Checks", ["No checks ran."]],
      ["Published", [manifest ? "Yes." : "No."]],
    ];
  }
  const { version, inputs, status, blocked_by, error, checks, policies, release } = run.product;
  const since =
    definition_unchanged === null
      ? ""
      : definition_unchanged
        ? " The spec has not changed since."
        : " The spec has changed since.";
  const upstream =
    release && release === manifest?.release
      ? manifest.upstream.flatMap((product) => inputLines(product.inputs, `, read by ${product.id}`))
      : [];
  const problems = [
    ...checks.flatMap((check) =>
      check.status === "passed" ? [] : `${statusText(check.status)} ${check.name}: ${check.message}`,
    ),
    ...policies.flatMap((policy) =>
      policy.decision === "pass"
        ? []
        : `${statusText(policy.decision, `policy ${policy.decision}s`)}: ${policy.message}`,
    ),
  ];
  const cause = blocked_by.length ? [`It needs ${list(blocked_by)}.`] : [(error ?? run.error)?.message ?? []].flat();
  const published =
    status === "cached"
      ? `No new release: nothing has changed since ${release}.`
      : release
        ? `Yes, as ${release}.`
        : "No, that run created no release of this product.";
  return [
    ["Definition", [`Version ${version} ran.${since}`]],
    ["Inputs", inputs.length ? [...inputLines(inputs), ...upstream] : ["No input was read completely."]],
    [
      "Run",
      [
        `${statusText(status)} for ${run.business_date}, by ${run.command} at ${formatTime(run.started_at)} ${dim(run.run_id)}`,
        ...cause,
      ],
    ],
    ["Checks", problems.length ? problems : [checks.length ? `All ${checks.length} passed.` : "No checks ran."]],
    ["Published", [published]],
  ];
}

function changeLines({ changes, manifest, unknown }: Inspection): string[] {
  if (!changes || !manifest) return [unknown.length ? "Unknown." : "There is no earlier release to compare it with."];
  const { since, rows_before, definitions, inputs, columns_added, columns_removed } = changes;
  const parts = [
    rows_before === manifest.rows
      ? "the same row count"
      : `the row count changed from ${number(rows_before)} to ${number(manifest.rows)}`,
    inputs.length ? `changed input for ${list(inputs)}` : "the same input",
    definitions.length ? `changed definition of ${list(definitions)}` : "the same definitions",
    ...(columns_added.length ? [`added ${list(columns_added)}`] : []),
    ...(columns_removed.length ? [`removed ${list(columns_removed)}`] : []),
  ];
  const rows = manifest.key.length
    ? [dim(`Run \`dataraft diff ${manifest.product}@${manifest.release}\` to compare the rows.`)]
    : [];
  return [`Since ${since}: ${parts.join("; ")}.`, ...rows];
}

function releaseFacts(inspection: Inspection): [string, string[]][] {
  const { release, current, withdrawn, manifest, ports, integrity, unknown } = inspection;
  if (!release) {
    const none = [unknown.length ? "Unknown." : "There is no release."];
    return ["Release", "Ports", "On time", "Integrity", "Changes"].map((label) => [label, none]);
  }
  const facts = manifest
    ? ` for ${manifest.business_date}, ${count(manifest.rows, "row")}, committed ${formatTime(manifest.created_at)}`
    : "";
  const slaLines = ports.flatMap(({ id, sla }) => (sla ? `${id}: ${slaText(sla)}` : []));
  const portLines = ports.map(
    ({ id, status, location, error }) =>
      `${id}: ${statusText(status)}${location ? `, ${location}` : ""}${status === "failed" ? `. ${error?.message}` : ""}`,
  );
  const state = withdrawn
    ? `${withdrawn.by} withdrew it at ${formatTime(withdrawn.at)}, by a rollback to ${withdrawn.to}.`
    : `It is ${current ? "" : "not "}the current release.`;
  return [
    ["Release", [`${bold(release)}${facts}. ${state}`]],
    ["Ports", ports.length ? portLines : [manifest ? "It has no output ports." : "Unknown."]],
    ["On time", slaLines.length ? slaLines : [manifest ? "No port has an SLA." : "Unknown."]],
    [
      "Integrity",
      [
        integrity?.status === "verified"
          ? `${statusText("verified")}: its files match their hashes.`
          : `${statusText(integrity?.status ?? "")}: ${integrity?.message}.`,
      ],
    ],
    ["Changes", changeLines(inspection)],
  ];
}

export function inspectView(inspection: Inspection): string[] {
  const facts = [
    ...runFacts(inspection),
    ...releaseFacts(inspection),
    ...(inspection.unknown.length ? [["Unknown", inspection.unknown] as const] : []),
  ];
  const lines = aligned(facts.flatMap(([label, parts]) => parts.map((part, index) => [index ? "" : dim(label), part])));
  return [
    ...(inspection.definition ? definitionLines(inspection.definition) : [bold(inspection.product)]),
    "",
    ...lines,
  ];
}
