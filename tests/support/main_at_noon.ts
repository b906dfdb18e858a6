// The real server with a clock that stands still, so that no minute and no day ends during a test.
Date.now = () => Date.parse("2026-12-15T12:00:00Z");
await import("../../main.ts");
