import Bowser from "bowser";
import { memo } from "../util/memo.ts";

export interface Agent {
  browser: string | undefined;
  os: string | undefined;
  device: string | undefined;
}

const KNOWN_BROWSERS = new Set(Object.values(Bowser.BROWSER_MAP));

/** Names without versions. Bowser names an unknown browser by a piece of its user agent, which is not kept. */
export const describeAgent: (userAgent: string) => Agent = memo((userAgent) => {
  const { browser, os, platform } = Bowser.parse(userAgent.slice(0, 512) || "-");
  return {
    browser: browser.name && KNOWN_BROWSERS.has(browser.name) ? browser.name : undefined,
    os: os.name,
    device: platform.type,
  };
});
