// Makes lib/collect/lists/*.json from clones of two of Matomo's lists; docs/contributing.md has the command.
import { join } from "node:path";
import { parse } from "yaml";

type Sources = Record<string, string[]>;

const [sourcesFolder, spamFolder] = Deno.args;
if (!sourcesFolder || !spamFolder) {
  console.error("Give the folders of matomo-org/searchengine-and-social-list and matomo-org/referrer-spam-list.");
  Deno.exit(2);
}

const read = async <T>(name: string): Promise<T> => parse(await Deno.readTextFile(join(sourcesFolder, name)));

const write = (name: string, value: unknown): Promise<void> =>
  Deno.writeTextFile(new URL(`../lib/collect/lists/${name}`, import.meta.url), `${JSON.stringify(value, null, 2)}\n`);

/** An engine's entry also has sites whose search box it runs, such as www.cnn.com. Their links are no searches. */
function ownHosts(engine: string, hosts: string[]): string[] {
  const word = /[a-z\d]+/.exec(engine.toLowerCase())?.[0] ?? "";
  const own = hosts.filter((host) => host.includes(word));
  return own.length > 0 ? own : hosts;
}

/** A browser tells only the host of a referrer, so entries with a path can never match. */
function table(sources: Sources): Record<string, string> {
  const rows = Object.entries(sources).map(([name, urls]) => {
    const hosts = urls.filter((url) => !url.includes("/")).map((host) => host.toLowerCase().replace(/^www\./, ""));
    return [decodeURIComponent(name), [...new Set(hosts)].join(" ")];
  });
  return Object.fromEntries(rows.filter(([, hosts]) => hosts !== ""));
}

const engines = Object.entries(await read<Record<string, { urls: string[] }[]>>("SearchEngines.yml"))
  .map(([name, entries]) => [name, ownHosts(name, entries.flatMap(({ urls }) => urls))]);

await write("sources.json", {
  Search: table(Object.fromEntries(engines)),
  Social: table(await read("Socials.yml")),
  AI: table(await read("AIAssistants.yml")),
});
const spammers = await Deno.readTextFile(join(spamFolder, "spammers.txt"));
await write("spammers.json", spammers.toLowerCase().split(/\s+/).filter(Boolean));
