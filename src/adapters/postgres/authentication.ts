// Supplies the password, and enforces channel_binding and require_auth, which the client library does not.
import type pg from "pg";
import { unavailable } from "../../base/errors.js";
import { list } from "../../base/words.js";
import { badParameter, type ConnectionParameters } from "./parameters.js";
import { passwordFromFile } from "./password-file.js";

const METHODS = ["none", "password", "md5", "scram-sha-256", "gss", "sspi", "oauth"];

/** `require_auth` lists either the methods to allow or, each after a `!`, those to refuse. */
function allowedMethods(setting: string | undefined): string[] {
  if (!setting) return METHODS;
  const entries = setting.split(",");
  if (entries.every((entry) => METHODS.includes(entry))) return entries;
  if (entries.every((entry) => entry.startsWith("!") && METHODS.includes(entry.slice(1))))
    return METHODS.filter((method) => !entries.includes(`!${method}`));
  const remedy = `List some of ${list(METHODS)}, either all with or all without a leading !.`;
  throw badParameter("require_auth", "has an unsupported value", remedy);
}

/** Tracks one login attempt. */
export class Authentication {
  readonly usesChannelBinding: boolean;
  private readonly allowed: string[];
  private method = "none";
  private isBound = false;
  private awaitsServerProof = false;

  constructor(
    private readonly parameters: ConnectionParameters,
    usesTls: boolean,
  ) {
    this.usesChannelBinding = usesTls && parameters.channel_binding !== "disable";
    this.allowed = allowedMethods(parameters.require_auth);
  }

  watch(connection: pg.Connection): void {
    connection.on("authenticationCleartextPassword", () => {
      this.method = "password";
    });
    connection.on("authenticationMD5Password", () => {
      this.method = "md5";
    });
    connection.on("authenticationSASL", ({ mechanisms }: { mechanisms: string[] }) => {
      this.method = "scram-sha-256";
      this.isBound = this.usesChannelBinding && mechanisms.includes("SCRAM-SHA-256-PLUS");
      this.awaitsServerProof = true;
    });
    connection.on("authenticationSASLFinal", () => {
      this.awaitsServerProof = false;
    });
  }

  /** Called when the server asks for a password. None is sent for a method that is not allowed. */
  password(): string {
    this.checkMethod();
    const password = this.parameters.password || passwordFromFile(this.parameters);
    if (password) return password;
    const remedy = "Give one in the URL, in PGPASSWORD or in ~/.pgpass.";
    throw unavailable("PostgreSQL asks for a password, and none was found.", remedy);
  }

  /** Called once connected, since a server may let a client in without asking for anything. */
  checkOutcome(): void {
    this.checkMethod();
    if (!this.awaitsServerProof) return;
    const message = "The PostgreSQL server did not finish SCRAM authentication.";
    throw unavailable(message, "Check that the URL leads to the right server.");
  }

  private checkMethod(): void {
    if (this.parameters.channel_binding === "require" && !(this.method === "scram-sha-256" && this.isBound)) {
      const remedy = "It needs TLS, and scram-sha-256 in the server's pg_hba.conf. Set those up, or use prefer.";
      throw badParameter("channel_binding", "is require, but this connection has no channel binding", remedy);
    }
    if (this.allowed.includes(this.method)) return;
    const remedy = "Change the method in the server's pg_hba.conf, or allow this one.";
    throw badParameter("require_auth", `does not allow the server's method, ${this.method}`, remedy);
  }
}
