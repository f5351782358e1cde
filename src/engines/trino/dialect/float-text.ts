// SQL that prints floating-point numbers on Trino with the same digits as DuckDB. Java 17 does not always print the
// shortest or nearest digits: it prints 2e23 as 1.9999999999999998E23. If asked for more digits, it pads with zeros.
import { withValue } from "./sql-helpers.js";

export type FloatType = "double" | "real";

const TWO_62 = 2n ** 62n;

/** Splits `a` into a 25-digit mantissa and an exponent. The digits of a large integer are exact. */
const MANTISSA_AND_EXPONENT = `split(if(a between 9e15 and 1e37, format('%.24e', cast(cast(floor(a / ${TWO_62}) as bigint) as decimal(19))
  * ${TWO_62} + cast(a % ${TWO_62} as bigint)), format('%.24e', a)), 'e')`;

/** The multiples of `u` just below and above `m`. The nearer one comes first; in a tie, the even one does. */
const NEAREST =
  "transform(if(m % u * 2 < u or m % (u + u) * 2 = u, array[0, 1], array[1, 0]), k -> m - m % u + if(k = 1, u, 0))";

/** Finds the shortest text `t` near the positive double `a` for which `test` is true. Its notation may vary. */
function shortestTextWhere(test: string): string {
  const units = "transform(sequence(0, 16), n -> cast(pow(10, -n) as decimal(17, 16)))";
  const mantissas = withValue("m", "cast(p[1] as decimal(26, 24))", `flatten(transform(${units}, u -> ${NEAREST}))`);
  const texts = `transform(${mantissas}, c -> if(c = 10, format('%.0e', a), format('%se%s', c, p[2])))`;
  return withValue("p", MANTISSA_AND_EXPONENT, `filter(${texts}, t -> ${test})[1]`);
}

/** Java's digits are correct except for large integers, powers of two and very small numbers. */
function shortestDouble(): string {
  const javaMayBeWrong = "a >= 9e15 or a < 3e-308 or a = pow(2, round(log2(a)))";
  return `if(a > 0 and (${javaMayBeWrong}), ${shortestTextWhere("cast(t as double) = a")}, format('%s', a))`;
}

/** Whether the text of a double is exactly halfway between two texts of the same length as the real's text. */
function isTie(double: string, real: string): string {
  return `(length(${double}) = length(${real}) + 1 and substr(${double}, -1) = '5')`;
}

/** DuckDB prints a real like a double if its shortest text is a tie, or is halfway to the next real. */
function shortestReal(): string {
  const [below, above] = ["-", "+"].map((sign) => `cast(cast(t as double) * (1 ${sign} 4e-16) as real) = a`);
  const [exact, found] = ["format('%.24e', a)", "t"].map((text) => `rtrim(split_part(${text}, 'e', 1), '0')`);
  const isUnambiguous = `${below} and ${above} and not ${isTie(`${exact}`, `${found}`)}`;
  return withValue("t", shortestTextWhere(`${below} or ${above}`), `if(${isUnambiguous}, t, ${shortestDouble()})`);
}

/** The shortest text that identifies a finite double, without its sign. Its notation may vary. */
export function shortestDigits(double: string): string {
  return withValue("a", `abs(${double})`, shortestDouble());
}

/** Prints the value as DuckDB does: without an exponent if it is at least 0.0001 and below 1e16. */
export function floatText(value: string, type: FloatType): string {
  const plain = "regexp_replace(cast(cast(s as decimal(38, 21)) as varchar), '(\\.\\d+?)0*$', '$1')";
  const scientific = "regexp_replace(lower(s), '\\.?0*e(.+)', e -> format('e%+03d', cast(e[1] as integer)))";
  const digits = type === "double" ? shortestDouble() : shortestReal();
  const isPlain = "cast(s as double) >= 1e-4 and cast(s as double) < 1e16";
  const formatted = withValue("s", digits, `if(${isPlain}, ${plain}, ${scientific})`);
  const unsigned = withValue("a", "abs(cast(x as double))", `if(is_finite(a), ${formatted}, 'inf')`);
  const rare = withValue("x", value, `if(is_nan(x), 'nan', if(x < 0, '-', '') || ${unsigned})`);
  // In this range, Java prints the same digits and the same notation as DuckDB.
  const isCommon = `abs(${value}) between 1e-3 and 9999999 or ${value} = 0`;
  const [asOwnType, asDouble] = [`format('%s', ${value})`, `format('%s', cast(${value} as double))`];
  const common =
    type === "double"
      ? asOwnType
      : withValue("w", `array[${asDouble}, ${asOwnType}]`, `w[if(${isTie("w[1]", "w[2]")}, 1, 2)]`);
  return `case when ${isCommon} then ${common} when ${value} is not null then ${rare} end`;
}

export function floatFromText(text: string, type: FloatType): string {
  return `cast(case ${text} when 'inf' then 'Infinity' when '-inf' then '-Infinity' when 'nan' then 'NaN' when '-nan' then 'NaN' else ${text} end as ${type})`;
}

const CHUNK = 1_000_000_000;

/**
 * All decimal digits of the double whose bits are `b`. A double is an integer times 2^e, so its digits are those of the
 * integer times 2^e or 5^-e. The product is a list of nine-digit chunks, lowest first. Carries are added at the end.
 */
function allDigits(): string {
  const [unit, exponent] = [2 ** 52, `b / ${2 ** 52}`];
  const chunks = withValue("m", `b - greatest(${exponent} - 1, 0) * ${unit}`, `array[m % ${CHUNK}, m / ${CHUNK}]`);
  const factors = "transform(sequence(abs(e), 0, -12), k -> cast(pow(if(e < 0, 5, 2), least(k, 12)) as bigint))";
  const times = `(l, f) -> zip_with(l || 0, 0 || l, (x, y) -> x * f % ${CHUNK} + y * f / ${CHUNK})`;
  const product = withValue("e", `greatest(${exponent}, 1) - 1075`, `reduce(${factors}, ${chunks}, ${times}, l -> l)`);
  // The first ten characters hold the carry.
  const carried = `(s, x) -> format('%019d', x + cast(substr(s, 1, 10) as bigint)) || substr(s, 11)`;
  return `reduce(${product}, cast('0' as varchar), ${carried}, s -> ltrim(s, '0'))`;
}

/** The first `count` digits of a finite double's exact value, rounded half to even. */
export function roundedDigits(double: string, count: string): string {
  const digits = withValue("b", `from_big_endian_64(to_ieee754_64(abs(${double})))`, allDigits());
  const head = `substr(d, 1, ${count})`;
  const roundsUp = `rtrim(substr(d, ${count} + 1), '0') || if(regexp_like(${head}, '[13579]$'), '0', '') > '5'`;
  const next = `regexp_replace(rtrim('0' || ${head}, '9'), '(.)$', g -> chr(codepoint(cast(g[1] as varchar(1))) + 1))`;
  return withValue("d", digits, `if(${roundsUp}, ${next}, ${head})`);
}
