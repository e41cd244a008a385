// Reason: for-of, spread and destructuring take any iterable, and close it when they leave early.
// API: JS_CLASS_SYMBOL JS_IsSymbol JS_CLASS_*_ITERATOR JS_CLASS_*GENERATOR
var closed = false;
var endless = {};
endless[Symbol.iterator] = function () {
  return {
    next: function () { return { value: 1, done: false }; },
    return: function () { closed = true; return {}; },
  };
};
for (var item of endless) break;
if (item !== 1 || !closed) throw new Error("the iterator was not closed");
