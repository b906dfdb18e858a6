import type { User } from "../../lib/auth/users.ts";
import type { Call } from "../http/call.ts";
import { sessionCookie, sessionToken } from "../http/cookie.ts";
import { redirect } from "./page.tsx";

async function endSession(call: Call): Promise<void> {
  const token = sessionToken(call);
  if (token) await call.service.sessions.close(token);
}

/** Signs the browser in, in place of any session that it had, and sends it on. */
export async function enter(call: Call, user: User, location: string): Promise<Response> {
  await endSession(call);
  return redirect(location, sessionCookie(call, await call.service.sessions.open(user)));
}

export async function leave(call: Call): Promise<Response> {
  await endSession(call);
  return redirect("/", sessionCookie(call));
}
