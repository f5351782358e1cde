// Finds text that a spreadsheet would compute when it opens a CSV file.
import { literal } from "../../base/quote.js";
import { count } from "../../base/words.js";
import { TEXT } from "../../types/engine-types.js";
import { countsOf, type WriteRequest } from "../write-request.js";

/** Spreadsheets skip leading white space, and some accept the full-width signs too. */
const FORMULA_START = literal("^\\s*[-=+@＝＋－＠]");

const NUMBER = "\\p{Sc}?\\.?\\d[\\d.,'’\u00a0\u202f]*([eE][-+]?\\d+)?[%\\p{Sc}]?";

/** It has no operator, and a bracket only at its start, so it is no function call. */
const WORD = '[\\pL\\d(][^\\s(|!&=+*^<>@"]*';

/**
 * Text that starts like a formula but cannot be computed: signs alone, a number, or a number followed by words, such as
 * `-5 kg` or `+44 (0) 20`. Everything else is escaped.
 */
const HARMLESS = literal(`\\s*([-+]+|[-+]${NUMBER}( +(${WORD}|[%\\p{Sc}]))*)\\s*`);

/** The cheap comparisons avoid running the pattern on most text. */
function startsLikeFormula(text: string): string {
  return `((${text} < 'A' or ${text} >= '＋') and regexp_matches(${text}, ${FORMULA_START}))`;
}

function isFormula(text: string): string {
  return `(${startsLikeFormula(text)} and not regexp_full_match(${text}, ${HARMLESS}))`;
}

/** SQL for the text, with a leading apostrophe if it is a formula. */
export function escapeFormula(text: string): string {
  return `case when ${isFormula(text)} then '''' || ${text} else ${text} end`;
}

/** The full pattern takes milliseconds to compile for each column, so a simple one picks the columns first. */
export async function formulaCounts(request: WriteRequest): Promise<Map<string, number>> {
  const texts = request.fields.filter(({ type }) => type === TEXT);
  const candidates = await countsOf(request, texts, startsLikeFormula);
  return countsOf(
    request,
    texts.filter(({ name }) => candidates.has(name)),
    isFormula,
  );
}

export function escapedMessage(location: string, cells: number): string {
  return `In ${location}, ${count(cells, "value")} got a leading apostrophe, so that a spreadsheet computes no formulas.`;
}
