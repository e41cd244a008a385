import { Marked, marked } from "marked";

const fence = "```";
const page = `Oven manual
===========

## Before *first* use ##

Wipe the **door and _both_ trays**, then heat to 250 °C for ~~ten~~ 30 minutes.
«*Größe*» and *“quoted”* text, snake_case_name, 2 * 3 * 4, \\*escaped\\* & <b>raw</b> tags.\\
See [the table](#modes "Modes"), ![a dial](dial%20one.png), [parts][p] or <https://example.com/a?b=1&c=2>,
www.example.org and help@example.com.

[p]: /parts/é 'Spare parts'

1. Open the door
   - [x] racks out
   - [ ] foil off

     > Never line the **floor**.
     > > It melts.
2. Press \`start\` or \`\` a\`b \`\`

| Mode | Watts | Note |
|:-----|------:|:----:|
| Grill | 1800 | top \\| fan |
| Bake | 2400 | *slow* |

${fence}ts
if (heat < 250 && door !== "open") start();
${fence}

    indented code

<div class="warning">
Hot!
</div>

***
`;
console.log(marked.parse(page));
console.log(marked.lexer(page).map((token) => `${token.type}:${token.raw.length}`).join(" "));

const custom = new Marked({
  async: true,
  breaks: true,
  async walkTokens(token) {
    if (token.type === "key") token.text = await token.text.toUpperCase();
  },
  renderer: {
    heading({ tokens, depth }) {
      return `<p class="level${depth}">${this.parser.parseInline(tokens)}</p>\n`;
    },
  },
  extensions: [
    {
      name: "key",
      level: "inline",
      start: (source) => source.indexOf("++"),
      tokenizer(source) {
        const match = /^\+\+(\w+)\+\+/.exec(source);
        return match ? { type: "key", raw: match[0], text: match[1] } : undefined;
      },
      renderer: (token) => `<kbd>${token.text}</kbd>`,
    },
  ],
});
console.log(await custom.parse("### Keys\nHold ++stop++\nthen *++start++*."));
