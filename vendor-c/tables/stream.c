/* ReadableStream. */
#include "../include/kiln_tables.h"

#define STREAM_TAG(name) JS_PROP_STRING_DEF("[Symbol.toStringTag]", name, JS_PROP_CONFIGURABLE)

static const JSPropDef js_stream_statics[] = {
    JS_LIBRARY_DEF("from", 1, streamFrom),
    JS_PROP_END,
};
static const JSPropDef js_stream_methods[] = {
    JS_LIBRARY_GETSET_DEF("locked", streamLocked, NULL),
    JS_LIBRARY_DEF("cancel", 0, streamCancel),
    JS_LIBRARY_DEF("getReader", 0, streamGetReader),
    JS_LIBRARY_DEF("tee", 0, streamTee),
    JS_LIBRARY_DEF("pipeTo", 1, streamPipeTo),
    JS_LIBRARY_DEF("pipeThrough", 1, streamPipeThrough),
    JS_LIBRARY_DEF("values", 0, streamValues),
    JS_PROP_ALIAS_DEF("[Symbol.asyncIterator]", "ReadableStreamPrototype.values",
                      JS_PROP_WRITABLE | JS_PROP_CONFIGURABLE),
    STREAM_TAG("ReadableStream"),
    JS_PROP_END,
};
static const JSClassDef js_stream_class = JS_LIBRARY_CLASS_DEF(
    "ReadableStream", 0, constructStream, NULL, js_stream_statics, js_stream_methods, NULL);

static const JSPropDef js_reader_methods[] = {
    JS_LIBRARY_GETSET_DEF("closed", readerClosed, NULL),
    JS_LIBRARY_DEF("read", 0, readerRead),
    JS_LIBRARY_DEF("cancel", 0, readerCancel),
    JS_LIBRARY_DEF("releaseLock", 0, readerReleaseLock),
    STREAM_TAG("ReadableStreamDefaultReader"),
    JS_PROP_END,
};
static const JSClassDef js_reader_class = JS_LIBRARY_CLASS_DEF(
    "ReadableStreamDefaultReader", 1, constructStreamReader, NULL, NULL, js_reader_methods, NULL);

static const JSPropDef js_stream_controller_methods[] = {
    JS_LIBRARY_GETSET_DEF("desiredSize", controllerDesiredSize, NULL),
    JS_LIBRARY_DEF("enqueue", 0, controllerEnqueue),
    JS_LIBRARY_DEF("close", 0, controllerClose),
    JS_LIBRARY_DEF("error", 0, controllerError),
    STREAM_TAG("ReadableStreamDefaultController"),
    JS_PROP_END,
};
static const JSClassDef js_stream_controller_class =
    JS_LIBRARY_CLASS_DEF("ReadableStreamDefaultController", 0, constructStreamController, NULL,
                         NULL, js_stream_controller_methods, NULL);

static const JSPropDef js_stream_iterator_methods[] = {
    JS_LIBRARY_DEF("next", 0, streamIteratorNext),
    JS_LIBRARY_DEF("return", 1, streamIteratorReturn),
    JS_PROP_END,
};
static const JSClassDef js_stream_iterator_prototype =
    JS_PROTOTYPE_DEF("StreamIterator", NULL, js_stream_iterator_methods, "AsyncIteratorPrototype");

static const JSPropDef js_library_private[] = {
    JS_PROP_CLASS_DEF("StreamIteratorPrototype", &js_stream_iterator_prototype),
    JS_PROP_END,
};

#ifndef KILN_NO_OPTIONAL
static const JSPropDef js_global_object[] = {
    JS_PROP_CLASS_DEF("ReadableStream", &js_stream_class),
    JS_PROP_CLASS_DEF("ReadableStreamDefaultReader", &js_reader_class),
    JS_PROP_CLASS_DEF("ReadableStreamDefaultController", &js_stream_controller_class),
    JS_PROP_END,
};
#endif
