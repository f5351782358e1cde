import * as validators from "#validators";
import { foldName, nearest, suggest } from "../base/words.js";
import { type AdapterValidators, assumeAdaptersIn, withAdapterValidators } from "./adapter-validators.js";
import type { Contract, Macro, Metric, Policy, Product, Sla } from "./definitions.js";
import type { Diagnostics, SourceFile } from "./diagnostic.js";
import { instancesOf } from "./for-each.js";
import { readNames } from "./names.js";
import type { Place } from "./place.js";
import { checkPlaceholders } from "./placeholders.js";
import { type FileDocuments, ReadCache } from "./read-cache.js";
import type { Configuration } from "./read-configuration.js";
import { readContract } from "./read-contract.js";
import { readPolicy, readSla } from "./read-governance.js";
import { asMember, type Group, groupsByMember, readGroup } from "./read-group.js";
import { resolveMembers } from "./read-members.js";
import { policiesOf, readProduct, type Scope } from "./read-product.js";
import { readSql } from "./read-rule.js";
import type { SqlFiles } from "./read-steps.js";
import { type ProductTest, readTest } from "./read-test.js";
import { Registry } from "./registry.js";
import { correction } from "./remedy.js";
import type { ContractSpec } from "./schema/contract.js";
import type { PolicySpec, SlaSpec } from "./schema/governance.js";
import type { GroupSpec } from "./schema/group.js";
import type { MetricSpec } from "./schema/metric.js";
import type { ProductSpec } from "./schema/product.js";
import type { MacroSpec, SharedRuleSpec } from "./schema/reuse.js";
import type { TestSpec } from "./schema/test.js";
import { inlineSharedRules, readSharedRule, type SharedRule } from "./shared-rules.js";
import { validateDocument } from "./validate-document.js";
import type { Variables } from "./variables.js";
import { parseDocuments } from "./yaml.js";

const VALIDATORS = {
  Product: validators.product,
  Contract: validators.contract,
  Policy: validators.policy,
  SLA: validators.sla,
  Metric: validators.metric,
  Test: validators.test,
  Group: validators.group,
  Macro: validators.macro,
  Rule: validators.rule,
};

type Kind = keyof typeof VALIDATORS;

export interface Specs {
  products: Registry<Product>;
  contracts: Contract[];
  policies: Policy[];
  metrics: Metric[];
  tests: ProductTest[];
  groups: Group[];
  macros: Macro[];
  rules: SharedRule[];
  unusedRules: SharedRule[];
  /** By kind. */
  registries: ReadonlyMap<string, Registry<unknown>>;
}

function kindOf(document: Place, diagnostics: Diagnostics): Kind | undefined {
  const kinds = Object.keys(VALIDATORS) as Kind[];
  const written = document.child("kind");
  if (!written) {
    const remedy = `Add kind. ${suggest("", kinds)}`;
    diagnostics.report("missing-key", document, "This document does not say what it defines.", remedy);
    return undefined;
  }
  const meant = nearest(written.typed, kinds) as Kind | undefined;
  if (meant !== written.typed)
    diagnostics.report("unknown-kind", written, `Unknown kind ${written.typed}.`, correction(written.typed, kinds));
  written.scalar = meant ?? null;
  return meant;
}

function documentsIn(file: SourceFile, variables: Variables, diagnostics: Diagnostics): FileDocuments<Kind> {
  const parsed = parseDocuments(file, diagnostics);
  const found: FileDocuments<Kind> = { documents: [], whole: parsed.whole };
  for (const document of parsed.documents) {
    const kind = kindOf(document, diagnostics);
    const instances = instancesOf(document, variables, diagnostics);
    for (const instance of instances ?? []) found.documents.push({ ...instance, kind, index: found.documents.length });
    found.whole &&= Boolean(instances && kind);
  }
  return found;
}

