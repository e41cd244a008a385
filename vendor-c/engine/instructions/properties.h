/* Part of kn_interpret: properties and elements. A cache entry's shape is compared with a cell's
 * first word, which for any cell but an object matches none. */
{
    JSValue object, key, value, twin;
    const KnCacheEntry *entry;
    KnOpcode opcode;

#define FIRST_CHOICE(shape, use)                                                                   \
    (entry = kn_cache_slot(ctx, shape, key, use), kn_cache_hit(entry, shape, key, use))
#define SECOND_CHOICE(shape, use)                                                                  \
    (entry = kn_cache_way(ctx, entry, 1), kn_cache_hit(entry, shape, key, use))
#define CACHED(shape, use) (KN_LIKELY(FIRST_CHOICE(shape, use)) || SECOND_CHOICE(shape, use))
/* For an entry that was found: the object is frozen, and its twin has the key in line. */
#define TWIN_HAS_SLOT(use)                                                                         \
    (KN_SNAPSHOTS && entry->place == KN_PLACE_VARIES &&                                            \
     JS_IsPtr(twin = kn_find_overlay(ctx, object)) && CACHED(kn_header(ctx, twin), use) &&         \
     entry->place > 0 && entry->extra == 0)
#define FIELD_AT(reference, place) (*(JSValue *)(KN_CELL(char, reference) + (place)))

    /* ---- Reading by name ---- */

    INSTRUCTION(GET_FIELD) {
        object = REG(1);
        key = CONSTANT(2);
    read_named:
        if (KN_UNLIKELY(!JS_IsPtr(object)))
            goto read_slowly;
        JSValue shape = kn_header(ctx, object);
        if (KN_UNLIKELY(!FIRST_CHOICE(shape, KN_CACHE_READ))) {
            if ((shape & (KN_STRING | 1)) == KN_STRING) {
                /* Strings share the entries of String objects, whose own properties they lack. */
                if (!CACHED(ctx->string_shape, KN_CACHE_READ) || entry->place != KN_PLACE_FIXED)
                    goto read_slowly;
                GIVE(4, *(JSValue *)kn_pointer(ctx, entry->extra));
            }
            if (!SECOND_CHOICE(shape, KN_CACHE_READ))
                goto read_slowly;
        }
        if (KN_LIKELY(entry->place > 0))
            GIVE(4, FIELD_AT(object, entry->place));
        if (KN_LIKELY(entry->place == KN_PLACE_FIXED))
            GIVE(4, *(JSValue *)kn_pointer(ctx, entry->extra));
        if (entry->place > KN_PLACE_ACCESSOR)
            GIVE(4, FIELD_AT(FIELD_AT(object, -entry->place), entry->extra));
        if (TWIN_HAS_SLOT(KN_CACHE_READ))
            GIVE(4, FIELD_AT(twin, entry->place));
    read_slowly:
        FINISH_STORE(4, kn_get(ctx, object, key));
    }

    INSTRUCTION(GET_LENGTH) {
        object = REG(1);
        if (KN_LIKELY(JS_IsPtr(object))) {
            uint32_t header = kn_header(ctx, object);
            if (KN_LIKELY(header == ctx->array_shape))
                GIVE(3, KN_CELL(KnArray, object)->length);
            if ((header & (KN_STRING | 1)) == KN_STRING)
                GIVE(3, header >> 8 << 1);
        }
        /* One byte shorter than GET_FIELD. */
        pc--;
        key = KN_ATOM(length);
        goto read_named;
    }

    INSTRUCTION(GET_GLOBAL) {
        key = CONSTANT(1);
        if (KN_LIKELY(CACHED(ctx->global_shape, KN_CACHE_READ) && entry->place == KN_PLACE_FIXED)) {
            value = *(JSValue *)kn_pointer(ctx, entry->extra);
            if (KN_LIKELY(value != JS_UNDEFINED))
                GIVE(3, value);
        }
        FINISH_STORE(3, kn_get_global(ctx, key));
    }

    INSTRUCTION(GET_PRIVATE) {
        object = REG(1);
        key = REG(2);
        if (KN_LIKELY(JS_IsPtr(object) && JS_IsPtr(key) &&
                      CACHED(kn_header(ctx, object), KN_CACHE_READ) && entry->place > 0))
            GIVE(4, FIELD_AT(object, entry->place));
        FINISH_STORE(4, kn_get_private(ctx, object, key));
    }

    /* ---- Writing by name ---- */

    INSTRUCTION(SET_FIELD) {
        object = REG(1);
        key = CONSTANT(2);
        value = REG(3);
    write_named:
        if (KN_LIKELY(JS_IsPtr(object) && CACHED(kn_header(ctx, object), KN_CACHE_WRITE))) {
            int32_t place = entry->place;
            uint32_t extra = entry->extra;
            if (KN_LIKELY(place > 0)) {
                FIELD_AT(object, place) = value;
                if (extra != 0)
                    KN_CELL(KnObject, object)->shape = extra;
                NEXT(4);
            }
            if (place > KN_PLACE_ACCESSOR) {
                *kn_cached_slot(ctx, entry, kn_cell(ctx, object)) = value;
                NEXT(4);
            }
            if (TWIN_HAS_SLOT(KN_CACHE_WRITE)) {
                FIELD_AT(twin, entry->place) = value;
                NEXT(4);
            }
        }
        FINISH_DISCARD(4, kn_set(ctx, object, key, value, object, true));
    }

    INSTRUCTION(SET_GLOBAL) {
        key = CONSTANT(2);
        value = REG(1);
        if (KN_LIKELY(CACHED(ctx->global_shape, KN_CACHE_WRITE) &&
                      entry->place == KN_PLACE_FIXED)) {
            *(JSValue *)kn_pointer(ctx, entry->extra) = value;
            NEXT(3);
        }
        FINISH_DISCARD(3, kn_set_global(ctx, key, value));
    }

    INSTRUCTION(SET_PRIVATE) {
        object = REG(1);
        key = REG(2);
        value = REG(3);
        if (KN_LIKELY(JS_IsPtr(object) && JS_IsPtr(key) &&
                      CACHED(kn_header(ctx, object), KN_CACHE_WRITE) && entry->place > 0 &&
                      entry->extra == 0)) {
            FIELD_AT(object, entry->place) = value;
            NEXT(4);
        }
        FINISH_DISCARD(4, kn_set_private(ctx, object, key, value));
    }

    INSTRUCTION(DEFINE_FIELD) {
        object = REG(1);
        key = CONSTANT(2);
        value = REG(3);
        /* A transition exists only from a shape that lacks the key. */
        if (KN_LIKELY(JS_IsPtr(object) && CACHED(kn_header(ctx, object), KN_CACHE_TRANSITION))) {
            const KnShape *next = KN_CELL(KnShape, entry->extra);
            if (KN_LIKELY(next->flags == 0 && next->class_id == JS_CLASS_OBJECT)) {
                FIELD_AT(object, next->count * sizeof(JSValue)) = value;
                KN_CELL(KnObject, object)->shape = entry->extra;
                NEXT(4);
            }
        }
        FINISH_DISCARD(4, kn_keyed(ctx, object, key, value, KN_OP_DEFINE_ELEM));
    }

    /* ---- Elements ---- */

#define TYPED_AT(Type, shift) (*(Type *)(bytes + (key >> 1 << (shift))))
#define GIVE_TYPED()                                                                               \
    if (KN_LIKELY(class_id == JS_CLASS_UINT8_ARRAY))                                               \
        GIVE(4, kn_int(TYPED_AT(const uint8_t, 0)));                                               \
    if (class_id == JS_CLASS_UINT16_ARRAY)                                                         \
        GIVE(4, kn_int(TYPED_AT(const KnUnit, 1)));                                                \
    if (class_id - JS_CLASS_INT32_ARRAY <= 1 && TYPED_AT(const KnWord, 2) <= KN_INT_MAX)           \
        GIVE(4, TYPED_AT(const KnWord, 2) << 1);                                                   \
    FINISH_STORE(4, kn_typed_load(ctx, (int)class_id,                                              \
                                  &TYPED_AT(const uint8_t, kn_typed_shift((int)class_id))))

    INSTRUCTION(GET_INDEX) {
        object = REG(1);
        key = kn_int(pc[2]);
        if (KN_LIKELY(kn_is_ordinary_array(ctx, object) &&
                      key < KN_CELL(KnArray, object)->length)) {
            value = KN_ELEMENT(KN_CELL(KnArray, object), key);
            if (KN_LIKELY(value != KN_HOLE))
                GIVE(4, value);
        }
        goto read_element;
    }

    INSTRUCTION(GET_ELEM) {
        object = REG(1);
        key = REG(2);
        if (KN_UNLIKELY(!JS_IsInt(key))) {
            if (kn_is_atom(ctx, key))
                goto read_named;
            goto read_keyed;
        }
    read_element:
        if (KN_UNLIKELY(!JS_IsPtr(object)))
            goto read_keyed;
        const KnTypedArray *cell = KN_CELL(KnTypedArray, object);
        if (KN_LIKELY(cell->shape == ctx->array_shape)) {
        read_dense:
            value =
                KN_LIKELY(key < cell->length) ? KN_ELEMENT((const KnArray *)cell, key) : KN_HOLE;
            if (KN_LIKELY(value != KN_HOLE))
                GIVE(4, value);
            if ((int32_t)key >= 0 && !ctx->indexed_prototypes)
                GIVE(4, JS_UNDEFINED);
            goto read_keyed;
        }
        if (KN_UNLIKELY(!(cell->shape & 1))) {
            if (((uint8_t)cell->shape & ~KN_STRING_ATOM) == KN_STRING &&
                key >> 1 < cell->shape >> 8)
                GIVE(4, kn_latin1_character(ctx, kn_flat_bytes(ctx, object)[key >> 1]));
            goto read_keyed;
        }
        uint32_t class_id = KN_CELL(KnShape, cell->shape)->class_id;
        if (KN_UNLIKELY(!kn_is_typed_class((int)class_id) || key >= cell->length)) {
            if (class_id == JS_CLASS_ARRAY)
                goto read_dense;
            if (!kn_is_indirect(ctx, object) || class_id == JS_CLASS_DATA_VIEW)
                goto read_keyed;
            if (class_id == JS_CLASS_SPARSE_ARRAY) {
                if (KN_LIKELY((value = kn_frozen_item(ctx, object, key)) != KN_HOLE))
                    GIVE(4, value);
                goto read_keyed;
            }
            const uint8_t *bytes = kn_frozen_bytes(ctx, object, key);
            if (KN_UNLIKELY(!bytes))
                goto read_keyed;
            GIVE_TYPED();
        }
        const uint8_t *bytes = kn_direct_bytes(ctx, object);
        GIVE_TYPED();
    read_keyed:
        opcode = KN_OP_GET_ELEM;
    keyed_result:
        FINISH_STORE(4, kn_keyed(ctx, object, key, JS_UNDEFINED, opcode));
    }

    INSTRUCTION(GET_PRESENT) {
        object = REG(1);
        key = REG(2);
        if (KN_LIKELY(kn_is_ordinary_array(ctx, object) && JS_IsInt(key) &&
                      key < KN_CELL(KnArray, object)->length)) {
            value = KN_ELEMENT(KN_CELL(KnArray, object), key);
            if (KN_LIKELY(value != KN_HOLE))
                GIVE(4, value);
        } else if (KN_SNAPSHOTS && kn_class_of(ctx, object) == JS_CLASS_SPARSE_ARRAY &&
                   kn_is_indirect(ctx, object) && JS_IsInt(key) &&
                   (value = kn_frozen_item(ctx, object, key)) != KN_HOLE) {
            GIVE(4, value);
        }
        opcode = KN_OP_GET_PRESENT;
        goto keyed_result;
    }

    INSTRUCTION(DEFINE_ELEM) {
        object = REG(1);
        key = REG(2);
        value = REG(3);
        opcode = KN_OP_DEFINE_ELEM;
        if (KN_LIKELY(kn_is_ordinary_array(ctx, object) && JS_IsInt(key)))
            goto write_dense;
        goto write_keyed;
    }

    INSTRUCTION(SET_ELEM) {
        object = REG(1);
        key = REG(2);
        value = REG(3);
        if (KN_UNLIKELY(!JS_IsInt(key) || !JS_IsPtr(object))) {
            if (kn_is_atom(ctx, key))
                goto write_named;
            goto set_keyed;
        }
        const KnTypedArray *cell = KN_CELL(KnTypedArray, object);
        if (KN_LIKELY(cell->shape == ctx->array_shape))
            goto set_dense;
        if (KN_UNLIKELY(!(cell->shape & 1)))
            goto set_keyed;
        uint32_t class_id = KN_CELL(KnShape, cell->shape)->class_id;
        if (KN_LIKELY(kn_is_typed_class((int)class_id) && key < cell->length)) {
            uint8_t *bytes = kn_direct_bytes(ctx, object);
            if (KN_LIKELY(JS_IsInt(value) && class_id - JS_CLASS_INT8_ARRAY <=
                                                 JS_CLASS_UINT32_ARRAY - JS_CLASS_INT8_ARRAY)) {
                if (class_id <= JS_CLASS_UINT8_ARRAY)
                    TYPED_AT(uint8_t, 0) = (uint8_t)(value >> 1);
                else if (class_id <= JS_CLASS_UINT16_ARRAY)
                    TYPED_AT(KnUnit, 1) = (uint16_t)(value >> 1);
                else
                    TYPED_AT(KnWord, 2) = (uint32_t)kn_int_value(value);
                NEXT(4);
            }
            if (class_id < JS_CLASS_BIGINT64_ARRAY && kn_is_number(ctx, value)) {
                kn_typed_store(ctx, (int)class_id,
                               &TYPED_AT(uint8_t, kn_typed_shift((int)class_id)), value);
                NEXT(4);
            }
        }
        if (class_id != JS_CLASS_ARRAY) {
            if (kn_is_indirect(ctx, object))
                FINISH_DISCARD(4, kn_frozen_set_element(ctx, object, key, value));
            goto set_keyed;
        }
    }
set_dense:
    if (KN_UNLIKELY(ctx->indexed_prototypes))
        goto set_keyed;
    opcode = KN_OP_SET_ELEM;
write_dense : {
    KnArray *array = KN_CELL(KnArray, object);
    if (KN_LIKELY(kn_store_within(ctx, array, key, value)))
        NEXT(4);
    if (key == array->length)
        FINISH_DISCARD(4, kn_array_append(ctx, object, value) < 0 ? JS_EXCEPTION : JS_UNDEFINED);
    goto write_keyed;
}
set_keyed:
    opcode = KN_OP_SET_ELEM;
write_keyed:
    FINISH_DISCARD(4, kn_keyed(ctx, object, key, value, opcode));

    INSTRUCTION(DELETE) {
        object = REG(1);
        key = REG(2);
        opcode = KN_OP_DELETE;
        goto keyed_result;
    }

    INSTRUCTION(IN) {
        key = REG(1);
        object = REG(2);
        opcode = KN_OP_IN;
        goto keyed_result;
    }

    INSTRUCTION(INSTANCE_OF) {
        FINISH_STORE(4, kn_instance_of(ctx, REG(-3), REG(-2)));
    }
}
