// A small physics scene, with class inheritance, accessors and vectors of doubles.
class Vector {
  static zero = new Vector(0, 0);
  constructor(x, y) {
    this.x = x;
    this.y = y;
  }
  plus({ x, y }) {
    return new Vector(this.x + x, this.y + y);
  }
  times(factor) {
    return new Vector(this.x * factor, this.y * factor);
  }
  get length() {
    return Math.sqrt(this.x ** 2 + this.y ** 2);
  }
}

class Body {
  velocity = Vector.zero;
  #mass;
  constructor({ position, mass = 1 }) {
    this.position = position;
    this.#mass = mass;
  }
  get energy() {
    return (this.#mass * this.velocity.length ** 2) / 2;
  }
  force() {
    return new Vector(0, -9.81 * this.#mass);
  }
  step(seconds) {
    this.velocity = this.velocity.plus(this.force().times(seconds / this.#mass));
    this.position = this.position.plus(this.velocity.times(seconds));
  }
}
class Spring extends Body {
  constructor({ stiffness, ...options }) {
    super(options);
    this.stiffness = stiffness;
  }
  force() {
    return super.force().plus(this.position.times(-this.stiffness));
  }
}
class Damped extends Spring {
  force() {
    return super.force().plus(this.velocity.times(-0.05));
  }
}

const bodies = Array.from({ length: 60 }, (_, i) => new [Spring, Damped][i % 2]({ position: new Vector(i / 7, 1), mass: 1 + (i % 3), stiffness: 2.5 }));
let energy = 0;
for (let frame = 0; frame < 1500; frame++) {
  for (const body of bodies) {
    body.step(0.01);
    energy += body.energy;
  }
}
console.log(energy.toFixed(1));
