// The ceiling: Deno.serve that reads the body and stores nothing.
const [hostname, port] = Deno.env.get("LISTEN_ADDR").split(":");
const onListen = () => console.log(JSON.stringify({ event: "listening", url: `http://${hostname}:${port}` }));

Deno.serve({ hostname, port: Number(port), onListen }, async (request) => {
  if (request.method === "GET") return Response.json({ pageviews: 0, uniqueVisitors: 0 });
  await request.text();
  return new Response(null, { status: 204 });
});
