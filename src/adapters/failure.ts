import { DataRaftError, errorCode, MissingSource, unavailable } from "../base/errors.js";
import { hidePasswords, withoutSecrets } from "../base/secrets.js";

/**
 * Converts what an adapter threw to an error that is safe to show. The adapter may use its own copy of this package.
 */
export function adapterError(error: unknown, adapter: string): unknown {
  const isSystem = errorCode(error) && (error as NodeJS.ErrnoException).path;
  if (error instanceof DataRaftError || isSystem || process.env.DATARAFT_DEBUG) return error;
  const { name, message = String(error), remedy } = (error ?? {}) as Partial<DataRaftError>;
  const text = `The adapter ${adapter} failed: ${hidePasswords(withoutSecrets(message)).replace(/\.?$/, ".")}`;
  const advice = withoutSecrets(remedy ?? "Check its settings. DATARAFT_DEBUG=1 shows the stack trace.");
  return name === "MissingSource" ? new MissingSource(text, advice) : unavailable(text, advice);
}
