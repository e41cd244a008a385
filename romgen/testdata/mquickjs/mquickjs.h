/* This folder stands in for an MQuickJS tree. It has only the names that romgen looks for. */
enum { JS_TAG_STRING_CHAR = 27 };
#define JS_VALUE_MAKE_SPECIAL(tag, payload) ((payload) * 32 + (tag))
