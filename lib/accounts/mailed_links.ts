import type { Quota, Throttle } from "../auth/throttle.ts";
import { type Mailer, requireMailer } from "../mail/mailer.ts";
import { MAIL_BY_RECIPIENT } from "../mail/quotas.ts";
import type { Settings } from "../settings/settings.ts";
import { HOUR } from "../util/calendar.ts";
import { Problem } from "../util/problem.ts";
import { issueLink, type LinkParts } from "./links.ts";

interface Parts extends LinkParts {
  settings: Settings;
  mailer: Mailer | undefined;
  throttle: Throttle;
  inBackground(event: string, work: Promise<void>): Promise<void>;
}

const BY_NETWORK: Quota = { name: "account mail", limit: 10, window: HOUR, refusal: "Too many requests for mail" };

/** Counted apart from invitations, so that those cannot use up an address's way to reset its password. */
const BY_RECIPIENT: Quota = { ...MAIL_BY_RECIPIENT, name: "account mail to" };

interface Asked {
  purpose: "verify" | "reset";
  email: string;
  network: string;
}

const IGNORE = "If you did not ask for this, ignore this mail and nothing changes.";

async function send(parts: Parts, { purpose, email }: Asked): Promise<void> {
  const mailer = requireMailer(parts.mailer);
  const exists = await parts.users.byEmail(email) !== undefined;
  if (purpose === "reset" && !exists) return;
  const url = mailer.publicUrl + await issueLink(parts, { purpose: exists ? "reset" : "verify", email });
  const notice = !exists
    ? {
      subject: "Verify your address for Pinstats",
      lead: "Open this link within a day to finish signing up.",
      action: "Verify and choose a password",
    }
    : {
      subject: "Reset your Pinstats password",
      lead: `${
        purpose === "verify" ? "You have an account already. " : ""
      }Open this link within an hour to choose a new password.`,
      action: "Choose a new password",
    };
  await mailer.sendNotice(email, { ...notice, url, footer: IGNORE });
}

/**
 * Mails a link that verifies an address or resets its password. All that depends on whether the
 * account exists happens after the answer, so that neither the answer nor its time tells.
 */
export async function requestLink(parts: Parts, asked: Asked): Promise<void> {
  requireMailer(parts.mailer);
  if (parts.settings.signup !== "open") {
    if (asked.purpose === "verify") throw new Problem(403, "Accounts here are by invitation.");
    if (!await parts.users.any()) return;
  }
  await parts.throttle.take([BY_NETWORK, asked.network], [
    BY_RECIPIENT,
    asked.email,
  ]);
  parts.inBackground("account mail failed", send(parts, asked));
}
