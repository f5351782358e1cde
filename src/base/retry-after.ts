/**
 * The seconds that a Retry-After header asks to wait, or 0. A date is compared with the Date header, if there is one.
 */
export function retryAfterSeconds(headers: Headers): number {
  const asked = headers.get("retry-after") ?? "";
  if (/^\d+(\.\d+)?$/.test(asked)) return Number(asked);
  // The oldest form of an HTTP date names no zone.
  const until = Date.parse(/:\d\d \d{4}$/.test(asked) ? `${asked} GMT` : asked);
  return (until - (Date.parse(headers.get("date") ?? "") || Date.now())) / 1000 || 0;
}
