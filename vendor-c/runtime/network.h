/* What module_network.c and module_wifi.c share. */
#ifndef KN_NETWORK_H
#define KN_NETWORK_H

#include "../include/kiln_network.h"
#include "runtime.h"

/* An app's share of the network. The library knows a socket by its index here. */
typedef struct {
    KilnSlot slot;
    int32_t sockets[KILN_APP_SOCKETS];
    /* How many operations each has had since the app was last woken. */
    uint8_t streaks[KILN_APP_SOCKETS];
    /* A bit for each index that is in use. */
    uint16_t open;
    bool holds_station, holds_access_point;
} KnNetworkUser;

KN_INLINE const KilnNetwork *kn_network_of(const KilnApp *app) {
    return app->runtime->options.platform->network;
}

/* NULL if the app has not used the network in this run. */
KnNetworkUser *kn_find_network_user(const KilnApp *app);
/* Attaches the app if need be. Returns NULL with an exception. */
KnNetworkUser *kn_need_network(JSContext *ctx);

/* The next of several texts that each end with a NUL. */
KN_INLINE const char *kn_next_text(const char *text) {
    return text + strlen(text) + 1;
}

#endif
