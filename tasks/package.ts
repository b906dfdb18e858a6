// Builds a tarball of what runs: no tests, and no task or package that only contributors need.
import { cp, mkdir, readdir, rm, symlink } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";

const CONTENTS = ["main.ts", "deno.lock", "lib", "routes", "deploy", "docs", "Dockerfile", "README.md", "CHANGELOG.md"];

interface Config {
  tasks: Record<string, unknown>;
  imports: Record<string, string>;
}

async function run(program: string, args: string[], cwd: string): Promise<void> {
  const { success } = await new Deno.Command(program, { args, cwd }).spawn().status;
  if (!success) throw new Error(`${program} ${args[0]} failed`);
}

const target = resolve(Deno.args[0] ?? "dist/pinstats.tar.gz");
const staging = await Deno.makeTempDir();
const folder = join(staging, "pinstats");
try {
  for (const name of CONTENTS) await cp(name, join(folder, name), { recursive: true });
  await symlink("deploy/pinstats", join(folder, "pinstats"));

  let source = "";
  for (const name of await readdir(folder, { recursive: true })) {
    if (/\.tsx?$/.test(name)) source += await Deno.readTextFile(join(folder, name));
  }
  const config: Config = JSON.parse(await Deno.readTextFile("deno.json"));
  config.tasks = { start: config.tasks.start, admin: config.tasks.admin };
  config.imports = Object.fromEntries(Object.entries(config.imports).filter(([name]) => source.includes(`"${name}`)));
  await Deno.writeTextFile(join(folder, "deno.json"), `${JSON.stringify(config, null, 2)}\n`);
  // This drops the other packages from the lock file.
  await run(Deno.execPath(), ["install", "--quiet"], folder);

  await mkdir(dirname(target), { recursive: true });
  await run("tar", ["-czf", target, "pinstats"], staging);
  console.log(target);
} finally {
  await rm(staging, { recursive: true });
}
