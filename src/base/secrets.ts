// A value from the environment is shown and stored nowhere: its placeholder stands for it.
import { normalize } from "node:path";

import { escapeRegExp } from "./quote.js";

/** Each value that has been read, and what stands for it. */
const placeholders = new Map<string, string>();

export function noteSecret(value: string, placeholder: string): void {
  // Paths are tidied before they are shown.
  const forms = [value, normalize(value)].map((form) => form.replace(/[\\/]+$/, ""));
  for (const form of forms) if (/\w/.test(form)) placeholders.set(form, placeholder);
}

/** For a path, or a message from the system or the engine that holds one. */
export function withoutSecrets(text: string): string {
  if (!placeholders.size) return text;
  const values = [...placeholders.keys()].sort((a, b) => b.length - a.length);
  return text.replace(new RegExp(values.map(escapeRegExp).join("|"), "g"), (value) => placeholders.get(value) ?? "");
}
