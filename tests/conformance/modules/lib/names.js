export function helper() {}
export const arrow = () => {};
export class Node {
  static self = Node;
}
export default function () {}
