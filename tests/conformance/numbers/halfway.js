// Text between two doubles rounds to the nearer, or to the even one, however long it is.
const half = "1.00000000000000011102230246251565404236316680908203125";
const texts = [half, half + "0".repeat(900) + "1", half.slice(0, -1) + "4" + "9".repeat(900), "9007199254740993", "9007199254740995",
  "9007199254740993.0000000000000000001", "2.4703282292062327e-324", "2.4703282292062328e-324", "1.7976931348623158e308",
  "1.797693134862315808e308", "0." + "0".repeat(500) + "1e501", "1" + "0".repeat(500) + "e-500", "1e99999999999999999999"];
for (const text of texts) console.log(String(Number(text)));
