import { html, TrustedHtml } from "kiln:http";

const attempt = (action) => {
  try {
    console.log(String(action()));
  } catch (error) {
    console.log(`${error.name}: ${error.message}`);
  }
};
const text = `<b a='1' c="2">&amp;`;
attempt(() => html`<p title="${text}">${text}</p>`);
attempt(() => html`<a title=${"x onclick=y"}>`);
attempt(() => html`<ul>${["<", 0].map((item) => html`<li>${item}`)}${null}${undefined}${false}${new TrustedHtml("<hr>")}</ul>`);
attempt(() => html(text));
attempt(() => new Response(html`<p>`).headers.get("content-type"));
for (const path of ["/a b\r\nx: y?é#z", "//other/", "/\\other", "/.//other", "//host/"]) attempt(() => Response.redirect(path).headers.get("location"));

// What is left out says so.
attempt(() => new URL("http://bücher.example"));
attempt(() => new ReadableStream().pipeThrough({}));
attempt(() => new ReadableStream().getReader({ mode: "byob" }));
attempt(() => new FormData().append("file", new Uint8Array(1), "name"));
attempt(() => new Request("http://a", { integrity: "sha256-x" }));
new Response("").blob().catch((error) => console.log(error.message));
console.log(new Response("x", { headers: { a: "b" } }));
