import type { Call } from "../http/call.ts";
import { callerOf } from "../http/credentials.ts";
import { navFor, page, pageOfForm } from "./page.tsx";
import { Hidden, Once } from "./views/controls.tsx";

export interface Question {
  /** Names the thing: "Remove ada@example.org?" */
  title: string;
  /** What would follow. */
  text: string;
  submit: string;
  /** Where Cancel leads, if not to the page that the form's path is under. */
  back?: string;
}

/** The field that says yes. */
export const CONFIRMED = "confirmed";

/** Its button sends the same form again, with the answer. */
export async function questionPage(
  call: Call,
  { title, text, submit, back = pageOfForm(call.url.pathname) }: Question,
  { once: _, ...typed }: Record<string, string>,
): Promise<Response> {
  return page(
    <section class="narrow">
      <h1>{title}</h1>
      <p>{text}</p>
      <form method="post" class="form row">
        <Once />
        {Object.entries(typed).map(([name, value]) => <Hidden key={name} name={name} value={value} />)}
        <button type="submit" class="danger" name={CONFIRMED} value="yes">{submit}</button>
        <a class="button" href={back}>Cancel</a>
      </form>
    </section>,
    { title, nav: await navFor(call, await callerOf(call)) },
  );
}
