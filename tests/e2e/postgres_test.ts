import assert from "node:assert/strict";
import { openAppAt } from "../support/app.ts";
import { totals } from "../support/client.ts";
import { codeBlock } from "../support/docs.ts";
import { admin, mustRun, scratch } from "../support/process.ts";
import { BAFY, cidOf, QM } from "../support/samples.ts";
import { test } from "../support/test.ts";
import { program } from "./programs.ts";

test("the documented export from PostgreSQL imports", async () => {
  using folder = scratch();
  // The columns of fxfiles-analytics' tables that the export reads.
  await Deno.writeTextFile(
    `${folder.path}/tables.sql`,
    `
    create table analytics_cids (cid text primary key, pageviews bigint);
    create table analytics_visitors (cid text, day date, visitor_hash text);
    insert into analytics_cids values ('${QM}', 40), ('${BAFY}', 2), ('${cidOf("old")}', 5000000000), ('bafy${
      "0".repeat(40)
    }', 1);
    insert into analytics_visitors values ('${QM}', '2026-12-01', 'a'), ('${QM}', '2026-12-02', 'a'), ('${BAFY}', '2026-12-01', 'b');`,
  );
  const script = `psql -q -v ON_ERROR_STOP=1 -f tables.sql; PG_DSN=dbname=postgres\n${
    codeBlock("docs/from-fxfiles-analytics.md", "psql")
  }`;
  await mustRun(program("pg_virtualenv"), ["-t", "bash", "-ec", script], { cwd: folder.path });

  const KV_PATH = `${folder.path}/kv.db`;
  assert.match(
    (await admin(["import", `${folder.path}/counts.csv`, "--skip-invalid"], { KV_PATH })).stdout,
    /^Skipped line \d: "bafy0+"/,
  );
  await using app = await openAppAt(KV_PATH);
  assert.deepEqual([await app.stats(QM), await app.stats(cidOf("old"))], [totals(42, 3), totals(5_000_000_000, 0)]);
});
