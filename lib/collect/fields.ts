import { isBuiltIn, MAX_CATEGORY_LENGTH, MAX_CUSTOM_CATEGORIES } from "../categories.ts";
import { Problem } from "../util/problem.ts";
import { cleanText, quote } from "../util/text.ts";

/** They are keys beside the categories in a day's stats. */
const RESERVED = ["totalPageViews", "uniqueVisitors"];

/** The categories and values in the body of a site's hit. Past the bound, custom ones are left out. */
export function fieldsOf(body: object): Map<string, string> {
  const fields = new Map<string, string>();
  let custom = 0;
  for (const [sent, value] of Object.entries(body)) {
    // A comma separates the names in `categories`, so a name with one could never be asked for.
    const name = cleanText(sent.replaceAll(",", " "), MAX_CATEGORY_LENGTH);
    if (name === "") throw new Problem(400, "A category needs a name.");
    if (RESERVED.includes(name)) throw new Problem(400, `${name} cannot be the name of a category.`);
    // As in a ping, a referrer that makes no sense does not cost the view.
    if (value === null || name === "referrer" && typeof value !== "string") continue;
    if (typeof value === "object") {
      throw new Problem(400, `The value of ${quote(name)} must be text, a number or a boolean.`);
    }
    if (isBuiltIn(name) || ++custom <= MAX_CUSTOM_CATEGORIES) fields.set(name, String(value));
  }
  if (!fields.has("pageView") && custom === 0) throw new Problem(400, "A hit needs a pageView or a custom category.");
  return fields;
}
