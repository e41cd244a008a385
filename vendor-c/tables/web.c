/* The globals that come from the web's standards. All are optional. */
#include "../include/kiln_tables.h"

#define WEB_TAG(name) JS_PROP_STRING_DEF("[Symbol.toStringTag]", name, JS_PROP_CONFIGURABLE)

extern const JSClassDef js_error_class;

static const JSPropDef js_dom_exception_methods[] = {
    JS_LIBRARY_GETSET_DEF("code", domExceptionCode, NULL),
    WEB_TAG("DOMException"),
    JS_PROP_END,
};
static const JSClassDef js_dom_exception_class =
    JS_LIBRARY_CLASS_DEF("DOMException", 0, constructDOMException, NULL, NULL,
                         js_dom_exception_methods, &js_error_class);

static const JSPropDef js_encoder_methods[] = {
    JS_PROP_STRING_DEF("encoding", "utf-8", JS_PROP_CONFIGURABLE),
    JS_LIBRARY_DEF("encode", 0, encoderEncode),
    JS_LIBRARY_DEF("encodeInto", 2, encoderEncodeInto),
    WEB_TAG("TextEncoder"),
    JS_PROP_END,
};
static const JSClassDef js_encoder_class = JS_LIBRARY_CLASS_DEF(
    "TextEncoder", 0, constructTextEncoder, NULL, NULL, js_encoder_methods, NULL);

static const JSPropDef js_decoder_methods[] = {
    JS_PROP_STRING_DEF("encoding", "utf-8", JS_PROP_CONFIGURABLE),
    JS_LIBRARY_GETSET_DEF("fatal", decoderFatal, NULL),
    JS_LIBRARY_GETSET_DEF("ignoreBOM", decoderIgnoreBOM, NULL),
    JS_LIBRARY_DEF("decode", 0, decoderDecode),
    WEB_TAG("TextDecoder"),
    JS_PROP_END,
};
static const JSClassDef js_decoder_class = JS_LIBRARY_CLASS_DEF(
    "TextDecoder", 0, constructTextDecoder, NULL, NULL, js_decoder_methods, NULL);

static const JSPropDef js_event_methods[] = {
    JS_LIBRARY_GETSET_DEF("type", eventType, NULL),
    JS_LIBRARY_GETSET_DEF("timeStamp", eventTimeStamp, NULL),
    JS_LIBRARY_GETSET_DEF("target", eventTarget, NULL),
    JS_LIBRARY_GETSET_DEF("currentTarget", eventCurrentTarget, NULL),
    JS_LIBRARY_GETSET_DEF("bubbles", eventBubbles, NULL),
    JS_LIBRARY_GETSET_DEF("cancelable", eventCancelable, NULL),
    JS_LIBRARY_GETSET_DEF("composed", eventComposed, NULL),
    JS_LIBRARY_GETSET_DEF("defaultPrevented", eventDefaultPrevented, NULL),
    JS_LIBRARY_GETSET_DEF("isTrusted", eventIsTrusted, NULL),
    JS_LIBRARY_GETSET_DEF("eventPhase", eventPhase, NULL),
    JS_LIBRARY_DEF("composedPath", 0, eventComposedPath),
    JS_LIBRARY_DEF("preventDefault", 0, eventPreventDefault),
    JS_LIBRARY_DEF("stopPropagation", 0, eventStopPropagation),
    JS_LIBRARY_DEF("stopImmediatePropagation", 0, eventStopImmediatePropagation),
    WEB_TAG("Event"),
    JS_PROP_END,
};
static const JSClassDef js_event_class =
    JS_LIBRARY_CLASS_DEF("Event", 1, constructEvent, NULL, NULL, js_event_methods, NULL);

static const JSPropDef js_custom_event_methods[] = {
    JS_LIBRARY_GETSET_DEF("detail", eventDetail, NULL),
    WEB_TAG("CustomEvent"),
    JS_PROP_END,
};
static const JSClassDef js_custom_event_class = JS_LIBRARY_CLASS_DEF(
    "CustomEvent", 1, constructCustomEvent, NULL, NULL, js_custom_event_methods, &js_event_class);

