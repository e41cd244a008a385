// The error for a call names the property, unless the value may have come from elsewhere.
const report = (call) => {
  try {
    call({ count: 1, inner: {} }, Date.length > 0);
  } catch (error) {
    console.log(error.message);
  }
};
report((o) => o.missing(1, o.count));
report((o) => o.inner.deep.toString());
report((o) => o.count());
report((o, first) => (first ? o.a : o.b)());
report((o) => o.inner.call.call());
report((o) => [1].map.call(o, o.count));
