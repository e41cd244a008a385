// Every kind of value, and keys that are repeated, numeric or special.
const texts = [' \t\r\n[ 1 , -2.5e1 , -0 , 1073741824 , 0.1 , 1E+2 , true , false , null ] ', '{}', '[[],{},[{}]]', '""', '"a"',
  '"\\"\\\\\\/\\b\\f\\n\\r\\t\\u00e9\\u20AC\\ud83d\\ude00\\udc00"', '{"é":"€","€":["x"]}', '{"a":1,"b":2,"a":3}', '{"b":1,"2":2,"1":3,"":4}',
  '{"\\u0061":1,"a":2}', '{"__proto__":[1]}'];
for (const text of texts) console.log(JSON.stringify(JSON.parse(text)));
console.log(String(1 / JSON.parse("-0")), String(JSON.parse({ toString: () => "7" })), String(JSON.parse(null)));
console.log(String(Object.getPrototypeOf(JSON.parse('{"__proto__":null}')) === Object.prototype));
