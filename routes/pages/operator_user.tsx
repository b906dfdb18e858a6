// The operator's page of one user.
import * as v from "valibot";
import { setAddress } from "../../lib/accounts/address.ts";
import { deleteUser } from "../../lib/accounts/deletion.ts";
import { type Listed, listUsers, setDisabled } from "../../lib/accounts/directory.ts";
import { noSuchUser } from "../../lib/auth/users.ts";
import type { Service } from "../../lib/service.ts";
import { Problem } from "../../lib/util/problem.ts";
import { type Call, param } from "../http/call.ts";
import type { Route } from "../http/route.ts";
import { email } from "../schemas.ts";
import { checkbox, formRoute, noticeOf, pageRoute, type Show } from "./form.ts";
import { navFor, page, redirect } from "./page.tsx";
import { userPath } from "./views/operator_paths.ts";
import { OperatorUser } from "./views/operator_user.tsx";

const PATH = "/operator/users/:userId";

async function userOf(call: Call): Promise<Listed> {
  const user = (await listUsers(call.service)).find(({ id }) => id === param(call, "userId"));
  if (!user) throw noSuchUser();
  return user;
}

const show: Show<"operator"> = async (call, { caller }, state) => {
  const user = await userOf(call);
  const sites = await Promise.all(user.roles.map(([id]) => call.service.sites.get(id)));
  return page(
    <OperatorUser
      {...state}
      user={user}
      sites={sites.filter((site) => site !== undefined)}
      isSelf={user.id === caller.userId}
      notice={noticeOf(call, { saved: "Saved." })}
    />,
    { title: user.label, nav: await navFor(call, caller), problem: state.problem },
  );
};

/** Operators do not act on themselves, so that one is always left. */
function action<Fields>(
  name: string,
  fields: v.GenericSchema<unknown, Fields>,
  act: (service: Service, user: Listed, fields: Fields) => Promise<unknown>,
): Route {
  return formRoute({
    path: `${PATH}/${name}`,
    access: "operator",
    fields,
    show,
    async act(call, fields, { caller }): Promise<Response> {
      const user = await userOf(call);
      if (user.id === caller.userId && name !== "address") {
        throw new Problem(409, "Only another operator can do that to you.");
      }
      await act(call.service, user, fields);
      return redirect(name === "delete" ? "/operator?done=user" : `${userPath(user.id)}?done=saved`);
    },
  });
}

export const operatorUserRoutes: Route[] = [
  pageRoute(PATH, "operator", show),
  action(
    "rights",
    v.object({ mayCreateSites: checkbox, operator: checkbox }),
    ({ users }, { id }, rights) => users.update(id, () => rights),
  ),
  action("address", v.object({ email }), (service, { id }, { email }) => setAddress(service, { id, email })),
  action("disable", v.object({}), (service, { id }) => setDisabled(service, id, true)),
  action("enable", v.object({}), (service, { id }) => setDisabled(service, id, false)),
  action(
    "delete",
    v.object({ user: v.string(), withSites: checkbox }),
    (service, { id, label }, { user, withSites }) => {
      if (user.trim().toLowerCase() === label.toLowerCase()) return deleteUser(service, id, { withSites });
      throw new Problem(400, `That is not ${label}, so nothing was deleted.`);
    },
  ),
];
