const { Pin, Led, claimed } = board.gpio;
console.log(`${board.name} has ${Pin.COUNT} pins`);

class Beacon extends Led {
  flash() {
    this.on();
    const wasOn = this.level;
    this.off();
    return wasOn && !this.level;
  }
}

const beacon = new Beacon(8);
console.log(beacon.number, beacon instanceof Pin, beacon.flash());

const toggle = beacon.toggler();
console.log(toggle.name, toggle(), toggle());

try {
  new Pin(8);
} catch (error) {
  console.log(`${error}`);
}

// A pin that the program drops is finalized, and can be claimed again.
const spare = [new Pin(1), new Pin(2)];
console.log(claimed());
spare.length = 0;
console.log(claimed() < 3, beacon.number);
