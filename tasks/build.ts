// Minifies the browser code into lib/browser/built/, which is committed so that a start needs no build.
// With --check it only fails if that is out of date.
import { build, stop } from "esbuild";

const folder = new URL("../lib/browser/", import.meta.url);
const { outputFiles } = await build({
  entryPoints: ["snippet.ts", "tracker.ts", "pages.ts"],
  absWorkingDir: await Deno.realPath(folder),
  outdir: "built",
  bundle: true,
  minify: true,
  format: "iife",
  target: "es2017",
  write: false,
});
await stop();

for (const { path, text } of outputFiles) {
  if (!Deno.args.includes("--check")) await Deno.writeTextFile(path, text);
  else if (await Deno.readTextFile(path) !== text) {
    console.error(`${path} is out of date. Run: deno task build`);
    Deno.exitCode = 1;
  }
}
