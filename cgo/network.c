/* The table of the host's network. Go's exports cannot take const pointers, which these drop. */
#include "_cgo_export.h"

static int32_t net_open(KilnRuntime *runtime, const KilnSocketOptions *options) {
    return kilnNetOpen(runtime, (KilnSocketOptions *)options);
}

static int32_t net_write(KilnRuntime *runtime, int32_t socket, const void *bytes, uint32_t size,
                         const KilnAddress *receiver) {
    return kilnNetWrite(runtime, socket, (void *)bytes, size, (KilnAddress *)receiver);
}

static int32_t wifi_join(KilnRuntime *runtime, const char *ssid, const char *password) {
    kilnWifiJoin(runtime, (char *)ssid, (char *)password);
    return 0;
}

/* A simulated scan takes no time. */
static int32_t wifi_start_scan(KilnRuntime *runtime __attribute__((unused))) {
    return 0;
}

static int32_t wifi_offer(KilnRuntime *runtime, const char *ssid,
                          const char *password __attribute__((unused)),
                          uint8_t channel __attribute__((unused)), KilnAddress *address) {
    kilnWifiOffer(runtime, *ssid != 0, address);
    return 0;
}

static void wifi_simulate(KilnRuntime *runtime, const char *networks, uint32_t size) {
    kilnWifiSimulate(runtime, (char *)networks, size);
}

static const KilnWifi host_wifi = {
    .join = wifi_join,
    .station = kilnWifiStation,
    .start_scan = wifi_start_scan,
    .scanned = kilnWifiScanned,
    .offer = wifi_offer,
    .simulate = wifi_simulate,
};

const KilnNetwork kiln_host_network = {
    .attach = kilnNetAttach,
    .detach = kilnNetDetach,
    .open = net_open,
    .ready = kilnNetReady,
    .accept = kilnNetAccept,
    .read = kilnNetRead,
    .write = net_write,
    .end = kilnNetEnd,
    .address = kilnNetAddress,
    .explain = kilnNetExplain,
    .close = kilnNetClose,
    .wifi = &host_wifi,
};
