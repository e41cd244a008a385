// The bundler renames what two modules both declare, and no program can tell.
import anonymous, * as other from "./lib/names.js";

function helper() {}
const arrow = () => {};
class Node {
  static root = new Node();
  #step() {}
  static inner() {
    const helper = function () {};
    return [helper.name, new (class { #step() {} name = this.#step.name; })().name, Node.root.#step.name];
  }
}
console.log(helper.name, arrow.name, Node.name, Node.inner().join());
console.log(other.helper.name, other.arrow.name, other.Node.name, anonymous.name);
