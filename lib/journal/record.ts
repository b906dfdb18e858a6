import type { CategoryValue } from "../categories.ts";
import type { Subject } from "../subject.ts";
import { DAY, type Day } from "../util/calendar.ts";

export const VISIT_LOG_AGE = 30 * DAY;

/** A row of a site's visit log. */
export interface LoggedView {
  id: string;
  path: string;
  timestamp: number;
  visitor: string;
  edge_region: string;
}

/** What the hits of one commit add to one day of one subject. */
export interface Change {
  subject: Subject;
  day: Day;
  views: number;
  /** Hashes of those who came for the first time that day. */
  visitors: string[];
  /** When their keys go. */
  expires: number;
  values: CategoryValue[];
  visits?: LoggedView[];
}

/** One commit in the journal. All is decided in it: folding it needs no judgement. */
export interface JournalRecord {
  hits: number;
  changes: Change[];
}

/** How far the journal has been folded into counters and days. */
export interface FoldState {
  /** Records up to this one are folded and deleted. */
  done: number;
  /** A fold that takes several commits, and how far it is. */
  open?: {
    /** Who wrote this state: the id of an instance, and a number that it never repeats. */
    by: string;
    step: number;
    /** Its last record. */
    to: number;
    /** Days up to this `positionOf` are complete. */
    after: string;
    /** Categories of the next day that are written, each with its number of parts. */
    partial: [category: string, parts: number][];
  };
  /** The checksum of a backup that is being restored. Until it is, nothing is counted or read. */
  restoring?: string;
}

/** The order in which a fold takes the days. */
export function positionOf({ subject, day }: Change): string {
  return `${subject} ${day}`;
}
