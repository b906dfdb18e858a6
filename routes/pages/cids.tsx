import * as v from "valibot";
import { snippetHtml } from "../../lib/embeds.ts";
import { readPasted } from "../../lib/pasted_cids.ts";
import { cidSource, parseCidList } from "../../lib/reports/source.ts";
import { Problem } from "../../lib/util/problem.ts";
import { quote } from "../../lib/util/text.ts";
import { baseUrl, type Call, param } from "../http/call.ts";
import { type Route, route } from "../http/route.ts";
import { dashboardPage, dashboardQuery } from "./dashboard.tsx";
import { type FormState, pageRoute, type Show } from "./form.ts";
import { namePageRoute } from "./names.tsx";
import { navFor, page, redirect } from "./page.tsx";
import { Copyable, Outcome } from "./views/controls.tsx";
import type { Frame } from "./views/dashboard.tsx";
import { WhereViewsCount } from "./views/embeds.tsx";
import { Home } from "./views/home.tsx";
import { shortCid } from "./views/labels.ts";

const pathOf = (cids: Iterable<string>): string => `/cid/${[...new Set(cids)].join(",")}`;

const showHome: Show<"guest"> = async (call, { caller }, state) => {
  const base = baseUrl(call);
  const [script, scriptWithPixel] = await Promise.all([
    snippetHtml(base, { pixel: false }),
    snippetHtml(base, { pixel: true }),
  ]);
  return page(
    <Home base={base} script={script} scriptWithPixel={scriptWithPixel} gateways={call.service.settings} {...state} />,
    {
      title: "Page views for IPFS",
      nav: await navFor(call, caller),
      problem: state.problem,
    },
  );
};

async function frameOf(call: Call, cids: string[], { problem, typed }: FormState): Promise<Frame> {
  const [first = ""] = cids;
  const search = call.url.search.replace(/[?&]q=[^&]*$/, "");
  const title = cids.length === 1 ? shortCid(first) : `${cids.length} CIDs together`;
  return {
    title,
    reportPath: `/api/v1/stats/${cids.join(",")}/report`,
    heading: (
      <>
        <h1>{title}</h1>
        {cids.length === 1 ? <p class="cid">{first}</p> : (
          <ul class="chips">
            {cids.map((cid) => (
              <li key={cid}>
                <a href={pathOf([cid]) + search} title={cid}>{shortCid(cid)}</a>
                <a
                  href={pathOf(cids.filter((other) => other !== cid)) + search}
                  aria-label={`Leave out ${shortCid(cid)}`}
                >
                  ×
                </a>
              </li>
            ))}
          </ul>
        )}
      </>
    ),
    firstSteps: (
      <>
        <p>
          Paste this right after{" "}
          <code>{"<body>"}</code>, publish the page, and open it through a gateway. The page gets a new CID with the
          embed in it, so look that one up. If this CID has the embed already, its first view shows here by itself.
        </p>
        <Copyable label="the embed" text={await snippetHtml(baseUrl(call), { pixel: true })} />
        <WhereViewsCount gateways={call.service.settings} />
      </>
    ),
    footer: (
      <>
        <Outcome problem={problem} />
        <form action="/cid" class="form row">
          <input type="hidden" name="with" value={cids.join(",")} />
          <div class="field">
            <label for="q">Count another release with this one</label>
            <input
              type="text"
              id="q"
              name="q"
              value={typed?.q}
              autofocus={problem !== undefined}
              required
              placeholder="CID or gateway link"
              autocomplete="off"
              spellcheck={false}
            />
          </div>
          <button type="submit">Add</button>
        </form>
      </>
    ),
  };
}

/** The page of what is pasted, together with the CIDs that are shown already. */
function lookUp(text: string, shown: string[]): { path?: string; problem?: Problem } {
  try {
    const pasted = readPasted(text);
    if ("cids" in pasted) return { path: pathOf(parseCidList([...shown, ...pasted.cids].join(",")).values()) };
    if (shown.length === 0) return { path: `/name/${pasted.name}` };
    throw new Problem(400, `${quote(pasted.name)} is a name, and has a page of its own. Only CIDs can be added here.`);
  } catch (problem) {
    if (problem instanceof Problem) return { problem };
    throw problem;
  }
}

export const cidPageRoutes: Route[] = [
  pageRoute("/", "guest", showHome),

  route({
    method: "GET",
    path: "/cid",
    access: "guest",
    query: v.object({ q: v.optional(v.string(), ""), with: v.optional(v.string(), "") }),
    handle(call, { query, caller }): Response | Promise<Response> {
      const shown = query.with === "" ? [] : [...parseCidList(query.with).values()];
      const { path, problem } = lookUp(query.q, shown);
      if (path) return redirect(path);
      // The message belongs beside the field that was typed in.
      if (shown.length > 0) return redirect(`${pathOf(shown)}?${new URLSearchParams({ q: query.q })}`);
      return showHome(call, { caller }, { problem, typed: query });
    },
  }),

  route({
    method: "GET",
    path: "/cid/:cids",
    access: "guest",
    query: v.object({ ...dashboardQuery.entries, q: v.optional(v.string()) }),
    async handle(call, { query: { q, ...query }, caller }): Promise<Response> {
      const cids = [...new Set(parseCidList(param(call, "cids")).values())];
      const problem = q === undefined ? undefined : lookUp(q, cids).problem;
      const frame = await frameOf(call, cids, { problem, typed: { q } });
      return await dashboardPage(call, { source: cidSource(call.service, cids), frame, query, caller });
    },
  }),

  namePageRoute,
];
