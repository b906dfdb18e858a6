import puppeteer from "puppeteer-core";
import { program } from "./programs.ts";

const PREFERENCES = {
  // Every host is loopback. The tests' servers have other ports than the two that Firefox's own requests go to.
  "network.dns.forceResolve": "127.0.0.1",
  "network.security.ports.banned": "80,443",
  "network.proxy.type": 0,
  "network.trr.mode": 5,
  "network.stricttransportsecurity.preloadlist": false,
  "dom.security.https_first": false,
};

/** Firefox, through WebDriver BiDi, since Playwright drives only its own build. It is used as `launch`'s Chromium is. */
export async function launchFirefox({ javaScriptEnabled = true } = {}) {
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath: program("firefox-esr"),
    extraPrefsFirefox: { ...PREFERENCES, "javascript.enabled": javaScriptEnabled },
    timeout: 120_000,
  });
  return {
    async open() {
      const page = await (await browser.createBrowserContext()).newPage();
      const errors = [];
      page.on("pageerror", (error) => errors.push(error.message));
      return Object.assign(page, { errors });
    },
    [Symbol.asyncDispose]: () => browser.close(),
  };
}
