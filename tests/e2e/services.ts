// Real servers for the tests, each on loopback and in a folder of its own.
import { AwsClient } from "aws4fetch";
import { freePort, scratch, spawn, until } from "../support/process.ts";
import { times } from "../support/samples.ts";
import { program } from "./programs.ts";

function running(folder, process, extra) {
  return {
    ...extra,
    async [Symbol.asyncDispose]() {
      await process().stop("SIGKILL");
      folder[Symbol.dispose]();
    },
  };
}

const answers = (url) => until(url, async () => (await (await fetch(url)).bytes(), true), 90);

/** Deno's KV Connect server. */
export async function startDenokv() {
  const [folder, port] = [scratch(), freePort()];
  const token = "a-token-for-tests";
  let server;
  const start = async () => {
    server = spawn(program("denokv"), [
      "--sqlite-path",
      `${folder.path}/kv.db`,
      "serve",
      "--access-token",
      token,
      "--addr",
      `127.0.0.1:${port}`,
    ]);
    await answers(`http://127.0.0.1:${port}/`);
  };
  await start();
  return running(folder, () => server, {
    port,
    settings: { KV_PATH: `http://127.0.0.1:${port}`, DENO_KV_ACCESS_TOKEN: token },
    start,
    stop: () => server.stop("SIGKILL"),
  });
}

/** SeaweedFS as an S3 server that checks signatures, with one bucket. */
export async function startS3() {
  const folder = scratch();
  const [accessKeyId, secretAccessKey] = ["tests", "a-secret-for-tests"];
  const identities = [{
    name: "tests",
    credentials: [{ accessKey: accessKeyId, secretKey: secretAccessKey }],
    actions: ["Admin", "Read", "Write", "List"],
  }];
  await Deno.writeTextFile(`${folder.path}/s3.json`, JSON.stringify({ identities }));
  const port = freePort();
  const ports = ["master", "volume", "filer"].flatMap((
    part,
  ) => [`-${part}.port=${freePort()}`, `-${part}.port.grpc=${freePort()}`]);
  const server = spawn(program("weed"), [
    "server",
    `-dir=${folder.path}`,
    "-ip=127.0.0.1",
    "-ip.bind=127.0.0.1",
    "-master.telemetry=false",
    "-master.volumeSizeLimitMB=16",
    "-volume.max=30",
    "-volume.minFreeSpace=0",
    ...ports,
    "-s3",
    `-s3.port=${port}`,
    `-s3.port.grpc=${freePort()}`,
    "-s3.port.iceberg=0",
    `-s3.config=${folder.path}/s3.json`,
  ], { cwd: folder.path });

  const client = new AwsClient({ accessKeyId, secretAccessKey, service: "s3", region: "us-east-1", retries: 0 });
  const call = async (method, path, body) => {
    const response = await client.fetch(`http://127.0.0.1:${port}/stats${path}`, { method, body });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
    return text;
  };
  await until("the bucket", () => call("PUT", "").then(() => true), 90);
  // It answers before its volumes are made, and until then it holds some writes for many seconds.
  await until("quick writes", async () => {
    const began = performance.now();
    for (const round of times(3, Number)) {
      await Promise.all(times(8, (name) => call("PUT", `/first/${round}/${name}`, "x")));
    }
    return performance.now() - began < 1000;
  }, 120);
  return running(folder, () => server, {
    port,
    settings: (prefix) => ({
      ARCHIVE_URL: `s3://stats/${prefix}`,
      AWS_ENDPOINT_URL: `http://127.0.0.1:${port}`,
      AWS_ACCESS_KEY_ID: accessKeyId,
      AWS_SECRET_ACCESS_KEY: secretAccessKey,
    }),
    put: (key) => call("PUT", `/${key.replaceAll("=", "%3D")}`, "{}"),
    /** The first 1,000. */
    keys: async (prefix) =>
      [...(await call("GET", `?list-type=2&prefix=${encodeURIComponent(prefix)}`)).matchAll(/<Key>(.*?)<\/Key>/g)].map((
        [, key],
      ) => key),
  });
}
