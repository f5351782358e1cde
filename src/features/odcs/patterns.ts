// ODCS patterns are ECMA-262 and match anywhere in a value; DataRaft's are RE2 and match all of it.
// The dialects also differ on `.`, on `\s` and on many escapes, so a pattern is translated token by token.
import { Untranslatable } from "../../conversion/notes.js";

const ESCAPE = String.raw`\\(?:[pPux]\{[^}]*\}|[pP][A-Z]|u[\da-fA-F]{4}|x[\da-fA-F]{2}|c[A-Za-z]|\d+|[^])`;
const IN_CLASS = new RegExp(`${ESCAPE}|[^]`, "gu");
const OUTSIDE = String.raw`${ESCAPE}|\(\?(?:P?<\w+>|<?[^])|\{\d+,?\d*\}|[^]`;
const ECMA_TOKEN = new RegExp(String.raw`\[(?:\\[^]|[^\]\\])*\]|${OUTSIDE}`, "gu");
const RE2_TOKEN = new RegExp(String.raw`\[\^?\]?(?:\[:\^?\w+:\]|\\[^]|[^\]\\])*\]|${OUTSIDE}`, "gu");

/** Escapes that mean the same in both. */
const SHARED = /^\\([dDwWfnrtv]|x[\da-fA-F]{2}|[pP]\{[A-Z][a-z]?\})$/;
const ANYTHING = "(?s:.*)";

/** What `\s` and `\S` are in ECMA-262, written for RE2, and what they are in RE2, written for ECMA-262. */
const ECMA_SETS: Record<string, string> = {
  "\\s": String.raw`\t-\r\p{Z}\x{feff}`,
  "\\S": String.raw`\x00-\x08\x0e-\x1f!-\x9f\xa1-\x{167f}\x{1681}-\x{1fff}\x{200b}-\x{2027}\x{202a}-\x{202e}`.concat(
    String.raw`\x{2030}-\x{205e}\x{2060}-\x{2fff}\x{3001}-\x{fefe}\x{ff00}-\x{10ffff}`,
  ),
};
const RE2_SPACE = String.raw`\t\n\f\r `;

function isEcma(pattern: string, flags: string): boolean {
  try {
    return Boolean(new RegExp(pattern, flags));
  } catch {
    return false;
  }
}

/** A hyphen next to a set such as `\s` is a literal, and must not become a range when the set is expanded. */
function classText(token: string, translate: (member: string) => string): string {
  const opening = token.startsWith("[^") ? "[^" : "[";
  const members: string[] = token.slice(opening.length, -1).match(IN_CLASS) ?? [];
  const isSet = (member = ""): boolean => /^\\[dswp]/i.test(member);
  const texts = members.map((member, index) => {
    const isLiteral = member === "-" ? isSet(members[index - 1]) || isSet(members[index + 1]) : "[]".includes(member);
    return isLiteral ? `\\${member}` : translate(member);
  });
  return `${opening}${texts.join("")}]`;
}

