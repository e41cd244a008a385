// Headers, Request and Response. The expected output is that of Node 20.
const attempt = async (action) => {
  try {
    console.log(JSON.stringify(await action()));
  } catch (error) {
    console.log(error.name);
  }
};
const streamOf = (...chunks) => ReadableStream.from(chunks.map((chunk) => Uint8Array.from(chunk)));

async function main() {
  const headers = new Headers([["B", " 1 "], ["a", "é"], ["Set-Cookie", "x=1"], ["b", "2"], ["set-cookie", "y=2"], ["ab", ""]]);
  await attempt(() => [[...headers], headers.get("B"), headers.get("ab"), headers.get("c"), headers.getSetCookie()]);
  headers.set("b", "3\r\n");
  headers.delete("SET-COOKIE");
  await attempt(() => [Object.fromEntries(new Headers(headers)), [...headers.keys()], headers.has("A"), headers.has("set-cookie")]);
  for (const [name, value] of [["a", "1\r\nb: 2"], ["a", "1\nb"], ["a", "\0"], ["a", "\u010a"], ["a: b", "c"], ["", "c"], ["é", "c"]]) {
    await attempt(() => headers.append(name, value));
  }

  const request = new Request("HTTP://a/b c#d", { method: "post", body: "é", headers: { "X-Key": 1 }, redirect: "manual" });
  const copy = new Request(request.clone(), { method: "PUT" });
  await attempt(async () => [request.method, request.url, copy.method, copy.redirect, [...copy.headers], await copy.text(), request.bodyUsed]);
  await attempt(async () => [await new Request(request).text(), request.bodyUsed, request.signal.aborted]);
  await attempt(() => request.text());
  for (const init of [{ method: "GET /x" }, { method: "connect" }, { body: "" }, { redirect: "no" }, { signal: {} }]) {
    await attempt(() => new Request("http://a", init));
  }
  await attempt(() => new Request("http://user:secret@a"));
  await attempt(() => new Request("/path"));

  for (const response of [
    new Response(), new Response("é\ud800", { status: 404, statusText: "No" }), Response.json({ a: [1] }, { headers: { x: "y" } }),
    new Response(new URLSearchParams({ a: "b c" })), new Response(new Uint16Array([0x6968, 0x2121]).subarray(0, 1)),
    Response.redirect("http://a/é", 307), Response.error(), new Response(streamOf([0xef, 0xbb], [0xbf, 0xc3], [], [0xa9, 0xc3])),
  ]) {
    const { status, statusText, ok, type, url } = response;
    const bytes = [...new Uint8Array(await response.clone().arrayBuffer())];
    await attempt(async () => [status, statusText, ok, type, url, [...response.headers], bytes, await response.text(), response.bodyUsed]);
  }
  for (const init of [{ status: 199 }, { status: 204 }, { statusText: "a\r\nb: c" }]) await attempt(() => new Response("x", init));
  await attempt(() => Response.redirect("http://a").headers.set("a", "b"));
  await attempt(() => Response.json(undefined));
  await attempt(() => new Response("{").json());
  await attempt(() => new Response(ReadableStream.from([1])).text());

  const bytes = Uint8Array.of(49);
  const response = new Response(bytes);
  bytes[0] = 50;
  const reader = response.body.getReader();
  await attempt(() => response.text());
  await attempt(async () => [response.bodyUsed, [...(await reader.read()).value], response.bodyUsed, (await reader.read()).done]);
  await attempt(() => response.clone());

  const form = new FormData();
  form.append('na"me', "two\nlines");
  form.append("é", "");
  await attempt(async () => [...(await new Response(form).formData())]);
  await attempt(async () => [...(await new Response(new URLSearchParams("a=1&a=%C3%A9")).formData())]);
  await attempt(() => new Response("a=1").formData());
  await attempt(() => new Response("--b\r\n\r\n", { headers: { "content-type": "multipart/form-data; boundary=b" } }).formData());
}
main();
