import type { Service } from "../../lib/service.ts";
export function pageHandler(_s: Service) {
  return (_r: Request, _p: string) => Promise.resolve(new Response("x"));
}
