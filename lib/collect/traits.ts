import { lazy } from "../util/lazy.ts";
import type { Sender } from "./sender.ts";

const countries = lazy(() => import("./country.ts"));
const agents = lazy(() => import("./agent.ts"));

/** Gives `values` the sender's place and device, where it lacks them. Their data is loaded on first need. */
export async function addTraits(
  values: Map<string, string | undefined>,
  { sender, categories }: { sender: Sender; categories: readonly string[] },
): Promise<void> {
  const needs = (trait: string): boolean => categories.includes(trait) && !values.has(trait);
  if (needs("country")) values.set("country", (await countries()).countryOf(sender.address));
  for (const trait of ["browser", "os", "device"] as const) {
    if (needs(trait)) values.set(trait, (await agents()).describeAgent(sender.userAgent)[trait]);
  }
}
