// Looks a password up in ~/.pgpass, whose lines are host:port:database:user:password.
import { readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { unavailable } from "../../base/errors.js";
import { ifExists } from "../../base/files.js";
import { addressOf, type ConnectionParameters, defaultHost } from "./parameters.js";

const FIELD = /((?:\\.|[^\\:])*\\?)(?::|$)/g;

function unescaped(field: string): string {
  return field.replace(/\\(.)/g, "$1");
}

export function passwordFromFile(parameters: ConnectionParameters): string | undefined {
  const path = parameters.passfile || join(homedir(), ".pgpass");
  const stats = ifExists(() => statSync(path));
  if (!stats?.isFile()) return undefined;
  if (process.platform !== "win32" && stats.mode & 0o077) {
    const message = "Other users can read the PostgreSQL password file, so it is not used.";
    throw unavailable(message, "Run chmod 600 on ~/.pgpass, or on the file that PGPASSFILE names.");
  }
  const address = addressOf(parameters);
  const host = parameters.host || address.host;
  const wanted = [host === defaultHost() ? "localhost" : host, String(address.port), address.database, address.user];
  for (const line of readFileSync(path, "utf8").split(/\r?\n/)) {
    const fields = [...line.matchAll(FIELD)].map(([, field = ""]) => field);
    const matches = wanted.every((value, index) => fields[index] === "*" || unescaped(fields[index] ?? "") === value);
    if (matches && !line.startsWith("#")) return unescaped(fields[4] ?? "");
  }
  return undefined;
}
