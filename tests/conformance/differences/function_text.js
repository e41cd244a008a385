// An image holds no source text.
console.log(
  String(function add(a, b) {
    return a + b;
  }),
);
console.log(
  String(class Sensor {}),
  String(() => 1),
);
