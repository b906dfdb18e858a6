/// <reference lib="dom" />

/** Closes the open menu, unless `inside` is in it. */
export function closeMenu(inside?: EventTarget | null): void {
  const menu = document.querySelector<HTMLDetailsElement>(".menu[open]");
  if (!menu || menu.contains(inside as Node ?? null)) return;
  if (menu.contains(document.activeElement)) menu.querySelector("summary")?.focus({ preventScroll: true });
  menu.open = false;
}

/** A menu is a `<details>`, which by itself closes only on its own summary. */
export function watchMenus(): void {
  addEventListener("pointerdown", ({ target }) => closeMenu(target));
  addEventListener("focusin", ({ target }) => closeMenu(target));
  addEventListener("keydown", ({ key }) => key === "Escape" && closeMenu());
}
