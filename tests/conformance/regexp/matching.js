// What patterns match, and what their groups hold.
const cases = [
  [/(z)((a+)?(b+)?(c))*/, "zaacbbbcac"],
  [/(a*)*/, "b"],
  [/(a*)+?b/, "aab"],
  [/(?:a|ab)(?:c|bcd)(d*)/, "abcd"],
  [/(a|b){2,3}?c/, "ababc"],
  [/^(\d{2,3})(\d{2}\.\d+)$/, "00412.5"],
  [/x{300}|y{2,}/, "xxyyy"],
  [/(?=(a+))a*b\1/, "baaabac"],
  [/(.*?)a(?!(a+)b\2c)\2(.*)/, "baaabaac"],
  [/(?<=(\d+)(\d+))$/, "1053"],
  [/(?<!\$)\b\d+/, "$10 20"],
  [/(?<=\1(a))b/, "aab"],
  [/^b.$/m, "a\nbc\u2028d"],
  [/$/m, "ab\ncd"],
  [/(^|[^\\])"/, 'a\\"€"'],
  [/a.b/s, "a\nb"],
  [/[^*]*\*/, "a€b*c"],
  [/(\w+) \1/i, "Hello hELLO"],
  [/[\s\S]{2}\B/, "a bc"],
  [/[]|[^]/, "\n"],
];
for (const [regexp, text] of cases) {
  const match = regexp.exec(text);
  console.log(String(regexp), match && match.index, JSON.stringify(match));
}
