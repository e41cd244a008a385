/* Link data that outlives its context, as in flash. */
#include "collector.h"
#include "linker.h"

JSValue JS_LinkImage(JSContext *ctx, const uint8_t *buf, size_t buf_len, const void *link_data,
                     JSLinkWriter *write, void *opaque) {
    KnLinker linker;
    linker.write = write;
    linker.opaque = opaque;
    return kn_plan_link(&linker, ctx, buf, buf_len, link_data) ? kn_link(&linker) : JS_EXCEPTION;
}

/* NULL unless the link data is whole, and was derived as it would be now. */
static const KnSeal *matching_seal(const KnLinker *plan, const void *link_data) {
    const KnSeal *seal = (const void *)((const char *)link_data + kn_link_size(plan->header));
    seal--;
    bool matches = memcmp(link_data, &plan->link, sizeof(KnLink)) == 0 &&
                   seal->magic == KN_SEAL_MAGIC && seal->address == plan->address &&
                   seal->image_checksum == plan->header->checksum;
    return matches ? seal : NULL;
}

JS_BOOL JS_IsLinked(JSContext *ctx, const uint8_t *buf, size_t buf_len, const void *link_data) {
    KnLinker plan;
    if (!kn_plan_link(&plan, ctx, buf, buf_len, link_data)) {
        JS_GetException(ctx);
        return false;
    }
    const KnSeal *seal = matching_seal(&plan, link_data);
    if (!seal)
        return false;
    uint32_t sum = 0;
    for (const KnWord *word = link_data; word != (const KnWord *)seal; word++)
        sum = kn_add_to_sum(sum, *word);
    return sum == seal->sum;
}

JSValue JS_LoadLinkedImage(JSContext *ctx, const uint8_t *buf, size_t buf_len,
                           const void *link_data) {
    KnLinker plan;
    if (!kn_plan_link(&plan, ctx, buf, buf_len, link_data))
        return JS_EXCEPTION;
    if (!matching_seal(&plan, link_data))
        return JS_ThrowTypeError(ctx, "the link data does not fit");
    if (!kn_take_fixed(ctx, plan.link.static_count * sizeof(JSValue)))
        return JS_EXCEPTION;
    return kn_publish_link(ctx, plan.address);
}
