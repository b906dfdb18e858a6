// Minifies the browser code into lib/browser/built/, which is committed so that a start needs no build.
// With --check it only fails if that is out of date.
import { build, stop } from "esbuild";
import { minify } from "terser";

const folder = new URL("../lib/browser/", import.meta.url);
const { outputFiles } = await build({
  entryPoints: ["imports.ts", "snippet.ts", "tracker.ts", "pages.ts"],
  absWorkingDir: await Deno.realPath(folder),
  outdir: "built",
  bundle: true,
  format: "iife",
  target: "es2020",
  write: false,
});
await stop();

for (const { path, text: bundle } of outputFiles) {
  // Terser's output is a tenth smaller than esbuild's own, which the embeds need to stay within their sizes.
  const { code } = await minify(bundle, { ecma: 2020, compress: { passes: 3, unsafe_arrows: true } });
  const text = `${code}\n`;
  if (!Deno.args.includes("--check")) await Deno.writeTextFile(path, text);
  else if (await Deno.readTextFile(path) !== text) {
    console.error(`${path} is out of date. Run: deno task build`);
    Deno.exitCode = 1;
  }
}