static const JSPropDef js_target_methods[] = {
    JS_LIBRARY_DEF("addEventListener", 2, targetAddListener),
    JS_LIBRARY_DEF("removeEventListener", 2, targetRemoveListener),
    JS_LIBRARY_DEF("dispatchEvent", 1, targetDispatch),
    WEB_TAG("EventTarget"),
    JS_PROP_END,
};
static const JSClassDef js_target_class = JS_LIBRARY_CLASS_DEF(
    "EventTarget", 0, constructEventTarget, NULL, NULL, js_target_methods, NULL);

static const JSPropDef js_signal_statics[] = {
    JS_LIBRARY_DEF("abort", 0, signalAbort),
    JS_LIBRARY_DEF("any", 1, signalAny),
    JS_LIBRARY_DEF("timeout", 1, signalTimeout),
    JS_PROP_END,
};
static const JSPropDef js_signal_methods[] = {
    JS_LIBRARY_GETSET_DEF("aborted", signalAborted, NULL),
    JS_LIBRARY_GETSET_DEF("reason", signalReason, NULL),
    JS_LIBRARY_GETSET_DEF("onabort", signalGetHandler, signalSetHandler),
    JS_LIBRARY_DEF("throwIfAborted", 0, signalThrowIfAborted),
    WEB_TAG("AbortSignal"),
    JS_PROP_END,
};
static const JSClassDef js_signal_class =
    JS_LIBRARY_CLASS_DEF("AbortSignal", 0, constructAbortSignal, NULL, js_signal_statics,
                         js_signal_methods, &js_target_class);

static const JSPropDef js_controller_methods[] = {
    JS_LIBRARY_GETSET_DEF("signal", controllerSignal, NULL),
    JS_LIBRARY_DEF("abort", 0, controllerAbort),
    WEB_TAG("AbortController"),
    JS_PROP_END,
};
static const JSClassDef js_controller_class = JS_LIBRARY_CLASS_DEF(
    "AbortController", 0, constructAbortController, NULL, NULL, js_controller_methods, NULL);

static const JSPropDef js_crypto_methods[] = {
    JS_LIBRARY_DEF("getRandomValues", 1, getRandomValues),
    JS_PROP_END,
};
static const JSClassDef js_crypto_object = JS_OBJECT_DEF("crypto", js_crypto_methods);

/* It takes no RAM until it is written. */
static const JSPropDef js_signal_counter_fields[] = {
    JS_PROP_DOUBLE_DEF("count", 0, JS_PROP_WRITABLE),
    JS_PROP_END,
};
static const JSClassDef js_signal_counter = JS_OBJECT_DEF("counter", js_signal_counter_fields);

static const JSPropDef js_library_private[] = {
    JS_PROP_CLASS_DEF("signalCounter", &js_signal_counter),
    JS_CFUNC_DEF("fillWithEntropy", 1, js_fill_with_entropy),
    JS_PROP_END,
};

static const JSPropDef js_global_object[] = {
#ifndef KILN_NO_OPTIONAL
    JS_PROP_CLASS_DEF("crypto", &js_crypto_object),
    JS_PROP_CLASS_DEF("DOMException", &js_dom_exception_class),
    JS_PROP_CLASS_DEF("TextEncoder", &js_encoder_class),
    JS_PROP_CLASS_DEF("TextDecoder", &js_decoder_class),
    JS_PROP_CLASS_DEF("Event", &js_event_class),
    JS_PROP_CLASS_DEF("CustomEvent", &js_custom_event_class),
    JS_PROP_CLASS_DEF("EventTarget", &js_target_class),
    JS_PROP_CLASS_DEF("AbortSignal", &js_signal_class),
    JS_PROP_CLASS_DEF("AbortController", &js_controller_class),
    JS_LIBRARY_DEF("structuredClone", 1, cloneStructure),
    JS_LIBRARY_DEF("atob", 1, fromBase64),
    JS_LIBRARY_DEF("btoa", 1, toBase64),
#endif
    JS_PROP_END,
};
