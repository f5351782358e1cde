import LinkHeader from "http-link-header";
import { PageFailure } from "./failures.js";
import { linkHeader } from "./fetch-page.js";

const NAMES_NEXT = /;\s*rel\s*=["'\s]*(?:[^";,]*\s)?next(?![\w-])/i;

function targetOf(link: string): string | undefined {
  try {
    return LinkHeader.parse(link).rel("next")[0]?.uri;
  } catch {
    return undefined;
  }
}

/** The target of the Link header's rel=next. */
export function nextInHeader(headers: Headers): string | undefined {
  // Each link is parsed separately, since the parser silently skips a link that follows a space and a comma.
  const links = (linkHeader(headers, "link") ?? "").split(/,\s*(?=<)/).filter((link) => NAMES_NEXT.test(link));
  const targets = new Set(links.map(targetOf));
  if (targets.size > 1 || targets.has(undefined))
    throw new PageFailure(
      "has a Link header without one clear rel=next",
      "Ask the API's owner to fix it, or set next.",
    );
  return [...targets][0];
}
