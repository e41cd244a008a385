// A status page from tagged templates, with escaping and number formatting.
const ESCAPES = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };
class Markup {
  constructor(text) {
    this.text = text;
  }
  toString() {
    return this.text;
  }
}
const render = (part) =>
  part instanceof Markup ? part.text
  : Array.isArray(part) ? part.map(render).join("")
  : `${part ?? ""}`.replace(/[&<>"]/g, (special) => ESCAPES[special]);
const html = (strings, ...parts) => new Markup(strings.reduce((text, next, i) => `${text}${render(parts[i - 1])}${next}`));

const clock = (seconds) => [seconds / 3600, (seconds / 60) % 60, seconds % 60].map((n) => `${Math.floor(n)}`.padStart(2, "0")).join(":");
const row = ({ name, volts, note }, index) =>
  html`<tr class="${index % 2 ? "odd" : "even"}"><td>${name.toUpperCase()}</td><td>${volts.toFixed(2)} V</td><td>${note}</td></tr>`;
const page = ({ title, uptime, cells }) => html`<h1>${title}</h1><p>Up ${clock(uptime)}</p><table>${cells.map(row)}</table>`;

let bytes = 0;
let lows = 0;
for (let uptime = 0; uptime < 4000; uptime++) {
  const cells = Array.from({ length: 8 }, (_, i) => {
    const volts = 3 + ((uptime * 13 + i * 29) % 120) / 100;
    return { name: `cell ${i}`, volts, note: volts < 3.2 ? 'low < 3.2 & "falling"' : null };
  });
  const text = `${page({ title: "Pack <A>", uptime: uptime * 17, cells })}`;
  bytes += text.length;
  lows += text.split("&quot;falling").length - 1;
}
console.log(bytes, lows);
