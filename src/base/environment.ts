import { unavailable } from "./errors.js";
import { registerSecret } from "./secrets.js";

/** In a URL's user, password or parameters, a value such as `p@ss/word` has to be encoded to stay one value. */
export function isUrlPart(text: string, at: number): boolean {
  const before = text.slice(0, at);
  const isUser = /^[a-z][a-z0-9+.-]*:\/\/[^/@]*$/i.test(before) && /^[^/]*@/.test(text.slice(at));
  return isUser || /^[a-z][a-z0-9+.-]*:\/\/.*[?&][^&=]+=[^&]*$/i.test(before);
}

/** Replaces each `${NAME}` in a setting with the value of that environment variable. */
export function withEnvironment(text: string): string {
  return text.replace(/\$\{([A-Za-z_]\w*)\}/g, (written, name: string, at: number) => {
    const value = process.env[name];
    // An empty value is refused too, since it would silently change a path.
    if (!value)
      throw unavailable(
        `The environment variable ${name} is not set.`,
        "Set it for this command. Note that cron sets almost no variables.",
      );
    registerSecret(value, written);
    return isUrlPart(text, at) ? encodeURIComponent(value) : value;
  });
}
