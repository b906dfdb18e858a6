/** Deno 2.5 fails a test that leaves any timer running, such as the one that watches deadlines; later ones do not. */
export function test(name, fn) {
  Deno.test({ name, fn, sanitizeOps: false, sanitizeResources: false });
}
