// Pinstats with one ping in each commit.
import { openKv } from "../../../lib/kv/open.ts";
import { openService } from "../../../lib/service.ts";
import { readSettings } from "../../../lib/settings/settings.ts";
import { createHandler } from "../../../routes/app.ts";
import { serve } from "../../../routes/http/serve.ts";

const settings = readSettings();
const service = await openService(await openKv(settings.kvPath), { settings, maxBatch: 1 });
serve(createHandler(service), settings.listen);
service.log("info", "listening", { url: `http://127.0.0.1:${settings.listen.port}` });
