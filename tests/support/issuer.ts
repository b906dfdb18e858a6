import { exportJWK, generateKeyPair, SignJWT } from "jose";

export async function newKey(kid) {
  const { publicKey, privateKey } = await generateKeyPair("ES256");
  return { kid, privateKey, jwk: { ...await exportJWK(publicKey), kid, alg: "ES256" } };
}

/** An identity provider: it serves its `keys` as a JWKS on loopback, unless it `isDown`, and signs tokens. */
export async function startIssuer() {
  const state = { keys: [await newKey("first")], isDown: false, fetches: 0 };
  const server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    () => {
      state.fetches++;
      const keys = state.keys.map(({ jwk }) => jwk);
      return state.isDown ? new Response("down", { status: 502 }) : Response.json({ keys });
    },
  );
  return Object.assign(state, {
    env: { JWKS_URL: `http://127.0.0.1:${server.addr.port}/jwks.json`, JWT_CLAIMS: '{"audience":"pinstats"}' },
    /** Options for a call as `sub`. */
    async as(sub, { key = state.keys[0], ...claims } = {}) {
      const payload = { sub, aud: "pinstats", exp: Math.floor(Date.now() / 1000) + 600, ...claims };
      return {
        token: await new SignJWT(payload).setProtectedHeader({ alg: "ES256", kid: key.kid }).sign(key.privateKey),
      };
    },
    [Symbol.asyncDispose]: () => server.shutdown(),
  });
}
