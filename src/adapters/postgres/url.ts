// Reads a connection URL as libpq does. A web URL parser differs: it treats `+` and `#` as special, and needs a host.
import { type DataRaftError, unavailable } from "../../base/errors.js";

const URL_PARTS =
  /^postgres(?:ql)?:\/\/(?:(?<login>[^/@]*(?:@[^/?@]*)*)@)?(?<server>[^/?]*)(?:\/(?<dbname>[^?]*))?(?:\?(?<query>.*))?$/s;
const SERVER_PARTS = /^(?:\[(?<ipv6>[^\]]+)\]|(?<name>[^:[]*))(?::(?<port>\d*))?$/;

function notAUrl(): DataRaftError {
  const remedy = "Write it as postgres://user:password@host:5432/database, and percent-encode its password.";
  return unavailable("The PostgreSQL URL is not a URL.", remedy);
}

function decoded(text: string): string {
  if (text.includes("%00")) throw notAUrl();
  try {
    return decodeURIComponent(text);
  } catch {
    throw notAUrl();
  }
}

function queryParameter(pair: string): [name: string, value: string] {
  const [name, value, surplus] = pair.split("=").map(decoded);
  if (!name || value === undefined || surplus !== undefined) {
    const remedy = "Write each as name=value, with %3D for = and %26 for & inside a value.";
    throw unavailable("A parameter of the PostgreSQL URL is malformed.", remedy);
  }
  // libpq also accepts JDBC's spelling.
  return name === "ssl" && value === "true" ? ["sslmode", "require"] : [name, value];
}

/** The parameters that a URL sets, in order. A later one replaces an earlier one of the same name. */
export function urlParameters(url: string): [name: string, value: string][] {
  const parts = URL_PARTS.exec(url)?.groups;
  if (!parts) throw notAUrl();
  const servers = (parts.server ?? "").split(",").map((server) => SERVER_PARTS.exec(server)?.groups);
  if (servers.includes(undefined)) throw notAUrl();
  const [user, ...password] = (parts.login ?? "").split(":");
  const fixed = Object.entries({
    user,
    password: password.join(":"),
    host: servers.map((server) => server?.ipv6 ?? server?.name).join(","),
    port: servers.map((server) => server?.port).join(","),
    dbname: parts.dbname,
  }).flatMap(([name, value]): [string, string][] => (value ? [[name, decoded(value)]] : []));
  return [...fixed, ...(parts.query ? parts.query.replace(/&$/, "").split("&").map(queryParameter) : [])];
}
