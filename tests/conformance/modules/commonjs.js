import table from "./lib/table.cjs";

console.log(table.double(table.size), table.sawEarly, table.thisWasExports);
