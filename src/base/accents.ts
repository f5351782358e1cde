/** Turns `Größe` into `Grosse`, for ids that must be ASCII. */
export function withoutAccents(text: string): string {
  return text.replaceAll("ß", "ss").normalize("NFKD").replace(/\p{M}/gu, "");
}
