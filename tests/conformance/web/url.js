// The expected output is that of Node 20.
const attempt = (action) => {
  try {
    return action();
  } catch (error) {
    return `${error.name} ${error.code}`;
  }
};
const parts = (url) => [url.href, url.origin, url.username, url.password, url.host, url.pathname, url.search, url.hash].join(" | ");

for (const text of [
  "HTTP://User:p@ss@EXAMPLE.com:80/a/./b/../c d?q='é'#f `g`", " \thttps://a.b:443\n/x\\y ", "https:a.b", "http:///a.b//c",
  "http://0x7f.1/", "http://0300.0250.1:8080", "http://4294967295", "http://4294967296", "http://1.2.3.4.5", "http://a.09",
  "http://[0:0:0:1:0:0:0:0]:1/", "http://[::ffff:1.2.3.4]", "http://[1::2::3]", "http://[::1", "http://a%41.b", "http://a b",
  "http://a:65536", "http://a:x", "http://", "http://u@", "/relative", "", "http://a/%2e%2E/%zz/\ud800/😀", "http://a?#",
  "mqtt://Broker:1883", "mailto:a b@c?s=1", "x:/.//p", "x://", "file:///C|/../a", "file://localhost/etc", "blob:https://a.b/id",
]) console.log(attempt(() => parts(new URL(text))));

for (const text of ["", "g", "./g/", "/g", "//g", "?y", "#s", "../../../g", "http:g", "https:g", "..", "\\\\g\\h"]) {
  console.log(new URL(text, "http://u:p@a:1/b/c/d?q#f").href);
}
console.log(URL.canParse("a"), URL.canParse("a", "x:/"), URL.canParse("a", "x:y"), URL.parse("#a", "x:y").href, URL.parse("a"));

const url = new URL("http://a/b?c=d#e");
for (const [name, value] of [
  ["port", "443x"], ["protocol", "https"], ["protocol", "mqtt"], ["username", "a@b"], ["password", ":"], ["host", "B:81/x"],
  ["hostname", "c d"], ["hostname", "[::1]"], ["port", "70000"], ["port", ""], ["pathname", "x/../y?#"], ["search", "a=#"],
  ["hash", ""], ["href", "ws://z?k=v"],
]) {
  url[name] = value;
  console.log(name, url.href);
}
const params = url.searchParams;
params.append("a b", "é&=+~*");
console.log(`${url}`, JSON.stringify(url), params === url.searchParams);
url.search = "?z=1&y=%zz%C3&&x&=w&z=%32+3";
console.log([...params], params.size, params.get("z"), params.getAll("z"), params.get("none"), params.has("z", "1"), params.has("z", "4"));
params.sort();
params.set("z", "only");
params.delete("y");
console.log(url.href, [...params.keys()], [...params.values()]);
for (const name of params.keys()) params.delete(name);
params.forEach((value, name) => console.log(name, value));
params.delete("x");
console.log(url.href, `${new URLSearchParams({ a: 1, b: [2, 3] })}`, `${new URLSearchParams(new Map([["k", "\ud800"]]))}`);
console.log(attempt(() => new URLSearchParams([["lone"]])).split(" ")[0], new URLSearchParams("a=1&b=2"));