/** An undefined entry in `files` is a file that could not be read. */
export function readSpecs(
  files: readonly (SourceFile | undefined)[],
  configuration: Configuration & { sqlFiles: SqlFiles },
  shapes: AdapterValidators,
  diagnostics: Diagnostics,
  cache = new ReadCache(),
): Specs {
  const { variables } = configuration;
  cache.begin(JSON.stringify([configuration.at.file.text, [...variables], [...shapes.adapters.keys()]]));
  const parsed = files.map(
    (file) => file && cache.documentsOf(file, diagnostics, () => documentsIn(file, variables, diagnostics)),
  );
  const documents = parsed.flatMap((file) => file?.documents ?? []);
  const complete = parsed.every((file) => file?.whole);
  const written = documents.flatMap(({ kind, at }) => (kind === "Product" ? at : []));
  for (const at of configuration.sqlFiles.findProducts(written)) {
    const own: FileDocuments<Kind> = { documents: [{ kind: "Product", at, variables, index: 0 }], whole: true };
    documents.push(...cache.documentsOf(at.file, diagnostics, () => own).documents);
  }

  const registries = new Map<string, Registry<unknown>>();
  const outside = { registries, sqlFiles: configuration.sqlFiles };
  function register<Spec, T>(
    kind: Kind,
    read: (spec: Spec, at: Place, variables: Variables) => T | undefined,
  ): Registry<T> {
    const registry = new Registry<T>(kind, diagnostics, cache.recordingFinds(kind));
    registries.set(kind, registry);
    registry.complete = complete;
    for (const document of documents) {
      if (document.kind !== kind) continue;
      if (document.kept) assumeAdaptersIn(document.at, shapes);
      const value = cache.definitionOf(document, outside, diagnostics, () => {
        const { at } = document;
        let spec = validateDocument<Spec>(at, withAdapterValidators(VALIDATORS[kind], shapes), diagnostics);
        if (spec) checkPlaceholders(at, shapes.adapters, diagnostics);
        if (spec && ["Product", "Contract"].includes(kind) && inlineSharedRules(at, rules, diagnostics))
          spec = at.toValue() as Spec;
        if (!at.child("id")?.typed) return undefined;
        return spec && diagnostics.attempt(at, () => read(spec, at, document.variables));
      });
      const id = document.at.child("id")?.typed;
      if (id) registry.add(id, document.at, value);
    }
    return registry;
  }

  const rules: Registry<SharedRule> = register("Rule", (spec: SharedRuleSpec, at) =>
    readSharedRule(spec, at, diagnostics),
  );
  const macros = register<MacroSpec, Macro>("Macro", ({ id, args, sql }, at) => ({
    id,
    args: readNames(args, at.get("args")),
    sql: readSql("expression", sql, at.get("sql")),
    at,
  }));
  const policies = register<PolicySpec, Policy>("Policy", (spec, at) => readPolicy(spec, "", at, diagnostics));
  // The analysis expands macros in the SQL of a definition, and the project's policies are in every product.
  cache.dependOn([...macros.values(), ...policies.values()], ["Product", "Contract", "Metric"]);
  const timezone = configuration.spec.timezone ?? "UTC";
  const scope: Scope = {
    timezone,
    adapters: shapes.adapters,
    contracts: register<ContractSpec, Contract>("Contract", (spec, at) => readContract(spec, at, diagnostics)),
    policies,
    slas: register<SlaSpec, Sla>("SLA", (spec, at) => readSla(spec, timezone, at, diagnostics)),
    projectPolicies: [],
    sqlFiles: cache.recording(configuration.sqlFiles),
    variables,
    diagnostics,
  };
  scope.projectPolicies = policiesOf(configuration.spec.policies, "project", configuration.at.get("policies"), scope);
  const groups = register<GroupSpec, Group>("Group", (spec, at) => readGroup(spec, at, scope)).values();
  const groupOf = groupsByMember(groups, scope);
  const products = register<ProductSpec, Product>("Product", (spec, at, own) =>
    readProduct(spec, at, { ...scope, variables: own }),
  );
  products.replaceValues((product) => {
    const group = groupOf.get(foldName(product.id));
    return group ? asMember(product, group) : product;
  });
  for (const { products: ids, at } of groups)
    for (const [index, id] of ids.entries()) products.find(id, at.get("products", index));
  resolveMembers(products, diagnostics);
  const used = products.values();
  const inputContracts = used.flatMap(({ source, inputs }) =>
    [source, ...inputs].flatMap(({ contract }) => contract ?? []),
  );
  const metrics = register<MetricSpec, Metric>("Metric", (spec, at) => ({
    spec,
    value: readSql("expression", spec.value, at.get("value")),
    at,
  }));
  return {
    products,
    registries,
    groups,
    macros: macros.values(),
    rules: rules.values(),
    unusedRules: rules.values().filter((rule) => !rules.found.has(rule)),
    metrics: metrics.values(),
    tests: register<TestSpec, ProductTest>("Test", (spec, at) => readTest(spec, at, diagnostics)).values(),
    contracts: [...new Set([...scope.contracts.values(), ...used.map(({ contract }) => contract), ...inputContracts])],
    policies: [
      ...new Set([...scope.policies.values(), ...scope.projectPolicies, ...used.flatMap(({ policies }) => policies)]),
    ],
  };
}
