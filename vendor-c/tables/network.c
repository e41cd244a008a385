/* kiln:net, kiln:wifi, kiln:sntp and kiln:mqtt. */
#include "../include/kiln_network.h"
#include "../include/kiln_tables.h"

#define NET_ENDPOINT(iterate)                                                                      \
    JS_LIBRARY_GETSET_DEF("address", endpointAddress, NULL),                                       \
        JS_LIBRARY_GETSET_DEF("port", endpointPort, NULL),                                         \
        JS_LIBRARY_DEF("close", 0, endpointClose),                                                 \
        JS_LIBRARY_DEF("[Symbol.asyncIterator]", 0, iterate)

static const JSPropDef js_connection_methods[] = {
    JS_LIBRARY_DEF("read", 0, connectionRead),
    JS_LIBRARY_DEF("readInto", 1, connectionReadInto),
    JS_LIBRARY_DEF("write", 1, connectionWrite),
    JS_LIBRARY_DEF("end", 0, connectionEnd),
    NET_ENDPOINT(iterateConnection),
    JS_PROP_END,
};
static const JSClassDef js_connection_class = JS_LIBRARY_CLASS_DEF(
    "Connection", 0, constructConnection, NULL, NULL, js_connection_methods, NULL);

static const JSPropDef js_listener_methods[] = {
    JS_LIBRARY_DEF("accept", 0, listenerAccept),
    NET_ENDPOINT(iterateListener),
    JS_PROP_END,
};
static const JSClassDef js_listener_class =
    JS_LIBRARY_CLASS_DEF("Listener", 0, constructListener, NULL, NULL, js_listener_methods, NULL);

static const JSPropDef js_udp_methods[] = {
    JS_LIBRARY_DEF("send", 2, udpSend),
    JS_LIBRARY_DEF("receive", 0, udpReceive),
    NET_ENDPOINT(iterateUdpSocket),
    JS_PROP_END,
};
static const JSClassDef js_udp_class =
    JS_LIBRARY_CLASS_DEF("UdpSocket", 0, constructUdpSocket, NULL, NULL, js_udp_methods, NULL);

static const JSPropDef js_net_exports[] = {
    JS_LIBRARY_DEF("connect", 1, netConnect),
    JS_LIBRARY_DEF("listen", 1, netListen),
    JS_LIBRARY_DEF("bind", 0, netBind),
    JS_LIBRARY_DEF("lookup", 1, netLookup),
    JS_PROP_CLASS_DEF("Connection", &js_connection_class),
    JS_PROP_CLASS_DEF("Listener", &js_listener_class),
    JS_PROP_CLASS_DEF("UdpSocket", &js_udp_class),
    JS_PROP_END,
};
static const JSClassDef js_net_module = JS_OBJECT_DEF("net", js_net_exports);

static const JSPropDef js_wifi_exports[] = {
    JS_LIBRARY_DEF("connect", 1, wifiConnect),
    JS_LIBRARY_DEF("disconnect", 0, wifiDisconnect),
    JS_LIBRARY_DEF("status", 0, wifiStatus),
    JS_LIBRARY_DEF("scan", 0, wifiScan),
    JS_LIBRARY_DEF("startAccessPoint", 1, wifiStartAccessPoint),
    JS_LIBRARY_DEF("stopAccessPoint", 0, wifiStopAccessPoint),
    JS_LIBRARY_DEF("simulate", 1, wifiSimulate),
    JS_PROP_END,
};
static const JSClassDef js_wifi_module = JS_OBJECT_DEF("wifi", js_wifi_exports);

/* It takes no RAM until it is written. */
static const JSPropDef js_wifi_state_fields[] = {
    JS_PROP_UNDEFINED_DEF("station", JS_PROP_WRITABLE),
    JS_PROP_END,
};
static const JSClassDef js_wifi_state = JS_OBJECT_DEF("state", js_wifi_state_fields);

static const JSPropDef js_sntp_exports[] = {
    JS_LIBRARY_DEF("query", 1, sntpQuery),
    JS_LIBRARY_DEF("setClock", 1, sntpSetClock),
    JS_PROP_END,
};
static const JSClassDef js_sntp_module = JS_OBJECT_DEF("sntp", js_sntp_exports);

static const JSPropDef js_mqtt_client_methods[] = {
    JS_LIBRARY_GETSET_DEF("connected", mqttConnected, NULL),
    JS_LIBRARY_GETSET_DEF("queued", mqttQueued, NULL),
    JS_LIBRARY_DEF("ready", 0, mqttReady),
    JS_LIBRARY_DEF("publish", 2, mqttPublish),
    JS_LIBRARY_DEF("subscribe", 2, mqttSubscribe),
    JS_LIBRARY_DEF("unsubscribe", 1, mqttUnsubscribe),
    JS_LIBRARY_DEF("close", 0, mqttClose),
    JS_PROP_END,
};
static const JSClassDef js_mqtt_client_class = JS_LIBRARY_CLASS_DEF(
    "Client", 0, constructMqttClient, NULL, NULL, js_mqtt_client_methods, NULL);

static const JSPropDef js_mqtt_exports[] = {
    JS_LIBRARY_DEF("connect", 1, mqttConnect),
    JS_PROP_CLASS_DEF("Client", &js_mqtt_client_class),
    JS_PROP_END,
};
static const JSClassDef js_mqtt_module = JS_OBJECT_DEF("mqtt", js_mqtt_exports);

#ifndef KILN_NO_OPTIONAL
static const JSPropDef js_modules[] = {
    JS_PROP_CLASS_DEF("kiln:net", &js_net_module),
    JS_PROP_CLASS_DEF("kiln:wifi", &js_wifi_module),
    JS_PROP_CLASS_DEF("kiln:sntp", &js_sntp_module),
    JS_PROP_CLASS_DEF("kiln:mqtt", &js_mqtt_module),
    JS_PROP_END,
};
#endif

static const JSPropDef js_library_private[] = {
    JS_CFUNC_DEF("platformOpen", 3, js_socket_open),
    JS_CFUNC_DEF("platformReady", 1, js_socket_ready),
    JS_CFUNC_DEF("platformAccept", 1, js_socket_accept),
    JS_CFUNC_DEF("platformRead", 4, js_socket_read),
    JS_CFUNC_DEF("platformTake", 3, js_socket_take),
    JS_CFUNC_DEF("platformWrite", 4, js_socket_write),
    JS_CFUNC_DEF("platformSend", 4, js_socket_send),
    JS_CFUNC_DEF("platformEnd", 1, js_socket_end),
    JS_CFUNC_DEF("platformAddress", 2, js_socket_address),
    JS_CFUNC_DEF("platformExplain", 1, js_socket_explain),
    JS_CFUNC_DEF("platformClose", 1, js_socket_close),
    JS_CFUNC_DEF("setDeviceDate", 1, js_set_device_date),
    JS_CFUNC_DEF("claimStation", 1, js_wifi_claim),
    JS_CFUNC_DEF("platformJoin", 1, js_wifi_join),
    JS_CFUNC_DEF("platformStation", 1, js_wifi_station),
    JS_CFUNC_DEF("platformScan", 1, js_wifi_scan),
    JS_CFUNC_DEF("platformOffer", 2, js_wifi_offer),
    JS_CFUNC_DEF("platformSimulate", 1, js_wifi_simulate),
    JS_PROP_CLASS_DEF("wifiState", &js_wifi_state),
    JS_PROP_END,
};
