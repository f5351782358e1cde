export interface Token {
  kind: "word" | "quoted" | "string" | "number" | "comment" | "symbol";
  /** The token's text in lower case. */
  text: string;
  /** The offset in characters, not bytes. */
  start: number;
  end: number;
}

const PATTERNS: Record<Token["kind"], RegExp> = {
  comment: /--[^\r\n]*|\/\*[\s\S]*?\*\//,
  string: /'(?:[^']|'')*'/,
  quoted: /"(?:[^"]|"")*"/,
  // Includes any letters that follow, so that 0x1F is one token.
  number: /(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?\w*/,
  word: /[\w$\u0080-\uffff]+/,
  symbol: /<>|<=|>=|!=|\|\||::|:=|==|=>|->>?|\/\/|\*\*|<<|>>|[^ \t\r\n]/,
};

const KINDS = Object.keys(PATTERNS) as Token["kind"][];
const TOKEN = new RegExp(KINDS.map((kind) => `(${PATTERNS[kind].source})`).join("|"), "g");

export function tokensOf(text: string): Token[] {
  return [...text.matchAll(TOKEN)].map((match) => ({
    kind: KINDS.find((_, index) => match[index + 1] !== undefined) ?? "symbol",
    text: match[0].toLowerCase(),
    start: match.index,
    end: match.index + match[0].length,
  }));
}
