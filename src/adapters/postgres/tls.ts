// Turns libpq's ssl* parameters, and its files in ~/.postgresql, into Node's TLS options.
import { X509Certificate } from "node:crypto";
import { existsSync, readFileSync, statSync } from "node:fs";
import { isIP } from "node:net";
import { homedir } from "node:os";
import { join } from "node:path";
import { type ConnectionOptions, createSecureContext, type PeerCertificate, type SecureVersion } from "node:tls";
import { unavailable } from "../../base/errors.js";
import { badParameter, type ConnectionParameters } from "./parameters.js";

export function sslMode({ sslmode, sslrootcert, sslnegotiation }: ConnectionParameters): string {
  const mode = sslmode ?? (sslrootcert === "system" ? "verify-full" : "prefer");
  // Anyone can get a certificate from a public authority, so it proves nothing unless the name is checked.
  if (sslrootcert === "system" && mode !== "verify-full")
    throw badParameter("sslmode", "is too weak for sslrootcert=system", "Use verify-full.");
  if (sslnegotiation === "direct" && ["disable", "allow", "prefer"].includes(mode))
    throw badParameter("sslmode", "is too weak for sslnegotiation=direct", "Use require, verify-ca or verify-full.");
  return mode;
}

const DEFAULT_FILES = {
  sslrootcert: "root.crt",
  sslcrl: "root.crl",
  sslcert: "postgresql.crt",
  sslkey: "postgresql.key",
};

/** Refuses a named file that is missing. psql would continue without it, and verify less than was asked. */
function fileFor(parameters: ConnectionParameters, name: keyof typeof DEFAULT_FILES): string | undefined {
  const path = parameters[name] || join(homedir(), ".postgresql", DEFAULT_FILES[name]);
  if (existsSync(path)) return path;
  if (parameters[name]) throw badParameter(name, "names a file that does not exist", "Correct the path, or remove it.");
  return undefined;
}

function clientCertificate(parameters: ConnectionParameters): ConnectionOptions {
  const cert = parameters.sslcertmode === "disable" ? undefined : fileFor(parameters, "sslcert");
  if (!cert) return {};
  const key = fileFor(parameters, "sslkey");
  if (!key) throw badParameter("sslkey", "is not set, but there is a client certificate", "Name its private key.");
  const { mode, uid } = statSync(key);
  // As in libpq, the group may read a key that root owns.
  if (process.platform !== "win32" && mode & (uid === 0 ? 0o037 : 0o077))
    throw unavailable("Other users can read the PostgreSQL client key.", "Run chmod 600 on it.");
  return { cert: readFileSync(cert), key: readFileSync(key), passphrase: parameters.sslpassword };
}

/** Splits the file into lists, since Node uses only the first list in a text and ignores a text without any. */
function revocationLists(path: string | undefined): string[] | undefined {
  if (!path) return undefined;
  const lists = readFileSync(path, "utf8").match(/-----BEGIN X509 CRL-----[^-]+-----END X509 CRL-----/g);
  if (!lists) throw badParameter("sslcrl", "names a file without a revocation list", "Give it a list in PEM format.");
  return lists;
}

/** Unlike Node's own check, libpq's also accepts an IP address that is written as the certificate's name. */
function checkName(host: string, { raw }: PeerCertificate): Error | undefined {
  const certificate = new X509Certificate(raw);
  const subject = isIP(host) && certificate.subjectAltName?.includes("IP Address:") ? "never" : "default";
  if (isIP(host) && certificate.checkIP(host)) return undefined;
  if (certificate.checkHost(host, { subject, partialWildcards: false })) return undefined;
  return Object.assign(new Error("The certificate is for another host."), { code: "ERR_TLS_CERT_ALTNAME_INVALID" });
}

export function tlsOptions(parameters: ConnectionParameters, mode: string): ConnectionOptions {
  const { host = "", sslrootcert } = parameters;
  const root = sslrootcert === "system" ? undefined : fileFor(parameters, "sslrootcert");
  if (mode === "verify-ca" && !root)
    throw badParameter("sslrootcert", "is not set, and verify-ca needs it", "Name the authority's certificate file.");
  if (mode === "verify-full" && !host)
    throw badParameter("host", "is not set, and verify-full needs it", "Give the name in the server's certificate.");
  const files = {
    ...clientCertificate(parameters),
    ca: root && readFileSync(root),
    crl: root ? revocationLists(fileFor(parameters, "sslcrl")) : undefined,
    minVersion: parameters.ssl_min_protocol_version as SecureVersion | undefined,
    maxVersion: parameters.ssl_max_protocol_version as SecureVersion | undefined,
  };
  try {
    return {
      secureContext: createSecureContext(files),
      // A root certificate turns the check on in every mode. Without one, verify-full trusts the public authorities.
      rejectUnauthorized: root !== undefined || mode === "verify-full",
      checkServerIdentity: (_, certificate) => (mode === "verify-full" ? checkName(host, certificate) : undefined),
      servername: host && !isIP(host) ? host : undefined,
    };
  } catch {
    const remedy = "Check that sslcert and sslkey are a pair in PEM format, and give sslpassword for an encrypted key.";
    throw unavailable("The TLS files for PostgreSQL cannot be loaded.", remedy);
  }
}
