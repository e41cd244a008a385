// The examples of RFC 8949's appendix A.
import { decode, encode, Simple, Tagged } from "kiln:cbor";

const bytes = (hex) => Uint8Array.from(hex.match(/../g) ?? [], (pair) => parseInt(pair, 16));
const hex = (data) => Array.from(data, (byte) => byte.toString(16).padStart(2, "0")).join("");
const describe = (value) => JSON.stringify([value], (_, item) => {
  if (item instanceof Map) return ["map", ...item];
  if (item instanceof Object) return Array.isArray(item) ? item : { kind: item.constructor.name, ...item };
  return typeof item + (Object.is(item, -0) ? "-0" : String(item));
});
let count = 0;
function reads(text, value) {
  count++;
  if (describe(decode(bytes(text))) !== describe(value)) console.log(text, "decodes as", describe(decode(bytes(text))));
}
function both(text, value) {
  reads(text, value);
  if (hex(encode(value)) !== text) console.log(text, "encodes as", hex(encode(value)));
}
function each(check, ...pairs) {
  for (let i = 0; i < pairs.length; i += 2) check(pairs[i], pairs[i + 1]);
}

const counting = Array.from({ length: 25 }, (_, i) => i + 1);
const counted = "0102030405060708090a0b0c0d0e0f101112131415161718181819";
const nested = [1, [2, 3], [4, 5]];
each(both, "00", 0, "01", 1, "0a", 10, "17", 23, "1818", 24, "1819", 25, "1864", 100, "1903e8", 1000, "1a000f4240", 1e6,
  "1b000000e8d4a51000", 1e12, "1bffffffffffffffff", 2n ** 64n - 1n, "c249010000000000000000", 2n ** 64n,
  "3bffffffffffffffff", -(2n ** 64n), "c349010000000000000000", -(2n ** 64n) - 1n, "20", -1, "29", -10, "3863", -100, "3903e7", -1000);
each(both, "f98000", -0, "fb3ff199999999999a", 1.1, "f93e00", 1.5, "fa7f7fffff", 3.4028234663852886e38, "fb7e37e43c8800759c", 1e300,
  "f90001", 5.960464477539063e-8, "f90400", 0.00006103515625, "fbc010666666666666", -4.1, "f97c00", Infinity, "f97e00", NaN, "f9fc00", -Infinity);
each(both, "f4", false, "f5", true, "f6", null, "f7", undefined, "f0", new Simple(16), "f8ff", new Simple(255),
  "c11a514b67b0", new Date(1363896240000), "c1fb41d452d9ec200000", new Date(1363896240500),
  "d74401020304", new Tagged(23, bytes("01020304")), "d818456449455446", new Tagged(24, bytes("6449455446")),
  "d82076687474703a2f2f7777772e6578616d706c652e636f6d", new Tagged(32, "http://www.example.com"));
each(both, "40", bytes(""), "4401020304", bytes("01020304"), "60", "", "6161", "a", "6449455446", "IETF", "62225c", '"\\',
  "62c3bc", "ü", "63e6b0b4", "水", "64f0908591", "\ud800\udd51", "80", [], "83010203", [1, 2, 3], "8301820203820405", nested,
  "9819" + counted, counting, "a0", {}, "a201020304", new Map([[1, 2], [3, 4]]), "a26161016162820203", { a: 1, b: [2, 3] },
  "826161a161626163", ["a", { b: "c" }], "a56161614161626142616361436164614461656145", { a: "A", b: "B", c: "C", d: "D", e: "E" });
// JavaScript cannot tell these from values that have a shorter form.
each(reads, "f90000", 0, "f93c00", 1, "f97bff", 65504, "fa47c35000", 1e5, "f9c400", -4, "fa7f800000", Infinity, "fa7fc00000", NaN,
  "faff800000", -Infinity, "fb7ff0000000000000", Infinity, "fb7ff8000000000000", NaN, "fbfff0000000000000", -Infinity,
  "c074323031332d30332d32315432303a30343a30305a", new Date(1363896240000));
each(reads, "5f42010243030405ff", bytes("0102030405"), "7f657374726561646d696e67ff", "streaming", "9fff", [],
  "9f018202039f0405ffff", nested, "9f01820203820405ff", nested, "83018202039f0405ff", nested, "83019f0203ff820405", nested,
  "9f" + counted + "ff", counting, "bf61610161629f0203ffff", { a: 1, b: [2, 3] }, "826161bf61626163ff", ["a", { b: "c" }],
  "bf6346756ef563416d7421ff", { Fun: true, Amt: -2 });
console.log(count, "examples");

const cycle = [];
cycle.push(cycle);
const bad = ["", "1c", "ff", "f81f", "0000", "5bffffffffffffffff", "9bffffffffffffffff", "5f6161ff", "61ff", "bf00ff", "a200000000", "c200", "81".repeat(200)];
for (const action of [...bad.map((text) => () => decode(bytes(text))), () => encode(cycle), () => encode(new Simple(24)), () => encode(new Set())]) {
  try {
    console.log("accepted", action());
  } catch (error) {
    console.log(error.name);
  }
}
