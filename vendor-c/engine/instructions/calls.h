/* Part of kn_interpret: calls and returns. What these paths do not cover goes to call.c. */
#define ENTER_CODE(frame, code)                                                                    \
    do {                                                                                           \
        fp = (frame);                                                                              \
        constants = kn_pointer(ctx, (code)->constants);                                            \
        GO_TO((code)->entry);                                                                      \
        TICK();                                                                                    \
        NEXT(0);                                                                                   \
    } while (0)

{
    JSValue function, receiver, first, second, third, new_target;
    uint32_t argc;
    const uint8_t *list;

    /* ---- Up to three arguments, in variables ---- */

#define SHORT_CALL(name, count, callee, this_value, at)                                            \
    INSTRUCTION(name##count) {                                                                     \
        function = (callee);                                                                       \
        receiver = (this_value);                                                                   \
        first = count > 0 ? REG(at) : JS_UNDEFINED;                                                \
        second = count > 1 ? REG(at + 1) : JS_UNDEFINED;                                           \
        third = count > 2 ? REG(at + 2) : JS_UNDEFINED;                                            \
        argc = count;                                                                              \
        pc += at + count + 1;                                                                      \
        goto call;                                                                                 \
    }
#define CALLS(name, callee, this_value, at)                                                        \
    SHORT_CALL(name, 0, callee, this_value, at)                                                    \
    SHORT_CALL(name, 1, callee, this_value, at)                                                    \
    SHORT_CALL(name, 2, callee, this_value, at)                                                    \
    SHORT_CALL(name, 3, callee, this_value, at)                                                    \
    INSTRUCTION(name) {                                                                            \
        function = (callee);                                                                       \
        receiver = (this_value);                                                                   \
        list = pc + at;                                                                            \
        goto call_listed;                                                                          \
    }

    /* clang-format off */
    CALLS(CALL, REG(1), JS_UNDEFINED, 2)
    CALLS(CALL_METHOD, REG(1), REG(2), 3)
    CALLS(CALL_CONST, CONSTANT(1), JS_UNDEFINED, 2)
    /* clang-format on */

call : {
    if (KN_UNLIKELY(!JS_IsPtr(function)))
        goto call_slowly;
    JSValue shape = kn_header(ctx, function), *frame;
    if (KN_UNLIKELY(!(shape & 1)))
        goto call_slowly;
    uint32_t class_id = KN_CELL(KnShape, shape)->class_id;
    if (KN_LIKELY(class_id == JS_CLASS_CLOSURE)) {
        const KnCode *code = kn_code_of(ctx, function);
        uint32_t distance = code->entry_bytes;
        if (KN_UNLIKELY(distance > STACK_ROOM()))
            goto call_slowly;
        frame = kn_push_frame(fp, function, distance, PC_ADDRESS(), 0);
        kn_pass(frame, receiver, first, second, third);
        ENTER_CODE(frame, code);
    }
    if (KN_UNLIKELY(class_id != JS_CLASS_C_FUNCTION || KN_NATIVE_FRAME_BYTES > STACK_ROOM()))
        goto call_slowly;
    const JSCFunctionDef *def = kn_native_def(ctx, function);
    if (KN_UNLIKELY(!kn_is_simple_native(def)))
        goto call_slowly;
    frame = kn_open_frame(fp, function, KN_NATIVE_FRAME_BYTES, PC_ADDRESS(), KN_LINK_STAGED);
    kn_pass(frame, receiver, first, second, third);
    ctx->budget = budget - 1;
    result = kn_run_native(ctx, def, frame, argc);
    budget = ctx->budget;
    if (KN_LIKELY(!KN_IS_UNUSUAL(result)))
        GIVE(0, result);
    /* A spent budget sends a chain of natives that hand over to each other to call.c's limit. */
    if (result == KN_TAIL_CALL && (uint32_t)ctx->pending.count <= 3 && budget >= 0)
        goto call_pending;
    if (result != KN_ENTERED)
        result = kn_continue_call(ctx, result, argc);
    goto invoked;
}

store_result:
    budget = ctx->budget;
    if (KN_LIKELY(!KN_IS_UNUSUAL(result)) || result == KN_HOLE)
        GIVE(0, result);
    mode = KN_RETURN_STORE;
    if (result != KN_TAIL_CALL || (uint32_t)ctx->pending.count > 3)
        goto unusual_result;
call_pending:
    function = ctx->pending.function;
    receiver = ctx->pending.receiver;
    argc = (uint32_t)ctx->pending.count;
    first = argc > 0 ? ctx->pending.arguments[0] : JS_UNDEFINED;
    second = argc > 1 ? ctx->pending.arguments[1] : JS_UNDEFINED;
    third = argc > 2 ? ctx->pending.arguments[2] : JS_UNDEFINED;
    goto call;

call_slowly:
    ctx->pending.function = function;
    ctx->pending.receiver = receiver;
    ctx->pending.arguments[0] = first;
    ctx->pending.arguments[1] = second;
    ctx->pending.arguments[2] = third;
    ctx->pending.count = (int32_t)argc;
    FINISH(0, invoked, kn_invoke_pending(ctx, KN_RETURN_STORE));

    /* ---- Any number of arguments, in a list. `list` starts at its count. ---- */

#define STORE_LISTED(frame, limit)                                                                 \
    kn_pass_listed(frame, receiver, fp, list, argc < (limit) ? argc : (limit))

call_listed:
    argc = *list;
    pc = list + argc + 2;
    if (KN_LIKELY(kn_class_of(ctx, function) == JS_CLASS_CLOSURE)) {
        const KnCode *code = kn_code_of(ctx, function);
        uint32_t distance = code->entry_bytes;
        if (KN_LIKELY(distance <= STACK_ROOM())) {
            JSValue *frame = kn_push_frame(fp, function, distance, PC_ADDRESS(), 0);
            STORE_LISTED(frame, (distance - KN_FRAME_HEADER_BYTES) / sizeof(JSValue) - 1);
            ENTER_CODE(frame, code);
        }
    }
    FINISH(0, invoked, kn_invoke_listed(ctx, function, receiver, JS_UNDEFINED, list + 1, argc));

    INSTRUCTION(CONSTRUCT) {
        function = REG(1);
        new_target = REG(2);
        list = pc + 3;
        goto construct;
    }
    INSTRUCTION(NEW) {
        function = new_target = REG(1);
        list = pc + 2;
    }
construct:
    argc = *list;
    pc = list + argc + 2;
    SAVE_STATE();
    if (KN_LIKELY(kn_class_of(ctx, function) == JS_CLASS_CLOSURE)) {
        const KnCode *code = kn_code_of(ctx, function);
        const KnFunctionHeader *header = kn_function_header(ctx, code);
        uint32_t distance = KN_FRAME_HEADER_BYTES + kn_read16(header->registers) * sizeof(JSValue);
        const uint32_t judged = KN_FUNCTION_CONSTRUCTOR | KN_FUNCTION_REST | KN_FUNCTION_ARGUMENTS;
        if (KN_LIKELY((header->flags & judged) == KN_FUNCTION_CONSTRUCTOR &&
                      distance <= STACK_ROOM() &&
                      (new_target == function || kn_is_object(ctx, new_target)))) {
            receiver = header->flags & KN_FUNCTION_DERIVED
                           ? KN_HOLE
                           : kn_take_receiver(ctx, new_target, header->instance_slots);
            if (KN_LIKELY(receiver != 0)) {
                JSValue *frame =
                    kn_push_frame(fp, function, distance, PC_ADDRESS(), KN_LINK_CONSTRUCT);
                STORE_LISTED(frame, header->parameters);
                if (header->flags & KN_FUNCTION_NEW_TARGET)
                    frame[1 + header->parameters] = new_target;
                ENTER_CODE(frame, code);
            }
        }
    }
    /* A new.target that is no object can only come with a callee that is no constructor. */
    result = kn_is_object(ctx, new_target)
                 ? kn_invoke_listed(ctx, function, JS_UNDEFINED, new_target, list + 1, argc)
                 : kn_throw_about(ctx, JS_CLASS_TYPE_ERROR, "% is not a constructor", new_target);
    goto invoked;
}

