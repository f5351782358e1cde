// The hints for values that are not numbers of the column's type. A hint never contains a data value.
import { escapeRegExp } from "../base/quote.js";
import { TEXT } from "../types/engine-types.js";
import type { Rejection } from "./flow.js";
import { withoutSignAndUnit } from "./spelled-number.js";
import { decimalMark, detectsDecimalMark } from "./text-style.js";

const COMMA_HINT =
  'The comma may be a thousands separator or a decimal comma: add thousands: "," or decimal: "," to the input.';

/** The samples as plain numbers, if they all use the input's separators correctly and so have a valid format. */
function withoutSeparators(samples: string[], { style }: Rejection): string[] | undefined {
  const mark = decimalMark(style);
  if (mark !== "," && !style.thousands) return undefined;
  const groups = style.thousands ? `|[1-9]\\d{0,2}(?:${escapeRegExp(style.thousands)}\\d{3})+` : "";
  const pattern = new RegExp(`^[+-]?(\\d+${groups})(?:[${mark}](\\d+))?$`);
  const matches = samples.map((text) => pattern.exec(text));
  if (!matches.every((match) => match !== null)) return undefined;
  return matches.map(([, whole = "", fraction = "0"]) => `${whole.replace(/\D/g, "")}.${fraction}`);
}

