/** A Content-Range that counts rows and not bytes, such as `0-24/319` or `items 0-24/*`. */
export function rowRangeOf(headers: Headers): { total?: number } | undefined {
  const [, total] =
    /^(?!bytes)(?:[\w-]+[ =])?(?:\d+-\d+|\*)\/(\d+|\*)$/i.exec(headers.get("content-range") ?? "") ?? [];
  return total ? { total: total === "*" ? undefined : Number(total) } : undefined;
}