/* ---- Compiled code ---- */

INSTRUCTION(COMPILED) {
    if (!kn_is_compiled(ctx, PC_ADDRESS()))
        NEXT(4);
    ctx->budget = budget;
    result = kn_enter_compiled(ctx, fp, pc);
    budget = ctx->budget;
    if (KN_LIKELY(!JS_IsException(result)))
        goto return_result;
    if (ctx->exception == KN_LEAVE_C)
        return result;
    if (ctx->exception == KN_INTERPRET) {
        ctx->exception = JS_UNDEFINED;
        result = KN_ENTERED;
    }
    goto invoked;
}

/* ---- Returns ---- */

#define RETURN_TO_CALLER(distance)                                                                 \
    do {                                                                                           \
        KnAddress return_pc = fp[KN_FRAME_RETURN_PC];                                              \
        GO_TO(return_pc);                                                                          \
        fp = (JSValue *)((char *)fp + (distance));                                                 \
        LOAD_CONSTANTS();                                                                          \
    } while (0)

INSTRUCTION(RETURN_UNDEFINED) {
    result = JS_UNDEFINED;
    goto return_result;
}

INSTRUCTION(RETURN) {
    result = REG(1);
return_result:
    if (KN_LIKELY((int32_t)fp[KN_FRAME_LINK] >= 0)) {
        RETURN_TO_CALLER(fp[KN_FRAME_LINK]);
        GIVE(0, result);
    }
}

return_unusually : {
    uint32_t link = fp[KN_FRAME_LINK];
    if ((link & KN_LINK_CONSTRUCT) == KN_LINK_CONSTRUCT && !kn_is_object(ctx, result))
        result = fp[0];
    mode = kn_link_mode(link);
    if (mode >= KN_RETURN_EXIT) {
        ctx->frame = kn_heap_address(ctx, fp) + (link & KN_LINK_DISTANCE);
        ctx->budget = budget;
        if (mode == KN_RETURN_EXIT)
            return result;
        result = kn_generator_stopped(ctx, result);
        goto invoked;
    }
    RETURN_TO_CALLER(link & KN_LINK_DISTANCE);
    if (KN_LIKELY(mode == KN_RETURN_STORE))
        GIVE(0, result);
    if (mode >= KN_RETURN_FLOAT)
        goto unbox_result;
    BRANCH(0, mode == KN_RETURN_JUMP_IF_TRUE && result == JS_TRUE);
}
