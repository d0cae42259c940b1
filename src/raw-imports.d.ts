/** Prompts and built-in definitions are plain files, bundled as text. */
declare module '*?raw' {
  const text: string;
  export default text;
}
