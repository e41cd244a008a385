/* Hands the operations of library/socket.ts to the platform, and keeps the limits on sockets. The
 * library has checked the arguments. A result that is negative is a KilnNetError. */
#include "../builtins/array.h"
#include "network.h"

/* A peer that never makes a socket wait would starve the app's timers and other sockets,
 * so after this many operations it waits for the app's next turn. */
#define NETWORK_LONGEST_STREAK 32
#define NETWORK_CALL_TICKS 40

static void close_user_socket(KilnApp *app, KnNetworkUser *user, uint32_t index) {
    kn_network_of(app)->close(app->runtime, user->sockets[index]);
    user->open &= (uint16_t) ~(1u << index);
    app->runtime->clock_holds--;
    /* Something may wait for this socket, or for its place. */
    kiln_wake(app->runtime);
}

static void release_network(KilnApp *app, KilnSlot *slot) {
    KnNetworkUser *user = (KnNetworkUser *)slot;
    for (uint32_t index = 0; index < KILN_APP_SOCKETS; index++) {
        if (user->open >> index & 1)
            close_user_socket(app, user, index);
    }
    if (user->holds_access_point)
        kn_network_of(app)->wifi->offer(app->runtime, "", "", 0, &(KilnAddress){.port = 0});
    kn_network_of(app)->detach(app->runtime, user);
}

static bool reset_streaks(KilnApp *app KN_UNUSED, KilnSlot *slot) {
    KnNetworkUser *user = (KnNetworkUser *)slot;
    memset(user->streaks, 0, sizeof user->streaks);
    return true;
}

static const KilnModule network_module = {.poll = reset_streaks, .release = release_network};

KnNetworkUser *kn_find_network_user(const KilnApp *app) {
    return (KnNetworkUser *)kiln_find_slot(app, &network_module);
}

KnNetworkUser *kn_need_network(JSContext *ctx) {
    KilnApp *app = kn_need_app(ctx);
    KnNetworkUser *user = app ? kn_find_network_user(app) : NULL;
    if (!app || user)
        return user;
    if (!kn_network_of(app))
        JS_ThrowError(ctx, JS_CLASS_ERROR, "this platform has no network");
    else if (!(user = kn_network_of(app)->attach(app->runtime, sizeof *user)))
        JS_ThrowError(ctx, JS_CLASS_ERROR, "the device has no memory for the network");
    else
        kiln_add_slot(app, &user->slot, &network_module);
    return user;
}

static bool has_socket_to_spare(const KilnApp *app, const KnNetworkUser *user) {
    uint32_t count = 0;
    for (const KilnApp *other = app->runtime->apps; other; other = other->next) {
        const KnNetworkUser *others = kn_find_network_user(other);
        for (uint32_t bits = others ? others->open : 0; bits; bits &= bits - 1)
            count++;
    }
    return count < KILN_DEVICE_SOCKETS && user->open != (1u << KILN_APP_SOCKETS) - 1;
}

static int32_t adopt_socket(KilnApp *app, KnNetworkUser *user, int32_t socket) {
    if (socket < 0)
        return socket;
    int32_t index = 0;
    while (user->open >> index & 1)
        index++;
    user->open |= (uint16_t)(1u << index);
    user->sockets[index] = socket;
    user->streaks[index] = 0;
    app->runtime->clock_holds++;
    return index;
}

/* One operation on the socket whose index is the first argument. */
typedef struct {
    KilnRuntime *runtime;
    const KilnNetwork *network;
    KnNetworkUser *user;
    int32_t socket;
    uint8_t *streak;
} SocketCall;

static SocketCall begin_socket_call(JSContext *ctx, const JSValue *argv) {
    KnNetworkUser *user = kn_find_network_user(ctx->app);
    int32_t index = kn_int_value(argv[0]);
    kn_charge(ctx, NETWORK_CALL_TICKS);
    return (SocketCall){ctx->app->runtime, kn_network_of(ctx->app), user, user->sockets[index],
                        &user->streaks[index]};
}

