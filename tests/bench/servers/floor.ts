// What any start has to pay: importing Oak and opening KV.
import "@oak/oak";

(await Deno.openKv(Deno.env.get("KV_PATH"))).close();
