import { parse, serialize } from "cookie";
import { SESSION_AGE } from "../../lib/auth/sessions.ts";
import { baseUrl, type Call } from "./call.ts";

const isHttps = (call: Call): boolean => baseUrl(call).startsWith("https:");

/** The prefix keeps a sibling subdomain from planting a session. Browsers allow it on HTTPS alone. */
const nameOf = (call: Call): string => isHttps(call) ? "__Host-pinstats" : "pinstats";

export function sessionToken(call: Call): string | undefined {
  const header = call.request.headers.get("cookie");
  return header ? parse(header)[nameOf(call)] : undefined;
}

/** A `Set-Cookie` value. Without a token it removes the cookie. */
export function sessionCookie(call: Call, token?: string): string {
  const maxAge = token ? SESSION_AGE / 1000 : 0;
  return serialize(nameOf(call), token ?? "", {
    httpOnly: true,
    sameSite: "lax",
    secure: isHttps(call),
    path: "/",
    maxAge,
  });
}