static bool must_give_way(const SocketCall *call) {
    if (*call->streak < NETWORK_LONGEST_STREAK) {
        ++*call->streak;
        return false;
    }
    kiln_wake(call->runtime);
    return true;
}

static JSValue describe_address(JSContext *ctx, JSValue *list, const KilnAddress *address) {
    *list = kn_new_array(ctx, 3);
    kn_collect_item(ctx, list, JS_NewString(ctx, address->text));
    kn_collect_item(ctx, list, kn_int(address->port));
    return *list;
}

/* (kind, port, texts): the texts of KilnSocketOptions, in order. */
KN_NATIVE(js_socket_open) {
    KnNetworkUser *user = kn_need_network(ctx);
    if (!user)
        return JS_EXCEPTION;
    if (!has_socket_to_spare(ctx->app, user))
        return kn_int(KILN_NET_EXHAUSTED);
    KilnSocketOptions options = {
        .kind = (KilnSocketKind)kn_int_value(argv[0]),
        .port = (uint16_t)kn_int_value(argv[1]),
        .host = (const char *)kn_typed_bytes(ctx, argv[2]),
    };
    options.server_name = kn_next_text(options.host);
    options.authorities = kn_next_text(options.server_name);
    options.certificate = kn_next_text(options.authorities);
    options.key = kn_next_text(options.certificate);
    kn_charge(ctx, 10 * NETWORK_CALL_TICKS);
    int32_t socket = kn_network_of(ctx->app)->open(ctx->app->runtime, &options);
    return kn_int(adopt_socket(ctx->app, user, socket));
}

KN_NATIVE(js_socket_ready) {
    SocketCall call = begin_socket_call(ctx, argv);
    return kn_int(call.network->ready(call.runtime, call.socket));
}

/* At the limit, a client stays in the platform's backlog until a socket is closed. */
KN_NATIVE(js_socket_accept) {
    SocketCall call = begin_socket_call(ctx, argv);
    if (!has_socket_to_spare(ctx->app, call.user) || must_give_way(&call))
        return kn_int(KILN_NET_WAIT);
    int32_t socket = call.network->accept(call.runtime, call.socket);
    return kn_int(adopt_socket(ctx->app, call.user, socket));
}

/* (index, bytes, start, end) */
KN_NATIVE(js_socket_read) {
    SocketCall call = begin_socket_call(ctx, argv);
    if (!JS_GetArrayBuffer(ctx, &(size_t){0}, argv[1]))
        return JS_EXCEPTION;
    if (must_give_way(&call))
        return kn_int(KILN_NET_WAIT);
    int32_t start = kn_int_value(argv[2]);
    int32_t count =
        call.network->read(call.runtime, call.socket, kn_typed_bytes(ctx, argv[1]) + start,
                           (uint32_t)(kn_int_value(argv[3]) - start), NULL);
    kn_charge(ctx, count > 0 ? (uint32_t)count / 16 : 0);
    return kn_int(count);
}

/* (index, most, isDatagram): what has come, in a Uint8Array of just that size; for a datagram
 * [address, port, bytes]. */
KN_NATIVE(js_socket_take) {
    SocketCall call = begin_socket_call(ctx, argv);
    if (must_give_way(&call))
        return kn_int(KILN_NET_WAIT);
    bool is_datagram = argv[2] == JS_TRUE;
    uint32_t most = (uint32_t)kn_int_value(argv[1]);
    JSValue data = kn_new_bytes(ctx, most);
    if (data == JS_EXCEPTION)
        return data;
    KilnAddress sender;
    int32_t count = call.network->read(call.runtime, call.socket, kn_bytes(ctx, data), most,
                                       is_datagram ? &sender : NULL);
    /* The cell is the newest, so what was not filled goes straight back to the heap. */
    uint32_t words = count > 0 ? ((uint32_t)count + 3) / 4 : 0;
    KN_CELL(KnBytes, data)->header = KN_HEADER(KN_BYTES, words);
    ctx->heap_top = data - 1 + sizeof(KnBytes) + words * 4;
    kn_charge(ctx, words / 4);
    if (count < 0 || (count == 0 && !is_datagram))
        return kn_int(count);
    argv[1] = kn_new_view(ctx, JS_CLASS_UINT8_ARRAY, JS_UNDEFINED, data, 0, (uint32_t)count);
    if (!is_datagram || argv[1] == JS_EXCEPTION)
        return argv[1];
    describe_address(ctx, this_val, &sender);
    kn_collect_item(ctx, this_val, argv[1]);
    return *this_val;
}

