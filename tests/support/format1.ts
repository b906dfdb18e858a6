// What the release with format 1 stored and answered. tests/fixtures/format1/write.ts says what is in it.
import { cpSync, readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { testClock } from "./app.ts";
import { ROOT, scratch } from "./process.ts";

const FOLDER = `${ROOT}tests/fixtures/format1`;
const unpacked = (name) => `${gunzipSync(readFileSync(`${FOLDER}/${name}`))}`;

export const RELEASED = JSON.parse(unpacked("answers.json.gz"));
export const RELEASED_BACKUP = `${FOLDER}/backup.gz`;
const ENTRIES = unpacked("store.jsonl.gz").split("\n").map((line) => JSON.parse(line));

/** A copy of its archive, and the settings and clock that it ran with. */
export function releasedSetting() {
  const folder = scratch();
  cpSync(`${FOLDER}/archive`, folder.path, { recursive: true });
  return { ...folder, env: { ARCHIVE_URL: folder.path, RETENTION_DAYS: "3" }, clock: testClock(RELEASED.now) };
}

/** Some parts of days come after their rows, as they do in a store that format 1 has restored. */
export async function releasedStore() {
  const kv = await Deno.openKv(":memory:");
  for (const { key, json, count } of ENTRIES) {
    await kv.set(key, json === undefined ? new Deno.KvU64(BigInt(count)) : new TextEncoder().encode(json));
  }
  return kv;
}
