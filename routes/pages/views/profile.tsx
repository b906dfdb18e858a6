import type { JSX } from "preact";
import type { ApiKey } from "../../../lib/auth/api_keys.ts";
import type { User } from "../../../lib/auth/users.ts";
import { mayCreateSites } from "../../../lib/sites/changes.ts";
import { sitePath } from "../../../lib/sites/paths.ts";
import type { Role, Site } from "../../../lib/sites/site.ts";
import type { Totals } from "../../../lib/subject.ts";
import { countOf } from "../../../lib/util/text.ts";
import type { FormState } from "../form.ts";
import { Card, Copyable, Field, Form, Outcome, RowAction, TimeZoneField, Title } from "./controls.tsx";
import { dayLabel } from "./labels.ts";

export interface Membership {
  site: Site;
  role: Role;
  totals: Totals;
}

export interface ProfileProps extends FormState {
  account: User | undefined;
  memberships: Membership[];
  keys: ApiKey[];
  /** A key that was made just now. */
  newKey?: string;
  notice: string | undefined;
}

function SiteList({ memberships }: Pick<ProfileProps, "memberships">): JSX.Element {
  if (memberships.length === 0) return <p>You have no site yet.</p>;
  return (
    <ul class="rows">
      {memberships.map(({ site, role, totals }) => (
        <li key={site.id}>
          <div>
            <a href={sitePath(site.id)}>
              <bdi>{site.name}</bdi>
            </a>
            <small>{role}{site.public && " · public"}</small>
          </div>
          {role !== "owner" && <RowAction action="/profile/leave" label="Leave" of={site.name} value={site.id} />}
          <div class="amount">
            <b>{countOf(totals.pageviews, "view")}</b>
            <small>{countOf(totals.uniqueVisitors, "visitor")}</small>
          </div>
        </li>
      ))}
    </ul>
  );
}

export function Profile({ account, memberships, keys, newKey, notice, problem, typed }: ProfileProps): JSX.Element {
  return (
    <div class="stack">
      <Title about={account?.email}>Your sites</Title>
      <Outcome problem={problem} notice={notice} />
      {newKey && (
        <Card title="Your new API key">
          <p>Copy it now: it is shown only once.</p>
          <Copyable label="the API key" text={newKey} />
        </Card>
      )}
      <Card title="All-time totals">
        <SiteList memberships={memberships} />
      </Card>
      <Card title="Add a site">
        {mayCreateSites(account)
          ? (
            <Form action="/sites" submit="Add site">
              <Field label="Name" name="name" value={typed?.name} />
              <Field label="Address" name="url" value={typed?.url} placeholder="https://example.org" />
              <TimeZoneField value={typed?.timeZone} />
            </Form>
          )
          : <p>Your account cannot create sites. The operator of this service can allow it.</p>}
      </Card>
      {account && (
        <Card title="API keys">
          <p>
            A key acts as you. Send it as <code>Authorization: Bearer</code>.
          </p>
          <ul class="rows">
            {keys.map(({ id, name, created }) => (
              <li key={id}>
                <div>
                  <bdi>{name}</bdi>
                  <small>Created {dayLabel(created.slice(0, 10))}</small>
                </div>
                <RowAction action="/profile/keys/revoke" label="Revoke" of={name} value={id} />
              </li>
            ))}
          </ul>
          <Form action="/profile/keys" submit="Create key" look="row">
            <Field label="What the key is for" name="keyName" value={typed?.keyName} />
          </Form>
        </Card>
      )}
    </div>
  );
}
