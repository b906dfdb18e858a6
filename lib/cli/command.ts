import { resolve } from "node:path";
import type { LinkParts } from "../accounts/links.ts";
import type { JobParts } from "../jobs/jobs.ts";

export type CommandParts = JobParts & LinkParts;

export interface Input {
  operands: string[];
  options: Record<string, string | boolean | undefined>;
}

/** One of `deno task admin`'s commands. It prints its result to standard output, and throws to fail. */
export interface Command {
  name: string;
  /** What follows the name. */
  usage: string;
  summary: string;
  details: string;
  operands: [min: number, max: number];
  options?: Record<string, { type: "string" | "boolean" }>;
  /** The others refuse a `KV_PATH` with no file, which is more likely a slip than an empty store. */
  mayCreateStore?: true;
  run(parts: CommandParts, input: Input): Promise<void>;
}

/** A task runs in the project's folder, but its user means the one that they are in. */
export function userPath(path: string): string {
  return resolve(Deno.env.get("INIT_CWD") ?? ".", path);
}

/** Gives a function that tells how far long work is, at most once a second, on standard error. */
export function progressReporter(): (describe: () => string) => void {
  let last = performance.now();
  return (describe) => {
    if (performance.now() - last < 1000) return;
    last = performance.now();
    console.error(`… ${describe()}`);
  };
}
