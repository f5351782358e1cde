// Reads a named set of connection parameters from pg_service.conf.
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { unavailable } from "../../base/errors.js";
import { ifExists } from "../../base/files.js";

/** Where Debian's and Ubuntu's psql look. Other builds differ, so PGSYSCONFDIR can name another folder. */
const SYSTEM_FOLDER = "/etc/postgresql-common";

function sectionOf(text: string, service: string): [name: string, value: string][] | undefined {
  const lines = text.split("\n").map((line) => line.trim());
  const start = lines.findIndex((line) => line.startsWith(`[${service}]`));
  if (start < 0) return undefined;
  const parameters: [string, string][] = [];
  for (const [index, line] of lines.entries()) {
    if (index <= start || !line || line.startsWith("#")) continue;
    if (line.startsWith("[")) break;
    const [, name, value = ""] = /^(\w+)=(.*)$/.exec(line) ?? [];
    if (!name || name === "service") {
      throw unavailable(
        `Line ${index + 1} of the PostgreSQL service file cannot be used.`,
        "Write it as name=value, with no spaces around the =. A service cannot refer to another service or to LDAP.",
      );
    }
    parameters.push([name, value]);
  }
  return parameters;
}

/** If two parameters have the same name, the first one wins. */
export function serviceParameters(service: string): [name: string, value: string][] {
  const { PGSERVICEFILE, PGSYSCONFDIR = SYSTEM_FOLDER } = process.env;
  const read = (path: string): string => ifExists(() => readFileSync(path, "utf8")) ?? "";
  const personal = PGSERVICEFILE ? readFileSync(PGSERVICEFILE, "utf8") : read(join(homedir(), ".pg_service.conf"));
  const found = sectionOf(personal, service) ?? sectionOf(read(join(PGSYSCONFDIR, "pg_service.conf")), service);
  if (found) return found;
  const remedy = "Define it in ~/.pg_service.conf, or set PGSERVICEFILE to the file that does.";
  throw unavailable("The PostgreSQL service that the URL or PGSERVICE names is not defined.", remedy);
}
