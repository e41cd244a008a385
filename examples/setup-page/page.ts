import { html, type TrustedHtml } from "kiln:http";

interface Network {
  ssid: string;
  rssi: number;
  secure: boolean;
}

function page(content: TrustedHtml, status: number): Response {
  const markup = html`<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width">
<title>Set up Wi-Fi</title>
<style>
  body { font: 1.1rem system-ui; max-width: 22rem; margin: 2rem auto; padding: 0 1rem }
  label, button { display: block; margin: .8rem 0 }
  input, button { font: inherit }
  [role=alert] { color: #b00 }
</style>
<h1>Set up Wi-Fi</h1>
${content}`;
  return new Response(markup, { status, headers: { "cache-control": "no-store", "x-frame-options": "DENY" } });
}

/** Anyone nearby can choose a network's name. `html` keeps it as text. */
export function formPage(networks: Network[], problem?: string): Response {
  const choices = networks.map(({ ssid, rssi, secure }) => html`
  <label><input type="radio" name="ssid" value="${ssid}"> ${ssid} <small>${rssi} dBm${!secure && ", open"}</small></label>`);
  return page(html`${problem && html`<p role="alert">${problem}</p>`}
<form method="post" action="/">${choices}
  <a href="/">Scan again</a>
  <label>Another network <input name="other" maxlength="32" autocapitalize="off"></label>
  <label>Password <input name="password" type="password" maxlength="64"></label>
  <button>Join</button>
</form>`, problem ? 422 : 200);
}

export function joinedPage(ssid: string, address: string): Response {
  return page(html`<p role="status">Joined ${ssid} as ${address}. You can close this page.</p>`, 200);
}
