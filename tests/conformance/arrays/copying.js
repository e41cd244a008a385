const letters = ["a", "b", , "d"];
console.log(letters.slice(1).join(), letters.slice(-2, -1).length, 0 in letters.slice(2));
console.log(letters.slice(0.9, Infinity).length, letters.slice(3, 1).length, letters.slice("1", 2)[0]);
console.log([1].concat(2, [3, , [5]], "six").length, 3 in [1].concat(2, [3, , 5]));
console.log([].concat({ length: 2, 0: "x", 1: "y", [Symbol.isConcatSpreadable]: true }).join());
console.log([1, [2, [3, [4]]], , 5].flat().length, [1, [2, [3, [4]]]].flat(Infinity).join("+"));
console.log([1, 2].flatMap((x) => [x, [x]]).length);
console.log(letters.toReversed().join(), 1 in letters.toReversed(), letters.with(-1, "z").join());
console.log(letters.toSpliced(1, 2, "q").join(), letters.join());
console.log([1, 2, 3, 4, 5].copyWithin(1, 0, 3).join(), [1, 2, 3, 4, 5].copyWithin(0, 3).join());
console.log([1, 2, 3, 4].fill(0, 1, -1).join(), Object.keys([1, , 3, 4].reverse()).join());

// The length is read before the position, whose conversion shortens the array.
const shrinking = [1, 2, 3, 4];
const copy = shrinking.slice({ valueOf: () => ((shrinking.length = 2), 1) });
console.log(copy.length, Object.keys(copy).join());
