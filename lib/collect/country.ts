import { readFile } from "node:fs/promises";
import { Reader, type Response } from "mmdb-lib";
import type { Address } from "../net/address.ts";
import { countryDatabase } from "../package_files.ts";

const reader = new Reader<Response & { country_code?: string }>(await readFile(countryDatabase), { cache: new Map() });

/** The ISO 3166-1 code of the country where an address is registered. */
export function countryOf(address: Address): string | undefined {
  return reader.get(address.text)?.country_code;
}
