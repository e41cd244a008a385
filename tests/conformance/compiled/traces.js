// Stack traces and messages are the interpreter's, through inlined methods, `call`, getters and constructors.
const places = (error) => error.stack.split("\n").slice(1).map((line) => line.replace(/^ *at |\S*traces\.js:|[()]/g, "")).join(", ");

class Tank {
  constructor(level) { this.level = this.check(level); }
  check(level) { return level.value + 1; }
  get double() { return 2 * this.check(this.source); }
  drain(by) { return this.level - by; }
}
function viaCall(tank, level) { return tank.check.call(tank, level); }
function viaApply(tank, level) { return tank.check.apply(tank, [level]); }
function* produce(tank, level) { yield 1; yield tank.check(level); }

const ways = {
  method: (tank, level) => tank.check(level),
  construct: (_, level) => new Tank(level),
  getter: (tank, level) => ((tank.source = level), tank.double),
  callback: (tank, level) => [level].map((item) => tank.check(item)),
  conversion: (tank, level) => tank.drain({ valueOf: () => tank.check(level) }),
  operator: (tank, level) => tank.drain(level ? 1 : 1n),
  generator(tank, level) { for (const n of produce(tank, level)) tank.level = n; },
  missing: (tank, level) => (level ? Math : { abs: 5 }).abs(level),
  missingMethod: (tank, level) => (level ? tank : {}).check(level),
  missingOfMany: (tank, level) => (level ? Math : {}).max(level, 2, 3, 4, 5),
  borrowedCall: (tank, level) => (level ? tank.check : { call: viaCall.call }).call(tank, level),
  noConstructor: (tank, level) => new (level ? Tank : tank.check)(level),
  store: (tank, level) => ((level ? tank : Object.freeze(new Tank({ value: 1 }))).level = 1),
  viaCall,
  viaApply,
};
for (const [name, way] of Object.entries(ways)) {
  try {
    for (let i = 0; i < 5; i++) way(new Tank({ value: 1 }), i < 4 ? { value: i } : undefined);
  } catch (error) {
    console.log(`${name}: ${error.message}\n  ${places(error)}`);
  }
}
