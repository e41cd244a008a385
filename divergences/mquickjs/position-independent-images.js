// Reason: Flash is mapped at an address that is known only at run time, so an image is never relocated.
// API: JS_LoadImage JS_LinkDataSize JS_RelocateBytecode* JS_PrepareBytecode
// API: JS_LinkImage JS_IsLinked JS_LoadLinkedImage
["in", "place"].join(" ").length;
