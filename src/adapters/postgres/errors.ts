// Explains PostgreSQL errors. The server's message is shown only for the kinds of error that never quote a row.
import { DataRaftError, errorCode, MissingSource, unavailable } from "../../base/errors.js";
import { escapeRegExp } from "../../base/quote.js";
import { withoutSecrets, withoutSecretsOf } from "../../base/secrets.js";

const URL_REMEDY = "Check the URL, and that the server is up and can be reached.";

const UNTRUSTED = "The PostgreSQL server has no trusted TLS.";

export const NO_TLS = /does not support SSL/;
/** Node's codes for a failed handshake, and OpenSSL's for a certificate that is not trusted. */
const TLS_FAILURE = /^ERR_(SSL|TLS)_|^EPROTO$|^[A-Z_]*(CERT|CRL|SIGNATURE|INVALID_CA|INVALID_PURPOSE)[A-Z_]*$/;

export function isTlsFailure(error: unknown): boolean {
  return TLS_FAILURE.test(errorCode(error) ?? "");
}

/** The errors whose message is safe to show, by SQLSTATE or its class. */
const SAFE_TO_SHOW: [code: RegExp, remedy: string][] = [
  [/^42501/, "Grant it to this user. Only a table's owner can change its columns."],
  [/^(0A000|2BP01)/, "Drop or change what depends on that table or column, then run `dataraft retry`."],
  [/^25006/, "An input only reads, and a port needs a server that accepts writes."],
  [/^(42|3F)/, "Correct the table or query."],
  [/^23/, "Change that constraint, or add a check that keeps such rows out."],
  [/^55P03/, "Try again once the other transaction has ended, or raise timeout."],
  [/^(08|40|53|54|55|57)/, "Try again; the server's log says more."],
];

const KNOWN_ERRORS: [code: RegExp, message: string, remedy: string][] = [
  [
    /^28000/,
    "PostgreSQL does not let this user connect in this way.",
    "Check the user, sslmode and sslcert against the server's pg_hba.conf.",
  ],
  [
    /^Unknown authentication|^SASL: Only mechanism/,
    "PostgreSQL asks for a login method that DataRaft does not support, such as Kerberos.",
    "Allow scram-sha-256 or cert for this user in the server's pg_hba.conf.",
  ],
  [/^28|^SASL/, "PostgreSQL did not accept the user and password.", "Check them, and the server's pg_hba.conf."],
  [/^3D/, "The PostgreSQL database does not exist.", "Create it, or correct the URL."],
  [/^22(021|P05)/, "A text has a NUL, or a character that the database's encoding lacks.", "Remove it in the recipe."],
  [/^22003/, "A number is too large for its type in PostgreSQL.", "Widen that column or cast."],
  [/^(ENOTFOUND|EAI_AGAIN)/, "The PostgreSQL server's name was not found.", URL_REMEDY],
  [/^(ECONNREFUSED|E(HOST|NET)UNREACH|ENOENT)/, "The PostgreSQL server could not be reached.", URL_REMEDY],
  [/^ETIMEDOUT|timeout expired/, "The PostgreSQL server did not answer in time.", "Try again, or raise timeout."],
  [
    /^(ECONNRESET|EPIPE)|Connection terminated|connection error/,
    "The connection to PostgreSQL was lost.",
    "Try again.",
  ],
  [NO_TLS, UNTRUSTED, "It does not offer TLS. Turn on ssl there, or use sslmode=prefer."],
  [/^ERR_TLS_CERT_ALTNAME/, UNTRUSTED, "Its certificate is for another name. Use that name as the host."],
  [/^CERT_(HAS_EXPIRED|REVOKED)/, UNTRUSTED, "Its certificate has expired or was revoked. Give it a new one."],
  [
    /^ERR_SSL_|^EPROTO/,
    "The TLS handshake with PostgreSQL failed.",
    "Check sslcert, sslkey and the allowed TLS versions; the server's log says more.",
  ],
  [TLS_FAILURE, UNTRUSTED, "Set sslrootcert or PGSSLROOTCERT to the certificate of the authority that signed it."],
];

/** `subject` is the URL, table or query that the server may quote. */
export function explained(error: unknown, subject: string): unknown {
  const { code = "", message = "", severity, path } = error as NodeJS.ErrnoException & { severity?: string };
  if (error instanceof DataRaftError) {
    // Our own messages name a table as the spec does, with its variables filled in.
    const named = new RegExp(`(?<!\\S)${escapeRegExp(subject)}(?=[\\s.,:]|$)`, "g");
    return Object.assign(error, { message: message.replace(named, () => withoutSecrets(subject)) });
  }
  if (path) return error;
  const known = KNOWN_ERRORS.find(([test]) => test.test(code || message));
  if (known) return unavailable(known[1], known[2]);
  if (!severity) return error;
  const [, remedy] = SAFE_TO_SHOW.find(([test]) => test.test(code)) ?? [];
  const serverMessage = `PostgreSQL says: ${withoutSecretsOf(subject, message).replace(/\.?$/, ".")}`;
  if (code === "42P01")
    return new MissingSource(serverMessage, "Check the name and its schema, or wait for the table.");
  if (remedy) return unavailable(serverMessage, remedy);
  return unavailable(`PostgreSQL refused a value (SQLSTATE ${code}).`, "The server's log names it.");
}
