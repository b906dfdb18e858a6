import { createHash } from "node:crypto";
import { createWriteStream } from "node:fs";
import { rm } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { FORMAT, requireFormat } from "../kv/format.ts";

// A backup is gzipped JSON, one value a line: a header, the entries, and the SHA-256 of the lines above.

/** A key with its value, or with the number in its counter. */
export type Entry = { key: Deno.KvKey; value: unknown } | { key: Deno.KvKey; count: number };

type Line = Entry | { pinstats: "backup"; format: number; created: string } | { sha256: string };

const CHUNK_LENGTH = 65_536;

async function* textOf(entries: AsyncIterable<Entry>, created: Date): AsyncGenerator<string> {
  const hash = createHash("sha256");
  let chunk = `${JSON.stringify({ pinstats: "backup", format: FORMAT, created })}\n`;
  for await (const entry of entries) {
    chunk += `${JSON.stringify(entry)}\n`;
    if (chunk.length < CHUNK_LENGTH) continue;
    hash.update(chunk);
    yield chunk;
    chunk = "";
  }
  yield `${chunk}${JSON.stringify({ sha256: hash.update(chunk).digest("hex") })}\n`;
}

/** The file takes its name only when it is whole, so a failed backup never replaces a good one. */
export async function writeBackup(path: string, entries: AsyncIterable<Entry>, created: Date): Promise<void> {
  const draft = `${path}.${crypto.randomUUID().slice(0, 8)}.part`;
  try {
    await pipeline(textOf(entries, created), createGzip(), createWriteStream(draft, { flags: "wx", mode: 0o600 }));
    using file = await Deno.open(draft, { write: true });
    await file.sync();
    await Deno.rename(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}

async function* linesOf(path: string): AsyncGenerator<[text: string, line: Line]> {
  const { readable } = await Deno.open(path);
  try {
    let rest = "";
    for await (
      const chunk of readable.pipeThrough(new DecompressionStream("gzip")).pipeThrough(new TextDecoderStream())
    ) {
      const texts = (rest + chunk).split("\n");
      rest = texts.pop() ?? "";
      if (rest.length > 4 * CHUNK_LENGTH) throw new Error("a line is longer than any entry");
      for (const text of texts) yield [text, Object(JSON.parse(text))];
    }
  } catch (cause) {
    throw new Error("The file is damaged, cut short, or no backup", { cause });
  }
}

/** Yields the entries. Only when it returns, with the checksum, are they known to be whole. */
export async function* readBackup(path: string): AsyncGenerator<Entry, string> {
  const hash = createHash("sha256");
  let isFirst = true;
  let checksum: string | undefined;
  for await (const [text, line] of linesOf(path)) {
    if (isFirst) requireFormat("pinstats" in line && line.format, "The backup");
    else if (checksum !== undefined) throw new Error("The backup is damaged: it goes on after its end");
    else if ("sha256" in line) checksum = line.sha256;
    else if ("key" in line) yield line;
    if (checksum === undefined) hash.update(`${text}\n`);
    isFirst = false;
  }
  if (checksum === undefined) throw new Error("The backup is cut short");
  if (checksum !== hash.digest("hex")) throw new Error("The backup is damaged: its checksum does not match");
  return checksum;
}