function re2Character(token: string): string {
  if (!token.startsWith("\\") || SHARED.test(token) || /^\\[ -/:-@[-`{-~]$/.test(token)) return token;
  const [, code] = /^\\u\{?([\da-f]+)\}?$/i.exec(token) ?? [];
  if (code && !/^d[89a-f]..$/i.test(code)) return `\\x{${code}}`;
  if (/^\\c./.test(token)) return `\\x{${(token.charCodeAt(2) % 32).toString(16)}}`;
  if (/^\\p\{(Script|sc)=/i.test(token)) return token.replace(/\w+=/, "");
  if (token === "\\0") return "\\x00";
  throw new Untranslatable(`Patterns are RE2 here, which has no equivalent of ${token}.`);
}

function re2Token(token: string): string {
  if (token === ".") return String.raw`[^\n\r\x{2028}\x{2029}]`;
  if (token === "[^]") return "(?s:.)";
  if (token === "[]") return String.raw`[^\x00-\x{10ffff}]`;
  if (/^\\s$/i.test(token)) return `[${token === "\\S" ? "^" : ""}${ECMA_SETS["\\s"]}]`;
  if (/^\\b$/i.test(token) || token === "(?:") return token;
  if (/^\(\?<\w+>$/.test(token)) return "(";
  if (token.startsWith("(?")) throw new Untranslatable(`Patterns are RE2 here, which has no equivalent of ${token}.`);
  if (!token.startsWith("[")) return re2Character(token);
  return classText(token, (member) => ECMA_SETS[member] ?? (member === "\\b" ? "\\x08" : re2Character(member)));
}

/** The tokens outside all groups. A group is represented by its opening and closing tokens. */
function outermost(tokens: readonly string[]): string[] {
  let depth = 0;
  return tokens.filter((token) => (token.startsWith("(") ? depth++ : token === ")" ? --depth : depth) === 0);
}

/** The whole-value RE2 pattern for the values in which this ECMA-262 pattern finds a match. */
export function wholeValuePattern(ecma: string): string {
  if (!isEcma(ecma, "u") && !isEcma(ecma, "")) throw new Untranslatable("It is not an ECMA-262 regular expression.");
  const tokens = (ecma.match(ECMA_TOKEN) ?? []).map(re2Token);
  if (outermost(tokens).includes("|")) return `${ANYTHING}(?:${tokens.join("")})${ANYTHING}`;
  const [starts, ends] = [tokens[0] === "^", tokens.at(-1) === "$"];
  const body = tokens.slice(starts ? 1 : 0, ends ? -1 : undefined);
  if (starts && ends && outermost(body).join("") === "(?:)") return body.slice(1, -1).join("");
  return `${starts ? "" : ANYTHING}${body.join("")}${ends ? "" : ANYTHING}`;
}

/** `\C` is not a valid ECMA-262 escape, so a pattern that contains it is rejected. */
const NO_EQUIVALENT = "\\C";

function ecmaCharacter(token: string): string {
  if (!token.startsWith("\\") || SHARED.test(token) || /^\\[\\^$.*+?()[\]{}|/]$/.test(token)) return token;
  if (/^\\[ -/:-@[-`{-~]$/.test(token)) return `\\x${token.charCodeAt(1).toString(16)}`;
  if (/^\\[pP][A-Z]$/.test(token)) return `${token.slice(0, 2)}{${token.slice(2)}}`;
  if (/^\\[pP]\{\w+\}$/.test(token)) return token.replace("{", "{Script=");
  const [, code] = /^\\x\{([\da-fA-F]{1,4})\}$/.exec(token) ?? [];
  return code ? `\\u${code.padStart(4, "0")}` : NO_EQUIVALENT;
}

function ecmaToken(token: string): string {
  if (token === ".") return "[^\\n]";
  if (/^\\s$/i.test(token)) return `[${token === "\\S" ? "^" : ""}${RE2_SPACE}]`;
  if (/^\\b$/i.test(token) || token === "(?:") return token;
  if (/^[\]{}]$/.test(token)) return `\\${token}`;
  if (token.startsWith("(?")) return token.endsWith(">") ? "(" : NO_EQUIVALENT;
  if (!token.startsWith("[")) return { "\\A": "^", "\\z": "$", "\\-": "-" }[token] ?? ecmaCharacter(token);
  if (/.\[:/.test(token)) return NO_EQUIVALENT;
  return classText(token, (member) => (member === "\\s" ? RE2_SPACE : ecmaCharacter(member)));
}

/** The anchored ECMA-262 pattern for the values that this RE2 pattern matches whole, if there is one. */
export function anchoredPattern(re2: string): string | undefined {
  const parts = re2.split(ANYTHING).map((part) => (part.match(RE2_TOKEN) ?? []).map(ecmaToken).join(""));
  const pattern = `^(?:${parts.join("(?:[\\s\\S]*)")})$`;
  return isEcma(pattern, "u") ? pattern : undefined;
}
