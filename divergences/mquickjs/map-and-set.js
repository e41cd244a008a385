// Reason: Programs and packages use Map and Set, with constant-time operations and live iteration.
// API: JS_CLASS_MAP* JS_CLASS_SET* JS_CLASS_WEAK_*
var seen = [];
var set = new Set([NaN, NaN, 1]);
set.forEach(function (item) {
  seen.push(item);
  set.add(2);
});
if (seen.join() !== "NaN,1,2" || new Map([[set, 3]]).get(set) !== 3) throw new Error(seen.join());
