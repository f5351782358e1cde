// Exact decimal arithmetic for the few values that are compared outside the engine. Results keep their scale (1.50).

/** `units / 10 ** scale`. */
export interface Exact {
  units: bigint;
  scale: number;
}

export function parseExact(text: string): Exact | undefined {
  const [, sign, whole = "", fraction = "", exponent = "0"] =
    /^([+-]?)(\d*)\.?(\d*)(?:e([+-]?\d{1,4}))?$/i.exec(text.trim()) ?? [];
  if (!whole && !fraction) return undefined;
  const [units, scale] = [BigInt(`${sign}${whole}${fraction}`), fraction.length - Number(exponent)];
  return scale < 0 ? { units: units * 10n ** BigInt(-scale), scale: 0 } : { units, scale };
}

export function subtract(a: Exact, b: Exact): Exact {
  const scale = Math.max(a.scale, b.scale);
  return { units: a.units * 10n ** BigInt(scale - a.scale) - b.units * 10n ** BigInt(scale - b.scale), scale };
}

export function multiply(a: Exact, b: Exact): Exact {
  return { units: a.units * b.units, scale: a.scale + b.scale };
}

export function absolute({ units, scale }: Exact): Exact {
  return { units: units < 0n ? -units : units, scale };
}

export function compare(a: Exact, b: Exact): number {
  return Math.sign(Number(subtract(a, b).units));
}

export function exactText(value: Exact): string {
  const digits = String(absolute(value).units).padStart(value.scale + 1, "0");
  const point = digits.length - value.scale;
  return `${value.units < 0n ? "-" : ""}${digits.slice(0, point)}${value.scale ? "." : ""}${digits.slice(point)}`;
}
