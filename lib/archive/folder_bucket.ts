import { mkdir, readdir, readFile, rename, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { Bucket } from "./bucket.ts";

function ifMissing<T>(fallback: T): (error: { code?: string }) => T {
  return (error) => {
    if (error.code === "ENOENT") return fallback;
    throw error;
  };
}

export function folderBucket(root: string): Bucket {
  return {
    async put(name, text): Promise<void> {
      const path = join(root, name);
      // Query engines skip a name that starts with a dot, so they never see half a file.
      const draft = join(dirname(path), `.${crypto.randomUUID()}`);
      await mkdir(dirname(path), { recursive: true });
      await Deno.writeTextFile(draft, text);
      // The copy in KV may be deleted next, so this one has to be on the disk.
      using file = await Deno.open(draft, { write: true });
      await file.sync();
      await rename(draft, path);
    },

    get: (name) => readFile(join(root, name), "utf8").catch(ifMissing(undefined)),

    async clear(folder, except): Promise<void> {
      const path = join(root, folder);
      if (!except) return await rm(path, { recursive: true, force: true });
      for (const entry of await readdir(path).catch(ifMissing([]))) {
        if (entry !== basename(except)) await rm(join(path, entry), { recursive: true, force: true });
      }
    },
  };
}
