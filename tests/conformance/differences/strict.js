// Code is strict without asking to be.
const attempt = (action) => {
  try {
    return String(action());
  } catch (error) {
    return `${error.name}: ${error.message}`;
  }
};
function receiver() {
  return this;
}
function aliasing(first) {
  first = "changed";
  return arguments[0];
}
console.log(receiver(), typeof receiver.call(1), aliasing("kept"));
console.log(attempt(() => (undeclared = 1)));
{
  function inBlock() {}
}
console.log(typeof inBlock);
