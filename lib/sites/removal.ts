import { finishErasure } from "../days/erase.ts";
import type { Service } from "../service.ts";
import { isCid, siteSubject, splitSubject, type Subject } from "../subject.ts";
import { explain } from "../util/problem.ts";

/** Erases what is left of a marked subject, a site's archive included. */
export function eraseData({ store, archive }: Service, subject: Subject): Promise<void> {
  return finishErasure(store, subject, async () => {
    if (!isCid(subject)) await archive?.removeSite(splitSubject(subject)[1]);
  });
}

/** Deletes a site and its data. What cannot be erased now, the `sweep` job erases. */
export async function deleteSite(service: Service, { id, by }: { id: string; by: string }): Promise<void> {
  await service.sites.remove(id, by);
  await eraseData(service, siteSubject(id)).catch((error: unknown) => {
    service.log("warn", "erasure left to the sweep job", { site: id, error: explain(error) });
  });
}