function numberFormatHint(samples: string[], { style, type }: Rejection): string | undefined {
  const some = (pattern: RegExp): boolean => samples.some((text) => pattern.test(text));
  const all = (pattern: RegExp): boolean => samples.every((text) => pattern.test(text));
  const hasComma = decimalMark(style) === ",";
  if (some(/^[+-]?\d{1,3}(\.\d{3})+,\d+$|^[+-]?\d{1,3}(\.\d{3}){2,}$/) && style.thousands !== ".") {
    return 'The values have points as thousands separators, and a decimal comma: add thousands: "." to the input.';
  }
  for (const [mark, pattern] of [
    [" ", /^[+-]?\d{1,3}(\s\d{3})+([.,]\d+)?$/],
    ["'", /^[+-]?\d{1,3}(['’]\d{3})+([.,]\d+)?$/],
  ] as const) {
    const comma = !hasComma && some(/,\d+$/) ? ' and decimal: ","' : "";
    if (some(pattern) && style.thousands !== mark)
      return `The values have thousands separators: add thousands: "${mark}"${comma} to the input.`;
  }
  const grouped = /^[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$/;
  if (!hasComma && some(/^[+-]?\d*,\d+([eE][+-]?\d+)?$/) && !style.thousands) {
    if (!all(grouped)) return 'The values have a decimal comma: add decimal: "," to the input.';
    if (all(/^[^,]*,\d{3}$/)) return COMMA_HINT;
  }
  if (!hasComma && some(grouped) && !style.thousands)
    return 'The values have commas as thousands separators: add thousands: "," to the input.';
  if (hasComma && some(/^[+-]?[\d,]+\.\d+$/)) {
    return 'The values have a point, but the input has a decimal comma: remove decimal, or add thousands: "." if the point is a thousands separator.';
  }
  if (type.kind !== "number" && all(/^[+-]?\d{1,3}\.\d{3}$/)) {
    return 'If the point is a thousands separator, add thousands: "." to the input. Otherwise the values have more decimals than the type holds.';
  }
  if (style.thousands && some(/^[+-]?\d[\d.,'’\s]*[,'’\s]\d/))
    return "With the thousands setting, the digits must be in groups of three.";
  if (!style.anySpelling && some(/^[(\u2212\u2013]\d|\d-$/))
    return "The values are negative numbers without a leading -: remove spellings: false from the input.";
  return undefined;
}

function precisionHint(samples: string[], { type, from }: Rejection, name: string): string | undefined {
  if (samples.some((text) => /^[+-]?(inf|infinity|nan)$/i.test(text)))
    return "The values are not finite numbers. A division by zero can cause this.";
  if (!samples.every((text) => /^[+-]?[\d.]+(e[+-]?\d+)?$/i.test(text) && Number.isFinite(Number(text))))
    return undefined;
  if (type.kind === "number") return "The values have more digits than a number holds: use a decimal, or a string.";
  const [scale, whole] = type.kind === "decimal" ? [type.scale, type.precision - type.scale] : [0, 18.96];
  if (samples.some((text) => Math.abs(Number(text)) >= 10 ** whole))
    return "The values are too large for the type: choose a wider decimal.";
  const round = `round(${name}, ${scale})`;
  return from === TEXT
    ? "The values have more decimals than the type holds. Use a type with more decimals, " +
        `or read the column as such a type under the input's columns and use ${round} in a mutate step.`
    : `The values have more decimals than the type holds, and DataRaft never rounds by itself: use ${round} in the recipe.`;
}

function unitHint(samples: string[], { style }: Rejection, name: string): string | undefined {
  const setting = (text: string): string => `${name}: { ${text} } under the input's columns`;
  const hasPercent = (text: string): boolean => /\d\W*%|%\W*\d/.test(text);
  if (!style.percent && samples.some(hasPercent))
    return `The values are percentages: to read 12.5% as 0.125, add ${setting("percent: true")}.`;
  if (style.percent && samples.some((text) => /^\W*\d[^e]*$/i.test(text) && !hasPercent(text)))
    return "With percent: true, each value needs its % sign. If the values are fractions, remove that setting.";
  const signs = samples.flatMap(
    (text) => /^\W*?(\p{Lu}{0,2}\p{Sc}|[A-Z]{3})\W*\d|\d\W*?(\p{Sc}|[A-Z]{3})\W*$/u.exec(text)?.slice(1) ?? [],
  );
  const sign = signs.find((found) => found && found !== style.currency);
  if (!sign) return undefined;
  if (style.currency)
    return `The values have another currency than ${style.currency}. Read the column as a string, and split it in a mutate step.`;
  // Three letters could be any part of a classified value, so they are not shown.
  const shown = /^\p{Sc}$/u.test(sign) ? `"${sign}"` : "SIGN";
  return `The values have a currency sign or code: add currency: ${shown} to the input, or to the column under its columns.`;
}

/** A number with its own decimal mark as plain text. Any other text stays as it is. */
function withPoint(text: string): string {
  const [, whole, , fraction = "0"] =
    /^(\d*|[1-9]\d{0,2}([.,'’\s])\d{3}(?:\2\d{3})*?)(?:(?!\2\d)[.,](\d+))?$/.exec(text) ?? [];
  return whole ? `${whole.replace(/\D/g, "")}.${fraction}` : text;
}

export function numberHint(written: string[], rejection: Rejection, name: string): string | undefined {
  const { from, style } = rejection;
  if (from !== TEXT) return precisionHint(written, rejection, name);
  const unit = unitHint(written, rejection, name);
  if (unit) return unit;
  let samples = style.anySpelling ? written.map((text) => withoutSignAndUnit(text, style)) : written;
  if (style.isPointAmbiguous && samples.some((text) => /^[1-9]\d{0,2}\.\d{3}$/.test(text)))
    return (
      "Other values have a decimal comma, so the point may be a thousands separator: " +
      'add thousands: "." to the input if it is, or decimal: "." if the commas are wrong.'
    );
  if (detectsDecimalMark(style)) {
    if (samples.some((text) => /^[1-9]\d{0,2},\d{3}$/.test(text))) return COMMA_HINT;
    samples = samples.map(withPoint);
  }
  const plain = withoutSeparators(samples, rejection);
  const hint = plain ? undefined : numberFormatHint(samples, rejection);
  const scaled = style.percent
    ? (plain ?? samples).map((text) => text.replace(/^[\d.]+$/, "$&e-2"))
    : (plain ?? samples);
  return hint ?? precisionHint(scaled, rejection, name);
}
