// Reason: Drivers and network code pass bytes, and must not copy them one property at a time.
// API: JS_GetArrayBuffer JS_ReadArrayBuffer JS_NewArrayBufferCopy
new Uint8Array(globalThis.packet, 1).map(byte => byte * 2);
