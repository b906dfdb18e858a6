// What to paste, and where its views then count.
import type { JSX } from "preact";
import { siteEmbedHtml } from "../../../lib/embeds.ts";
import { ownHosts } from "../../../lib/net/hosts.ts";
import type { Settings } from "../../../lib/settings/settings.ts";
import type { Site } from "../../../lib/sites/site.ts";
import { Copyable } from "./controls.tsx";

export type Gateways = Pick<Settings, "anyGateway" | "allowedGateways">;

const list = new Intl.ListFormat("en");

function gatewaysText({ anyGateway, allowedGateways }: Gateways): string {
  if (anyGateway || allowedGateways.includes("*")) return "every IPFS gateway";
  return `the gateways that this service allows: ${
    list.format(allowedGateways.map((rule) => rule.replace(/^\./, "*.")))
  }`;
}

/** Where the snippet counts. */
export function WhereViewsCount({ gateways }: { gateways: Gateways }): JSX.Element {
  return (
    <p>
      Views count on {gatewaysText(gateways)}
      {gateways.anyGateway && ", on a reader's own node, and at IPNS, DNSLink and ENS names"}. A page that is not on
      IPFS sends nothing.
    </p>
  );
}

/** A site's embed to copy, and where it counts. */
export function SiteEmbed({ base, site, gateways }: { base: string; site: Site; gateways: Gateways }): JSX.Element {
  const own = ownHosts(site).map((rule) => rule.replace(/^\./, "*."));
  const isAnywhere = own.length === 0 || own.includes("*");
  return (
    <>
      <p>
        Paste this right after <code>{"<body>"}</code> on every page. Views count on{" "}
        {isAnywhere ? "every host" : `${list.format(own)}, and on ${gatewaysText(gateways)}`}.
      </p>
      <Copyable label="the tag" text={siteEmbedHtml(base, site)} />
    </>
  );
}
