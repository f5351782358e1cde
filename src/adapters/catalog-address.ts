export function isHttp(address: string): boolean {
  return /^https?:\/\//i.test(address);
}

/** A server's URL without credentials and parameters, which do not identify the server. */
export function bareUrl(url: string): string {
  return url.replace(/^([\w+.-]+:\/\/)[^/]*@/, "$1").replace(/\/*([?#].*)?$/s, "");
}
