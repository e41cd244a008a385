const target = new EventTarget();
const log = (text) => () => console.log(text);
const twice = log("added twice, called once");
const removed = log("never");
target.addEventListener("ping", twice);
target.addEventListener("ping", twice);
target.addEventListener("ping", log("once"), { once: true });
target.addEventListener("ping", {
  handleEvent(event) {
    console.log(event.type, event.target === target, event.detail);
    target.removeEventListener("ping", removed);
    event.preventDefault();
  },
});
target.addEventListener("ping", removed);
console.log(target.dispatchEvent(new CustomEvent("ping", { detail: 7, cancelable: true })));
const plain = new Event("ping");
console.log(target.dispatchEvent(plain), plain.defaultPrevented, plain.currentTarget, plain.eventPhase);

class Button extends EventTarget {
  presses = 0;
}
const button = new Button();
button.addEventListener("press", function (event) {
  this.presses++;
  event.stopImmediatePropagation();
});
button.addEventListener("press", log("never"));
button.dispatchEvent(new Event("press"));
console.log(button.presses, String(button), button instanceof EventTarget);

const controller = new AbortController();
const { signal } = controller;
const either = AbortSignal.any([new AbortController().signal, signal]);
const nested = AbortSignal.any([either]);
target.addEventListener("tick", log("tick"), { signal });
signal.onabort = log("replaced");
signal.onabort = (event) => console.log("onabort", event.type, event.isTrusted);
nested.addEventListener("abort", () => console.log("nested", nested.reason === signal.reason));
target.dispatchEvent(new Event("tick"));
signal.throwIfAborted();
controller.abort();
controller.abort("again");
target.dispatchEvent(new Event("tick"));
const { reason } = signal;
console.log(signal.aborted, reason.name, reason.code, reason.message, reason instanceof DOMException, reason instanceof Error);
console.log(AbortSignal.any([AbortSignal.abort(null)]).reason, signal instanceof EventTarget);

for (const action of [() => signal.throwIfAborted(), () => new AbortSignal(), () => new Event(), () => target.dispatchEvent({}), () => AbortSignal.any([target])]) {
  try {
    action();
  } catch (error) {
    console.log(error.name);
  }
}
