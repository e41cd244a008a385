// Reason: The language is all of strict ES2023, so that packages run as they are published.
// API: JS_CLASS_AGGREGATE_ERROR JS_CLASS_ARGUMENTS JS_CLASS_BIG* JS_CLASS_BOUND_FUNCTION JS_CLASS_DATA_VIEW
// API: JS_CLASS_PROXY JS_CLASS_SPARSE_ARRAY JS_CFUNCTION_bound JS_IsBigInt
var sparse = [];
sparse[2] = new Date(0);
var text = JSON.stringify({ b: sparse, 1: encodeURIComponent("é"), cause: new Error("", { cause: 7 }).cause });
if (text !== '{"1":"%C3%A9","b":[null,null,"1970-01-01T00:00:00.000Z"],"cause":7}') throw new Error(text);
