import type { Quota } from "../auth/throttle.ts";
import { DAY, HOUR } from "../util/calendar.ts";

// Limits on mail to addresses that have not asked for it, so that Pinstats is no use to a spammer.

export const MAIL_BY_RECIPIENT: Quota = {
  name: "mail to",
  limit: 5,
  window: DAY,
  refusal: "That address has been sent too many mails today",
};

export const MAIL_BY_USER: Quota = {
  name: "mail from",
  limit: 20,
  window: HOUR,
  refusal: "You have sent too many invitations and confirmations",
};
