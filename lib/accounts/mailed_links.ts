import type { Quota } from "../auth/throttle.ts";
import { requireMailer } from "../mail/mailer.ts";
import { MAIL_BY_RECIPIENT } from "../mail/quotas.ts";
import type { Service } from "../service.ts";
import { HOUR } from "../util/calendar.ts";
import { Problem } from "../util/problem.ts";
import { issueLink } from "./links.ts";

const BY_NETWORK: Quota = { name: "account mail", limit: 10, window: HOUR, refusal: "Too many requests for mail" };

/** Counted apart from invitations, so that those cannot use up an address's way to reset its password. */
const BY_RECIPIENT: Quota = { ...MAIL_BY_RECIPIENT, name: "account mail to" };

interface Asked {
  purpose: "verify" | "reset";
  email: string;
  network: string;
}

const IGNORE = "If you did not ask for this, ignore this mail and nothing changes.";

async function send(service: Service, { purpose, email }: Asked): Promise<void> {
  const mailer = requireMailer(service.mailer);
  const exists = await service.users.byEmail(email) !== undefined;
  if (purpose === "reset" && !exists) return;
  const url = mailer.publicUrl + await issueLink(service, { purpose: exists ? "reset" : "verify", email });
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
export async function requestLink(service: Service, asked: Asked): Promise<void> {
  requireMailer(service.mailer);
  if (service.settings.signup !== "open") {
    if (asked.purpose === "verify") throw new Problem(403, "Accounts here are by invitation.");
    if (!await service.users.any()) return;
  }
  await service.throttle.take([BY_NETWORK, asked.network], [
    BY_RECIPIENT,
    asked.email,
  ]);
  service.inBackground("account mail failed", send(service, asked));
}
