import type { JSX } from "preact";
import type { FormState } from "../form.ts";
import { Card, Copyable, Outcome } from "./controls.tsx";

export interface HomeProps extends FormState {
  base: string;
  script: string;
  scriptWithPixel: string;
}

export function Home({ base, script, scriptWithPixel, problem, typed }: HomeProps): JSX.Element {
  return (
    <>
      <section class="hero">
        <h1>See who reads your page on IPFS</h1>
        <p>Views and visitors for any CID. No account, no cookies, and nobody can be identified.</p>
        <form action="/cid" role="search">
          <input
            type="text"
            name="q"
            value={typed?.q}
            required
            aria-label="CID or gateway link"
            placeholder="CID or gateway link"
            autocomplete="off"
            autocapitalize="none"
            spellcheck={false}
          />
          {typed?.with && <input type="hidden" name="with" value={typed.with} />}
          <button type="submit" class="primary">Show traffic</button>
        </form>
        <Outcome problem={problem} />
      </section>
      <div class="stack">
        <Card title="Count a page">
          <p>
            Paste this right after <code>{"<body>"}</code>{" "}
            before you publish. It finds the page's CID by itself, and its pixel counts on gateways that block scripts.
          </p>
          <Copyable label="the embed" text={scriptWithPixel} />
          <details>
            <summary>The script alone</summary>
            <Copyable label="the script" text={script} />
          </details>
        </Card>
        <Card title="Show the count">
          <p>
            A badge for a README or another page. Put the CID in place of <code>YOUR_CID</code>.
          </p>
          <Copyable label="the badge" text={`![views](${base}/api/v1/badge/YOUR_CID.svg)`} />
        </Card>
      </div>
    </>
  );
}
