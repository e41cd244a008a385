// The URI functions, escape and unescape.
const text = "a b/é?€=😀&#-_.!~*'()%\0";
console.log(encodeURI(text), encodeURIComponent(text), escape(text));
console.log(decodeURI(encodeURI(text)) === text, decodeURIComponent(encodeURIComponent(text)) === text, unescape(escape(text)) === text);
console.log(decodeURI("%2f%41%23"), decodeURIComponent("%2f%41%23"), unescape("%u00%4%41%zz%"));
for (const bad of ["%", "%4", "%80", "%C0%80", "%E2%82", "%ED%A0%80", "%F4%90%80%80", "%E2x82%AC"]) {
  try {
    decodeURIComponent(bad);
  } catch (error) {
    console.log(bad, error.name);
  }
}
try {
  encodeURI("\udc00");
} catch (error) {
  console.log(error.name);
}
