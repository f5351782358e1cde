// The scalar functions that both engines have, and the arguments for which they give the same result.
import type { Tree } from "../../../sql/tree.js";
import { arithmeticResult } from "./arithmetic.js";
import { type Call, mapByNames, type Signature, type Signatures } from "./calls.js";
import { commonType, comparableType, isUtc, LOCAL_TIME_REMEDY } from "./mixed-types.js";
import { expressionsOf } from "./scope.js";
import {
  BOOLEAN,
  COUNT,
  DATES,
  DOUBLE,
  exactType,
  INTEGER,
  integerOf,
  isAtLeast,
  isNonZero,
  isUnknown,
  type Kind,
  NUMBERS,
  STRING,
  typeOf,
  UNKNOWN,
  type Value,
} from "./values.js";

const TEXT: Kind[] = ["string"];
const INTEGERS: Kind[] = ["integer"];
const MAX_PLACES = 15;

function rounded({ first, values: [, digits], refuseWhen }: Call): Value {
  const places = digits ? integerOf(digits) : 0;
  if (places === undefined || Math.abs(places) > MAX_PLACES || (places < 0 && first.kind !== "integer"))
    return refuseWhen("with these digits", `Write the digits as a number from 0 to ${MAX_PLACES}.`);
  if (first.kind === "double") return { ...DOUBLE, scale: places };
  return exactType([first], Number(first.wholeDigits) + 1, Math.min(Number(first.scale), Math.max(0, places)));
}

function greatestOrLeast({ tree, values, checker, refuseWhen }: Call): Value {
  if (values.every(({ notNull }) => notNull)) return { ...commonType(tree, values, checker), notNull: true };
  return refuseWhen("when an argument is null", "Replace nulls, as in greatest(coalesce(x, 0), 0), or use case.");
}

function power({ first, values: [, exponent], refuseWhen }: Call): Value {
  if (Number(first.minimum) > 0 || Number(integerOf(exponent)) >= 0) return DOUBLE;
  return refuseWhen(
    "where there is no finite result",
    "Write an integer exponent, as in power(x, 2), or a positive base, as in power(nullif(abs(x), 0), y).",
  );
}

function nullIf({ tree, first, values, checker, refuseWhen }: Call): Value {
  if (isUnknown(comparableType(tree, values, checker))) return UNKNOWN;
  if (first.kind === "null") return refuseWhen("of null", "Write null.");
  const nonZero = isNonZero(first) || (NUMBERS.includes(first.kind) && Number(values[1]?.text) === 0);
  return { ...typeOf(first), nonZero, minimum: nonZero && first.minimum === 0 ? Number.MIN_VALUE : first.minimum };
}

function upper({ tree, first, refuseWhen }: Call): Value {
  const [argument] = expressionsOf(tree.arguments);
  const [, search, replacement] = expressionsOf(argument?.arguments).map(
    (part: Tree) => (part.literal as { text?: string } | undefined)?.text,
  );
  const isReplaced = argument?.function_name === "replace" && search === "ß";
  if ((isReplaced ? replacement : first.text)?.includes("ß") === false) return STRING;
  return refuseWhen("when the text has the letter ß", "Use lower, or write upper(replace(x, 'ß', 'SS')).");
}

function substring({ values: [, start, length], refuseWhen }: Call): Value {
  if (isAtLeast(start, 1) && (!length || isAtLeast(length, 0) || integerOf(start) === 1)) return STRING;
  return refuseWhen(
    "with a start below 1 or a negative length",
    "Write numbers, or a start that cannot be below 1, as in substr(x, strpos(x, '-') + 1).",
  );
}

