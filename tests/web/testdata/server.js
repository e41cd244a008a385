// The server under test. It prints its port. A line of input closes it.
import { serve } from "kiln:http";
import { read } from "kiln:stdio";

const PAGE = "é".repeat(3000);

async function* ticks() {
  try {
    for (;;) yield new Uint8Array(1024);
  } finally {
    console.log("stream cancelled");
  }
}

async function* broken() {
  yield "start";
  throw new Error("the stream's secret");
}

const routes = {
  "/": () => new Response("hello"),
  "/page": () => new Response(PAGE),
  "/empty": () => new Response(null, { status: 204 }),
  "/framing": () => new Response("hello", { headers: { "Content-Length": "2", "Transfer-Encoding": "chunked" } }),
  "/text": async (request) => new Response(await request.text()),
  "/echo": (request) => new Response(request.body),
  "/form": async (request) => Response.json([...(await request.formData())]),
  "/about": (request, client) => Response.json([request.method, request.url, request.headers.get("x-a"), client.address]),
  "/proxy": (request) => fetch(new URL("/page", request.url)),
  "/endless": () => new Response(ticks()),
  "/broken": () => new Response(broken()),
  "/nothing": () => undefined,
  "/throw"() {
    throw new Error("the handler's secret");
  },
  "/hog": () => new Response(new Uint8Array(1 << 25)),
  "/wait": (request) =>
    new Promise((resolve) => {
      console.log("waiting");
      request.signal.onabort = () => console.log("client left");
      release = () => resolve(new Response("released"));
    }),
};
let release;

const options = { port: 0, onError: (error) => console.log(error.message), ...JSON.parse(import.meta.env.OPTIONS) };
const server = serve(options, (request, client) => (routes[new URL(request.url).pathname] ?? routes["/text"])(request, client));
console.log(server.port);
// The app's own work, which needs a little of the heap.
if (options.busy) setInterval(() => (globalThis.reading = new Uint8Array(300)), 1);
if (await read()) {
  const closed = server.close();
  release?.();
  await closed;
  console.log("closed");
}
