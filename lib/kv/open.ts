import { dirname } from "node:path";

export const isKvUrl = (location: string): boolean => /^https?:\/\//.test(location);

/** Opens a file or a KV Connect URL; with neither, the database that Deno Deploy attaches. */
export async function openKv(location: string | undefined): Promise<Deno.Kv> {
  try {
    if (location && !isKvUrl(location)) await Deno.mkdir(dirname(location), { recursive: true, mode: 0o700 });
    return await Deno.openKv(location);
  } catch (cause) {
    throw new Error(`KV_PATH: cannot open ${location ?? "the attached database"}`, { cause });
  }
}