function like({ values: [, pattern, escapeArgument], refuseWhen }: Call): Value {
  if (!escapeArgument) return BOOLEAN;
  const sign = escapeArgument.text ?? "";
  const hasValidEscapes = pattern?.text
    ?.replaceAll(sign + sign, "")
    .split(sign)
    .slice(1)
    .every((rest) => /^[%_]/.test(rest));
  if (/^[!#$\\^|~/@]$/.test(sign) && hasValidEscapes) return BOOLEAN;
  return refuseWhen(
    "with this escape",
    "Write the pattern as a literal, and escape only %, _ and the escape itself, as in x like '100!%' escape '!'.",
  );
}

function dateTrunc({ first, values: [, moment = UNKNOWN], checker, refuseWhen }: Call): Value {
  const units = ["year", "quarter", "month", "week", "day"];
  if (moment.kind !== "date") units.push("hour", "minute", "second");
  if (!units.includes(first.text?.toLowerCase() ?? ""))
    return refuseWhen("with this unit", `Write one of '${units.join("', '")}'.`);
  if (moment.kind === "instant" && !isUtc(checker))
    return refuseWhen(`of an instant at daylight saving changes in ${checker.zone}`, LOCAL_TIME_REMEDY);
  return { kind: moment.kind, typeMayDiffer: true };
}

function daysBetween({ first, values: [, ...ends], refuseWhen }: Call): Value {
  if (first.text?.toLowerCase() === "day" && ends.every(({ kind }) => kind === "date")) return INTEGER;
  return refuseWhen(
    "unless it counts days between dates: DuckDB counts boundaries, Trino whole units",
    "Write date_diff('day', cast(a as date), cast(b as date)), or subtract parts, as in year(b) - year(a).",
  );
}

/** The signature of a text function whose argument at `index` must be a non-empty literal. */
function withNonEmptyLiteral(
  takes: Signature["takes"],
  index: number,
  extraRule?: (call: Call) => Value | undefined,
): Signature {
  const returns = (call: Call): Value =>
    call.values[index]?.text
      ? (extraRule?.(call) ?? STRING)
      : call.refuseWhen("with empty text", `Write argument ${index + 1} as a literal that is not empty.`);
  return { takes, returns };
}

export const SCALARS: Signatures = mapByNames<Signature>({
  abs: { takes: [NUMBERS], returns: ({ first }) => ({ ...typeOf(first), minimum: 0, notNull: first.notNull }) },
  round: { takes: [NUMBERS, INTEGERS], required: 1, returns: rounded },
  // Integers are not accepted, because DuckDB would return a double for them.
  "floor ceil ceiling": { takes: [["decimal", "double"]], returns: rounded },
  sign: { takes: [["integer", "decimal"]], returns: ({ first }) => exactType([first], 3, 0) },
  mod: {
    takes: [NUMBERS, NUMBERS],
    returns: ({ tree, values, checker }) => arithmeticResult(tree, "%", values, checker),
  },
  sqrt: {
    takes: [NUMBERS],
    returns: ({ first, refuseWhen }) =>
      isAtLeast(first, 0)
        ? DOUBLE
        : refuseWhen("of a negative number", "Write case when x >= 0 then sqrt(abs(x)) end."),
  },
  "ln log2 log10": {
    takes: [NUMBERS],
    returns: ({ name, first, refuseWhen }) =>
      Number(first.minimum) > 0
        ? DOUBLE
        : refuseWhen("of zero or less", `Write case when x > 0 then ${name}(nullif(abs(x), 0)) end.`),
  },
  exp: { takes: [NUMBERS], returns: DOUBLE },
  pi: { takes: [], returns: { ...DOUBLE, minimum: 3 } },
  "power pow": { takes: [NUMBERS, NUMBERS], returns: power },

  "greatest least": { takes: ["any"], required: 2, repeats: true, returns: greatestOrLeast },
  nullif: { takes: ["any", "any"], returns: nullIf },
  if: {
    takes: [["boolean"], "any", "any"],
    returns: ({ tree, values, checker }) => commonType(tree, values.slice(1), checker),
  },

  "||": {
    takes: [TEXT, TEXT],
    returns: ({ values }) => ({ ...STRING, notNull: values.every(({ notNull }) => notNull) }),
  },
  concat: {
    takes: [TEXT],
    required: 2,
    repeats: true,
    returns: ({ values, refuseWhen }) =>
      values.every(({ notNull }) => notNull)
        ? STRING
        : refuseWhen("when an argument is null", "Write a || b to get null, or concat_ws('', a, b) to skip nulls."),
  },
  concat_ws: { takes: [TEXT], required: 2, repeats: true, returns: STRING },
  length: { takes: [TEXT], returns: COUNT },
  lower: { takes: [TEXT], returns: STRING },
  upper: { takes: [TEXT], returns: upper },
  "trim ltrim rtrim": {
    takes: [TEXT, TEXT],
    required: 1,
    returns: ({ name, values, refuseWhen }) =>
      values[1]
        ? STRING
        : refuseWhen(
            "when the text has tabs or other white space",
            `List the characters to remove, as in ${name}(x, ' ').`,
          ),
  },
  "substr substring": { takes: [TEXT, INTEGERS, INTEGERS], required: 2, returns: substring },
  "strpos position": { takes: [TEXT, TEXT], returns: COUNT },
  starts_with: { takes: [TEXT, TEXT], returns: BOOLEAN },
  like: { takes: [TEXT, TEXT, TEXT], required: 2, returns: like },
  replace: withNonEmptyLiteral([TEXT, TEXT, TEXT], 1),
  "lpad rpad": withNonEmptyLiteral([TEXT, INTEGERS, TEXT], 2, ({ values: [, size], refuseWhen }) =>
    Number(integerOf(size)) >= 0 ? undefined : refuseWhen("with this length", "Write the length as a number."),
  ),
  split_part: withNonEmptyLiteral([TEXT, TEXT, INTEGERS], 1, ({ tree, values: [, , part], refuseWhen }) =>
    integerOf(part) === 1 || (tree.emptyIfNull && isAtLeast(part, 1))
      ? undefined
      : refuseWhen("past the last part", "Write coalesce(split_part(x, '-', 2), ''), and count from 1."),
  ),

  "year quarter month week day": { takes: [DATES], returns: INTEGER },
  "hour minute second": { takes: [["time", "timestamp", "instant"]], returns: INTEGER },
  date_trunc: { takes: [TEXT, DATES], returns: dateTrunc },
  date_diff: { takes: [TEXT, DATES, DATES], returns: daysBetween },
});

/** What to write instead of a function that is not portable. */
export const ALTERNATIVES: ReadonlyMap<string, string> = mapByNames({
  count_if: "Write count(*) filter (where x).",
  "first last any_value arbitrary min_by max_by arg_min arg_max":
    "Rows have no order on Trino. Use min or max, or rank the rows with row_number() over (order by x).",
  "left right": "Use substr, as in substr(x, 1, 3).",
  "contains instr": "Write strpos(x, 'a') > 0.",
  "ends_with suffix regexp_matches regexp_full_match regexp_replace regexp_extract":
    "Use like, replace, strpos or substr. A contract's pattern works on both engines.",
  "len char_length character_length": "Use length.",
  "datediff datesub date_sub age": "Write date_diff('day', earlier, later) on dates.",
  "date_add dateadd": "Write x + n * interval '1' day.",
  "dayofweek isodow weekday": "Write extract(dow from x) % 7, in which Sunday is 0.",
  "strftime strptime":
    "Write cast(cast(x as date) as varchar), or use year, month and day. To read text, give the column a type under the input's columns.",
  last_day: "Write date_trunc('month', x) + interval '1' month - interval '1' day.",
  timezone: "Instants are in the project's zone already. Write cast(x as timestamp(6)) for the local time.",
  log: "Use log10 or ln.",
  mean: "Use avg.",
});
