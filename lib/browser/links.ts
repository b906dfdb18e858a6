/// <reference lib="dom" />

const FILE = /\.(pdf|zip|gz|dmg|exe|apk|csv|epub|mp3|mp4|docx|xlsx)$/i;

/** Reports each download and each link to another host that is followed. A link's query stays behind. */
export function reportLinks(report: (hit: { event: string; url: string }) => void): void {
  const clicked = (click: MouseEvent): void => {
    const link = (click.target as Element).closest?.("a");
    if (!link?.host || click.button > 1) return;
    const isOutbound = link.host !== location.host;
    const isFile = link.download || FILE.test(link.pathname);
    const url = (isOutbound ? link.host : "") + link.pathname;
    if (isFile || isOutbound) report({ event: isFile ? "Download" : "Outbound link", url });
  };
  addEventListener("click", clicked, true);
  addEventListener("auxclick", clicked, true);
}
