import { importShare } from "../support/shards.ts";

await importShare(import.meta.url);
