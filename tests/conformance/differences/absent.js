// What is left out is undefined, so that a program can test for it.
const attempt = (action) => {
  try {
    return String(action());
  } catch (error) {
    return `${error.name}: ${error.message}`;
  }
};
const kinds = (object, names) =>
  console.log(
    names
      .split(" ")
      .map((name) => typeof object[name])
      .join(),
  );
kinds(
  globalThis,
  "Intl Atomics SharedArrayBuffer WeakRef FinalizationRegistry Iterator",
);
kinds({}, "__defineGetter__ __defineSetter__ __lookupGetter__ __lookupSetter__");
kinds("", "anchor bold link");
kinds(/a/, "compile");
kinds(new Date(), "getYear setYear");
kinds(console, "table group time trace dir");
console.log(attempt(() => new WeakRef({})));
