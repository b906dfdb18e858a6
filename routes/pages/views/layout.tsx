import type { ComponentChildren, JSX } from "preact";

/** What the header offers: nothing, a way to sign in, the sites, or the sites and a way to sign out. */
export type Nav = "none" | "sign-in" | "sites" | "account";

export function Layout(
  { title, nav = "none", children }: { title: string; nav?: Nav; children: ComponentChildren },
): JSX.Element {
  return (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{`${title} · Pinstats`}</title>
        <link rel="icon" href="/assets/icon.svg" />
        <link rel="stylesheet" href="/assets/style.css" />
        <script defer src="/assets/pages.js" />
      </head>
      <body>
        <header class="top">
          <a class="brand" href="/">
            <img src="/assets/icon.svg" alt="" width="24" height="24" />Pinstats
          </a>
          {nav !== "none" && (
            <nav aria-label="Account">
              {nav === "sign-in" ? <a href="/sign-in">Sign in</a> : <a href="/profile">Your sites</a>}
              {nav === "account" && (
                <form method="post" action="/sign-out">
                  <button type="submit" class="link">Sign out</button>
                </form>
              )}
            </nav>
          )}
        </header>
        <main>{children}</main>
      </body>
    </html>
  );
}
