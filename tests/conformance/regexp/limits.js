// Nesting has a limit, which Node's is far above. A class may list its members in any order.
console.log(new RegExp("(?:".repeat(1000) + "a" + ")".repeat(1000)).test("a"));
try {
  new RegExp("(?:".repeat(1001) + ")".repeat(1001));
} catch (error) {
  console.log(error.name, error.message.split(": ").at(-1));
}
const members = Array.from({ length: 100 }, (_, i) => 0x4e00 + ((i * 37) % 100) * 3);
const scattered = new RegExp(`[${String.fromCharCode(...members, ...members)}]`);
let wrong = 0;
for (let i = 0; i < 300; i++) wrong += scattered.test(String.fromCharCode(0x4e00 + i)) !== (i % 3 === 0);
console.log(wrong);
