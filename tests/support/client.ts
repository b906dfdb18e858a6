import assert from "node:assert/strict";
import { CHROME } from "./samples.ts";

/** Calls a service the way its users do. `send` is `fetch`, or the handler itself. */
export function client(send, url) {
  /** A header that is null is left out. */
  async function call(method, path, { body, form, token, from, headers = {} } = {}) {
    const all = {
      "user-agent": CHROME,
      "x-forwarded-for": from,
      authorization: token && `Bearer ${token}`,
      ...headers,
    };
    const isRaw = body === undefined || typeof body === "string" || body instanceof ReadableStream ||
      body instanceof Uint8Array;
    const response = await send(
      new Request(new URL(path, url), {
        method,
        headers: Object.entries(all).filter(([, value]) => value !== undefined && value !== null),
        body: form ? new URLSearchParams(form) : isRaw ? body : JSON.stringify(body),
        redirect: "manual",
      }),
    );
    const bytes = await response.bytes();
    const text = new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
    const json = response.headers.get("content-type")?.includes("json") && text ? JSON.parse(text) : undefined;
    return { status: response.status, headers: response.headers, bytes, text, json };
  }

  async function read(path, options) {
    const { status, json, text } = await call("GET", path, options);
    assert.equal(status, 200, `${path}: ${text}`);
    return json ?? text;
  }

  const status = async (...args) => (await call(...args)).status;

  return {
    url,
    call,
    read,
    status,
    /** Sends the form of a one-time link's page. */
    useLink: (link, form, options) =>
      call("POST", link.replace(/#.*/, "/use"), { ...options, form: { token: link.split("#")[1], ...form } }),
    ping: (cid, { ref, ...options } = {}) =>
      status("POST", "/api/v1/track", { body: { cid, event: "pageview", ref }, ...options }),
    stats: (cid) => read(`/api/v1/stats/${cid}`),
    report: (cid, query = "") => read(`/api/v1/stats/${cid}/report?${query}`),
    hit: (site, body, options) => status("POST", `/api/v1/sites/${site}/stats`, { body, ...options }),
    siteReport: (site, query = "", options = {}) => read(`/api/v1/sites/${site}/report?${query}`, options),
    async createSite(fields = {}, options = {}) {
      const body = { name: "Example", url: "https://example.org", ...fields };
      const { status, json, text } = await call("POST", "/api/v1/sites", { body, ...options });
      assert.equal(status, 201, text);
      return json.id;
    },
  };
}

export const totals = (pageviews, uniqueVisitors) => ({ pageviews, uniqueVisitors });

/** A report's rows as a plain list of pairs. */
export const rows = (report, category) => report.breakdowns[category].map(({ value, count }) => [value, count]);

/** How often each status came. */
export function tally(statuses) {
  return Object.fromEntries(
    [...Map.groupBy(statuses, (status) => status)].map(([status, all]) => [status, all.length]),
  );
}