static JSValue write_socket(JSContext *ctx, const JSValue *argv, uint32_t start, uint32_t end,
                            const KilnAddress *receiver) {
    SocketCall call = begin_socket_call(ctx, argv);
    const uint8_t *bytes = JS_ReadArrayBuffer(ctx, &(size_t){0}, argv[1]);
    if (!bytes)
        return JS_EXCEPTION;
    if (must_give_way(&call))
        return kn_int(KILN_NET_WAIT);
    int32_t count =
        call.network->write(call.runtime, call.socket, bytes + start, end - start, receiver);
    kn_charge(ctx, count > 0 ? (uint32_t)count / 16 : 0);
    return kn_int(count);
}

/* (index, bytes, start, end) */
KN_NATIVE(js_socket_write) {
    return write_socket(ctx, argv, (uint32_t)kn_int_value(argv[2]), (uint32_t)kn_int_value(argv[3]),
                        NULL);
}

/* (index, bytes, address, port): the address is text with its NUL. */
KN_NATIVE(js_socket_send) {
    KilnAddress receiver = {.port = (uint16_t)kn_int_value(argv[3])};
    if (kn_typed_length(ctx, argv[2]) > sizeof receiver.text)
        return kn_int(KILN_NET_INVALID);
    memcpy(receiver.text, kn_typed_bytes(ctx, argv[2]), kn_typed_length(ctx, argv[2]));
    return write_socket(ctx, argv, 0, kn_typed_length(ctx, argv[1]), &receiver);
}

KN_NATIVE(js_socket_end) {
    SocketCall call = begin_socket_call(ctx, argv);
    return kn_int(call.network->end(call.runtime, call.socket));
}

/* (index, remote): [address, port]. */
KN_NATIVE(js_socket_address) {
    SocketCall call = begin_socket_call(ctx, argv);
    KilnAddress address;
    int32_t result = call.network->address(call.runtime, call.socket, argv[1] == JS_TRUE, &address);
    return result < 0 ? kn_int(result) : describe_address(ctx, this_val, &address);
}

KN_NATIVE(js_socket_explain) {
    SocketCall call = begin_socket_call(ctx, argv);
    char text[128] = "";
    call.network->explain(call.runtime, call.socket, text, sizeof text);
    return JS_NewString(ctx, text);
}

KN_NATIVE(js_socket_close) {
    close_user_socket(ctx->app, kn_find_network_user(ctx->app), (uint32_t)kn_int_value(argv[0]));
    return JS_UNDEFINED;
}

/* (milliseconds): sets the date of the whole device, or with undefined only checks the right. */
KN_NATIVE(js_set_device_date) {
    if (!kn_need_network(ctx))
        return JS_EXCEPTION;
    KilnRuntime *runtime = ctx->app->runtime;
    if (!kn_has_right(ctx->app, KILN_RIGHT_DEVICE))
        return JS_ThrowError(ctx, JS_CLASS_ERROR, "%s lacks the right \"device\"",
                             ctx->app->options.name);
    double milliseconds;
    if (argv[0] == JS_UNDEFINED || kn_number_argument(ctx, &argv[0], &milliseconds) < 0)
        return JS_UNDEFINED;
    int64_t date = (int64_t)milliseconds * 1000;
    if (kn_network_of(ctx->app)->set_clock && !runtime->options.simulated_clock)
        kn_network_of(ctx->app)->set_clock(runtime, date);
    else
        runtime->date_offset += date - kiln_date(runtime);
    return JS_UNDEFINED;
}
