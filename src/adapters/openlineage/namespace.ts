import { sha256 } from "../../base/hash.js";

const MAX_LENGTH = 1024;
const HASH_DIGITS = 8;

/**
 * Marquez stores any namespace, but then fails to list namespaces for all its users if one has another character.
 * It also accepts `;` and `=`, but stores them as `_` and then loses the column lineage.
 */
const NOT_ALLOWED = /[^a-zA-Z0-9:/_.@+-]/gu;

/** A namespace that Marquez accepts. Where it had to be changed, a hash keeps it apart from similar ones. */
export function validNamespace(wanted: string): string {
  const text = wanted.replace(/\$\{(\w+)\}/g, "env.$1");
  const valid = text.replace(NOT_ALLOWED, "_");
  if (valid === text && text && text.length <= MAX_LENGTH) return text;
  return `${valid.slice(0, MAX_LENGTH - HASH_DIGITS - 1)}-${sha256(text).slice(0, HASH_DIGITS)}`;
}

/** Marquez itself turns the spaces of a job's namespace into `_`, so the job keeps the history that it has there. */
export function jobNamespace(wanted: string): string {
  return validNamespace(wanted.replaceAll(" ", "_"));
}
