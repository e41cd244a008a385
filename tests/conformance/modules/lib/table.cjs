exports.size = require("./settings.json").size;
exports.thisWasExports = this === module.exports;
Object.assign(exports, require("./double.cjs"));
