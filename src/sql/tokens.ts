export interface Token {
  kind: "word" | "quoted" | "string" | "number" | "comment" | "symbol";
  /** The token's text in lower case. */
  text: string;
  /** The offset in characters, not bytes. */
  start: number;
  end: number;
}

const PATTERNS: Record<Token["kind"], RegExp> = {
  comment: /--[^\r\n]*|\/\*/,
  string: /'(?:[^']|'')*'|[eE]'(?:[^'\\]|''|\\[\s\S])*'|\$(?:[A-Za-z_]\w*)?\$/,
  quoted: /"(?:[^"]|"")*"/,
  // Includes any letters that follow, so that 0x1F is one token.
  number: /(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?\w*/,
  word: /[\w$\u0080-\uffff]+/,
  symbol: /<>|<=|>=|!=|\|\||::|:=|==|=>|->>?|\/\/|\*\*|<<|>>|[^ \t\r\n]/,
};

const KINDS = Object.keys(PATTERNS) as Token["kind"][];
const TOKEN = new RegExp(KINDS.map((kind) => `(${PATTERNS[kind].source})`).join("|"), "g");

/** Block comments nest, and a dollar-quoted string ends with its own tag. The patterns match only their openings. */
function endOf(text: string, opening: string, from: number): number {
  if (opening.startsWith("$"))
    return text.includes(opening, from) ? text.indexOf(opening, from) + opening.length : text.length;
  if (opening !== "/*") return from;
  let depth = 1;
  for (const { 0: mark, index } of text.slice(from).matchAll(/\/\*|\*\//g)) {
    depth += mark === "/*" ? 1 : -1;
    if (!depth) return from + index + mark.length;
  }
  return -1;
}

export function tokensOf(text: string): Token[] {
  const tokens: Token[] = [];
  for (let match = TOKEN.exec(text); match; match = TOKEN.exec(text)) {
    const { 0: opening, index: start } = match;
    const kind = KINDS.find((_, index) => match[index + 1] !== undefined) ?? "symbol";
    const end = kind === "string" || kind === "comment" ? endOf(text, opening, TOKEN.lastIndex) : TOKEN.lastIndex;
    // A comment that is never closed stays in the SQL, where the parser reports it.
    if (end !== -1) TOKEN.lastIndex = end;
    const written = text.slice(start, TOKEN.lastIndex);
    tokens.push({ kind: end === -1 ? "symbol" : kind, text: written.toLowerCase(), start, end: TOKEN.lastIndex });
  }
  return tokens;
}
