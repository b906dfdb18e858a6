import type { ComponentChildren, JSX } from "preact";

/** What the header offers. `account` comes with a way to sign out. */
export type Nav = Partial<Record<"signIn" | "sites" | "operator" | "account", boolean>>;

export function Layout(
  { title, nav = {}, children }: { title: string; nav?: Nav; children: ComponentChildren },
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
          <a class="brand" href="/" target="_top">
            <img src="/assets/icon.svg" alt="" width="24" height="24" />Pinstats
          </a>
          {Object.values(nav).includes(true) && (
            <nav aria-label="Account">
              {nav.signIn && <a href="/sign-in">Sign in</a>}
              {nav.sites && <a href="/profile">Your sites</a>}
              {nav.operator && <a href="/operator">Operator</a>}
              {nav.account && <a href="/account">Account</a>}
              {nav.account && (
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
