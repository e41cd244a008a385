// In a cycle, require gives what the other module has exported so far.
module.exports = { sawEarly: Object.keys(require("./table.cjs")).join(), double: (n) => n * 2 };
