/* Hands the operations of library/wifi.ts to the platform. One app at a time holds the station, and
 * one the access point. */
#include "../builtins/array.h"
#include "network.h"

/* Returns NULL with an exception. */
static const KilnWifi *need_wifi(JSContext *ctx) {
    if (!kn_need_network(ctx))
        return NULL;
    const KilnWifi *wifi = kn_network_of(ctx->app)->wifi;
    if (!wifi)
        JS_ThrowError(ctx, JS_CLASS_ERROR, "this platform has no Wi-Fi");
    return wifi;
}

/* Returns false if another app holds it. */
static bool claim_radio(const KilnApp *app, bool access_point, bool hold) {
    for (const KilnApp *other = app->runtime->apps; other; other = other->next) {
        const KnNetworkUser *user = other == app ? NULL : kn_find_network_user(other);
        if (user && (access_point ? user->holds_access_point : user->holds_station))
            return false;
    }
    KnNetworkUser *user = kn_find_network_user(app);
    *(access_point ? &user->holds_access_point : &user->holds_station) = hold;
    return true;
}

static JSValue describe_wifi_network(JSContext *ctx, JSValue *list,
                                     const KilnWifiNetwork *network) {
    *list = kn_new_array(ctx, 5);
    kn_collect_item(ctx, list, JS_NewString(ctx, network->ssid));
    kn_collect_item(ctx, list, kn_int(network->rssi));
    kn_collect_item(ctx, list, kn_int(network->channel));
    kn_collect_item(ctx, list, JS_NewBool(network->secure));
    return *list;
}

KN_NATIVE(js_wifi_claim) {
    return need_wifi(ctx) ? JS_NewBool(claim_radio(ctx->app, false, argv[0] == JS_TRUE))
                          : JS_EXCEPTION;
}

/* (texts): the ssid and the password. The app has claimed the station. */
KN_NATIVE(js_wifi_join) {
    const char *ssid = (const char *)kn_typed_bytes(ctx, argv[0]);
    return kn_int(kn_network_of(ctx->app)->wifi->join(ctx->app->runtime, ssid, kn_next_text(ssid)));
}

KN_NATIVE(js_wifi_station) {
    const KilnWifi *wifi = need_wifi(ctx);
    if (!wifi)
        return JS_EXCEPTION;
    if (argv[0] != JS_TRUE)
        return kn_int(wifi->station(ctx->app->runtime, NULL, NULL));
    KilnWifiNetwork network;
    KilnAddress address;
    int32_t result = wifi->station(ctx->app->runtime, &network, &address);
    if (result < 0)
        return kn_int(result);
    describe_wifi_network(ctx, this_val, &network);
    kn_collect_item(ctx, this_val, JS_NewString(ctx, address.text));
    return *this_val;
}

KN_NATIVE(js_wifi_scan) {
    const KilnWifi *wifi = need_wifi(ctx);
    if (!wifi)
        return JS_EXCEPTION;
    int32_t index = kn_int_value(argv[0]);
    if (index < 0)
        return kn_int(wifi->start_scan(ctx->app->runtime));
    KilnWifiNetwork network;
    int32_t result = wifi->scanned(ctx->app->runtime, (uint32_t)index, &network);
    return result <= 0 ? kn_int(result) : describe_wifi_network(ctx, this_val, &network);
}

/* (texts, channel): the ssid and the password. */
KN_NATIVE(js_wifi_offer) {
    const KilnWifi *wifi = need_wifi(ctx);
    if (!wifi)
        return JS_EXCEPTION;
    const char *ssid = (const char *)kn_typed_bytes(ctx, argv[0]);
    if (!claim_radio(ctx->app, true, *ssid != 0))
        return kn_int(KILN_NET_IN_USE);
    KilnAddress address = {.port = 0};
    int32_t result = wifi->offer(ctx->app->runtime, ssid, kn_next_text(ssid),
                                 (uint8_t)kn_int_value(argv[1]), &address);
    return result < 0 ? kn_int(result) : JS_NewString(ctx, address.text);
}

KN_NATIVE(js_wifi_simulate) {
    const KilnWifi *wifi = need_wifi(ctx);
    if (!wifi)
        return JS_EXCEPTION;
    if (!wifi->simulate)
        return JS_ThrowError(ctx, JS_CLASS_ERROR, "this Wi-Fi is real, and cannot be simulated");
    wifi->simulate(ctx->app->runtime, (const char *)kn_typed_bytes(ctx, argv[0]),
                   kn_typed_length(ctx, argv[0]));
    return JS_UNDEFINED;
}
