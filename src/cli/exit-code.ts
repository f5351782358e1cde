import type { ErrorKind, Problem } from "../base/errors.js";
import type { ProductStatus } from "../store/records/run-report.js";

/** When several codes apply, the command exits with the highest. */
export const EXIT = { ok: 0, refused: 1, usage: 2, unavailable: 3, partial: 4 } as const satisfies Record<
  ErrorKind | "ok" | "partial",
  number
>;

const BY_STATUS: Partial<Record<ProductStatus, number>> = {
  blocked: EXIT.refused,
  missing: EXIT.unavailable,
  error: EXIT.unavailable,
  partial: EXIT.partial,
};

interface Ending {
  products: readonly { status: string; error?: Problem }[];
  error?: Problem;
}

export function exitCodeOf({ products, error }: Ending): number {
  const codes = products.map(({ status, error: cause = error }) =>
    status === "error" && cause ? EXIT[cause.kind] : (BY_STATUS[status as ProductStatus] ?? EXIT.ok),
  );
  return Math.max(error ? EXIT[error.kind] : EXIT.ok, ...codes);
}
