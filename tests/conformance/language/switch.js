// A switch compares strictly, in order, and falls through, however many cases it has.
function name(code) {
  let text = "";
  switch (code) {
    case 7: text += "seven ";
    case -3: text += "minus three"; break;
    case 0: return "zero";
    case 100: case 101: case 102: case 103: return "hundreds";
    default: text += "other ";
    case 12: text += "twelve"; break;
    case 1: return "one";
    case 50: return "fifty";
    case 2000: return "many";
    case 1: return "never";
  }
  return text;
}
const trap = { valueOf() { throw new Error("converted"); } };
console.log([7, -3, -0, 102, 12, 1, 50, 2000].map(name).join());
console.log([8, 0.5, NaN, "1", 1n, null, trap, Symbol()].map(name).join());
