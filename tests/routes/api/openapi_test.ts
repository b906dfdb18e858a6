import assert from "node:assert/strict";
import { API_ROUTES } from "../../../routes/api/routes.ts";
import { openApp } from "../../support/app.ts";
import { test } from "../../support/test.ts";

test("the OpenAPI document has every route, with what its schemas ask for", async () => {
  await using app = await openApp();
  const { openapi, paths } = await app.read("/api/v1/openapi.json");
  assert.equal(openapi, "3.1.0");
  const ids = new Set();
  for (const { method, path } of API_ROUTES) {
    const operation = paths[path.replace(/:(\w+)/g, "{$1}")]?.[method.toLowerCase()];
    assert.ok(operation?.summary, `${method} ${path} has no doc`);
    assert.ok(Object.keys(operation.responses).some((status) => status < 300), `${method} ${path} never succeeds`);
    ids.add(operation.operationId);
  }
  assert.equal(ids.size, API_ROUTES.length);

  const bodyOf = (path) => paths[path].post.requestBody.content["application/json"].schema;
  assert.deepEqual(bodyOf("/api/v1/track").required, ["event"]);
  assert.deepEqual(bodyOf("/api/v1/sites").required, ["name", "url"]);
  assert.equal(bodyOf("/api/v1/sites/{id}/stats").type, "object");
  assert.deepEqual(paths["/api/v1/stats/{cid}/report"].get.parameters.map(({ name }) => name), [
    "cid",
    "startDate",
    "endDate",
    "categories",
    "limit",
    "format",
  ]);
});
