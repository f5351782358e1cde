import { DataRaftError } from "./errors.js";
import { noteSecret } from "./secrets.js";

/** `${NAME}` in a setting reads the environment when the setting is used. */
export function withEnvironment(text: string): string {
  return text.replace(/\$\{([A-Za-z_]\w*)\}/g, (written, name: string) => {
    const value = process.env[name];
    // An empty one would silently make another path.
    if (!value)
      throw new DataRaftError(
        "unavailable",
        `The environment variable ${name} is not set.`,
        "Set it for this command; cron starts with almost none.",
      );
    noteSecret(value, written);
    return value;
  });
}
