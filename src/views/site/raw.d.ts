/** A file's text, put into the bundle by scripts/build.js. */
declare module "*?raw" {
  const text: string;
  export default text;
}
