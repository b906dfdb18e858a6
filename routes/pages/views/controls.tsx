import type { ComponentChildren, JSX } from "preact";
import { MIN_PASSWORD_LENGTH } from "../../../lib/auth/passwords.ts";
import type { Problem } from "../../../lib/util/problem.ts";

interface FieldProps {
  label: string;
  name: string;

  type?: "text" | "email" | "password" | "date";
  value?: string;
  hint?: string;
  placeholder?: string;
  autocomplete?: string;
  list?: string;
  minLength?: number;
  optional?: boolean;
}

export function Field({ label, hint, optional, type = "text", ...input }: FieldProps): JSX.Element {
  const own = input.name;
  const attributes = { ...input, type, id: own, required: !optional, "aria-describedby": hint && `${own}-hint` };
  return (
    <div class="field">
      <label for={own}>{label}</label>
      <input {...attributes as JSX.IntrinsicElements["input"]} />
      {hint && <small id={`${own}-hint`}>{hint}</small>}
    </div>
  );
}

export function NewPassword(): JSX.Element {
  const hint = `At least ${MIN_PASSWORD_LENGTH} characters. A few unrelated words do well.`;
  return (
    <Field
      label="New password"
      name="newPassword"
      type="password"
      autocomplete="new-password"
      minLength={MIN_PASSWORD_LENGTH}
      hint={hint}
    />
  );
}

export function TimeZoneField({ value }: { value: string | undefined }): JSX.Element {
  return (
    <>
      <Field
        label="Time zone"
        name="timeZone"
        value={value}
        list="zones"
        placeholder="UTC"
        optional
        hint="Its midnight ends the site's day."
      />
      <datalist id="zones">
        {Intl.supportedValuesOf("timeZone").map((zone) => <option key={zone} value={zone} />)}
      </datalist>
    </>
  );
}

export function Checkbox(
  { name, checked, label, hint }: { name: string; checked: boolean; label: string; hint: string },
): JSX.Element {
  return (
    <div class="check">
      <input type="checkbox" id={name} name={name} checked={checked} aria-describedby={`${name}-hint`} />
      <label for={name}>{label}</label>
      <small id={`${name}-hint`}>{hint}</small>
    </div>
  );
}

interface FormProps {
  action?: string;
  submit: string;
  /** `row` puts the button beside the fields. */
  look?: "row" | "danger";
  children?: ComponentChildren;
}

export function Form({ action, submit, look, children }: FormProps): JSX.Element {
  return (
    <form method="post" action={action} class={look ? "form row" : "form"}>
      {children}
      <button type="submit" class={look === "danger" ? "danger" : "primary"}>{submit}</button>
    </form>
  );
}

/** A button in a row of a list. `of` tells a screen reader which row. */
export function RowAction(
  { action, label, of, value }: { action: string; label: string; of: string; value?: string },
): JSX.Element {
  return (
    <form method="post" action={action}>
      <button type="submit" class="link" name="target" value={value} aria-label={`${label} ${of}`}>{label}</button>
    </form>
  );
}

export function Outcome({ problem, notice }: { problem?: Problem; notice?: string }): JSX.Element | null {
  if (problem) return <p class="note error" role="alert">{problem.message}</p>;
  return notice ? <p class="note" role="status">{notice}</p> : null;
}

export function Copyable({ label, text }: { label: string; text: string }): JSX.Element {
  return (
    <div class="copyable">
      <pre tabindex={0} role="group" aria-label={label}><code>{text.trim()}</code></pre>
      <button type="button" data-copy aria-label={`Copy ${label}`}>Copy</button>
    </div>
  );
}

export function Card(
  { title, children }: { title: string; children: ComponentChildren },
): JSX.Element {
  return (
    <section class="card">
      <h2>{title}</h2>
      {children}
    </section>
  );
}
