/* The station, the access point and scans, over esp_wifi. The radio is on only while one of them
 * needs it. Event handlers store one word and wake the runtime. */
#include "network.h"

#if !CONFIG_IDF_TARGET_LINUX

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "esp_event.h"
#include "esp_netif.h"
#include "esp_timer.h"
#include "esp_wifi.h"
#include "nvs_flash.h"

/* The driver has no limit of its own on waiting for an address. */
#define JOIN_TIMEOUT_US 20000000
#define MOST_SCANNED 24
#define MOST_CLIENTS 4

enum {
    SCAN_OVER,
    /* The driver refuses a scan while the station is joining. */
    SCAN_WANTED,
    SCAN_RUNNING,
    SCAN_DONE,
};

typedef struct {
    esp_netif_t *station_interface, *access_point_interface;
    esp_timer_handle_t timer;
    /* What KilnWifi's `station` gives, and a SCAN constant. */
    _Atomic int32_t station, scan;
    /* The next event for leaving is about the network before the present attempt. */
    atomic_bool leaving;
    bool is_ready, has_station, has_access_point;
    uint8_t found_count;
    KilnWifiNetwork found[MOST_SCANNED];
} Radio;

static Radio *radio;

static int32_t error_of_driver(esp_err_t error) {
    return error == ESP_OK                                                  ? 0
           : error == ESP_ERR_NO_MEM                                        ? KILN_NET_EXHAUSTED
           : error == ESP_ERR_WIFI_PASSWORD || error == ESP_ERR_INVALID_ARG ? KILN_NET_INVALID
                                                                            : KILN_NET_FAILED;
}

static int32_t error_of_reason(uint8_t reason) {
    switch (reason) {
    case WIFI_REASON_NO_AP_FOUND:
    case WIFI_REASON_NO_AP_FOUND_IN_RSSI_THRESHOLD:
        return KILN_NET_NO_NETWORK;
    case WIFI_REASON_AUTH_FAIL:
    case WIFI_REASON_HANDSHAKE_TIMEOUT:
    case WIFI_REASON_4WAY_HANDSHAKE_TIMEOUT:
    case WIFI_REASON_NO_AP_FOUND_IN_AUTHMODE_THRESHOLD:
    case WIFI_REASON_NO_AP_FOUND_W_COMPATIBLE_SECURITY:
        return KILN_NET_PASSWORD;
    default:
        return KILN_NET_UNREACHABLE;
    }
}

static void on_radio_event(void *argument, esp_event_base_t base, int32_t event, void *data) {
    if (base == IP_EVENT && event == IP_EVENT_STA_GOT_IP) {
        atomic_compare_exchange_strong(&radio->station, &(int32_t){KILN_NET_WAIT}, 0);
    } else if (base == IP_EVENT && event == IP_EVENT_STA_LOST_IP) {
        atomic_compare_exchange_strong(&radio->station, &(int32_t){0}, KILN_NET_UNREACHABLE);
    } else if (base == WIFI_EVENT && event == WIFI_EVENT_SCAN_DONE) {
        atomic_compare_exchange_strong(&radio->scan, &(int32_t){SCAN_RUNNING}, SCAN_DONE);
    } else if (base == WIFI_EVENT && event == WIFI_EVENT_STA_DISCONNECTED) {
        uint8_t reason = ((const wifi_event_sta_disconnected_t *)data)->reason;
        bool left = reason == WIFI_REASON_ASSOC_LEAVE || reason == WIFI_REASON_STA_LEAVING;
        if (!atomic_exchange(&radio->leaving, false) || !left)
            radio->station = error_of_reason(reason);
    } else {
        return;
    }
    kiln_esp_network_wake();
}

static void on_join_timeout(void *argument) {
    if (atomic_compare_exchange_strong(&radio->station, &(int32_t){KILN_NET_WAIT},
                                       KILN_NET_TIMED_OUT))
        kiln_esp_network_wake();
}

/* The firmware around Kiln may have made the event loop and the interfaces already. */
static esp_err_t prepare_radio(void) {
    if (!radio) {
        if (!(radio = calloc(1, sizeof *radio)))
            return ESP_ERR_NO_MEM;
        radio->station = KILN_NET_UNREACHABLE;
    }
    if (radio->is_ready)
        return ESP_OK;
    /* It keeps the radio's calibration. Without it, each start calibrates afresh. */
    nvs_flash_init();
    esp_err_t error = esp_event_loop_create_default();
    if (error != ESP_OK && error != ESP_ERR_INVALID_STATE)
        return error;
    if (!(radio->station_interface = esp_netif_get_handle_from_ifkey("WIFI_STA_DEF")))
        radio->station_interface = esp_netif_create_default_wifi_sta();
    wifi_init_config_t config = WIFI_INIT_CONFIG_DEFAULT();
    /* Passwords stay out of flash. */
    config.nvs_enable = false;
    error = esp_wifi_init(&config);
    if (!error)
        error = esp_wifi_set_storage(WIFI_STORAGE_RAM);
    if (!error && !radio->timer)
        error = esp_timer_create(
            &(esp_timer_create_args_t){.callback = on_join_timeout, .name = "kiln_join"},
            &radio->timer);
    if (!error)
        error = esp_event_handler_register(WIFI_EVENT, ESP_EVENT_ANY_ID, on_radio_event, NULL);
    if (!error)
        error = esp_event_handler_register(IP_EVENT, ESP_EVENT_ANY_ID, on_radio_event, NULL);
    radio->is_ready = !error;
    return error;
}

/* Starts or stops the radio, as its uses need. An access point keeps the station's side on. */
static esp_err_t settle_radio(wifi_interface_t interface, wifi_config_t *config) {
    if (!radio->has_station && !radio->has_access_point && radio->scan == SCAN_OVER)
        return esp_wifi_stop();
    esp_err_t error = esp_wifi_set_mode(radio->has_access_point ? WIFI_MODE_APSTA : WIFI_MODE_STA);
    if (!error && config)
        error = esp_wifi_set_config(interface, config);
    return error ? error : esp_wifi_start();
}

static int32_t join_network(KilnRuntime *runtime, const char *ssid, const char *password) {
    if (!*ssid && !(radio && radio->has_station))
        return 0;
    esp_err_t error = prepare_radio();
    if (error)
        return error_of_driver(error);
    esp_timer_stop(radio->timer);
    if (radio->has_station) {
        radio->leaving = true;
        esp_wifi_disconnect();
    }
    radio->has_station = *ssid != 0;
    radio->station = KILN_NET_UNREACHABLE;
    /* With a password, an open network of the same name is refused. */
    wifi_config_t config = {
        .sta = {
            .scan_method = WIFI_ALL_CHANNEL_SCAN,
            .sort_method = WIFI_CONNECT_AP_BY_SIGNAL,
            .threshold.authmode = *password ? WIFI_AUTH_WPA_PSK : WIFI_AUTH_OPEN,
            .sae_pwe_h2e = WPA3_SAE_PWE_BOTH,
        }};
    /* Either may fill its field, and then has no NUL. */
    memcpy(config.sta.ssid, ssid, strnlen(ssid, sizeof config.sta.ssid));
    memcpy(config.sta.password, password, strnlen(password, sizeof config.sta.password));
    error = settle_radio(WIFI_IF_STA, *ssid ? &config : NULL);
    if (!error && *ssid) {
        radio->station = KILN_NET_WAIT;
        esp_timer_start_once(radio->timer, JOIN_TIMEOUT_US);
        if ((error = esp_wifi_connect()))
            radio->station = error_of_driver(error);
    }
    kiln_wake(runtime);
    return error_of_driver(error);
}

static void describe_record(const wifi_ap_record_t *record, KilnWifiNetwork *network) {
    *network = (KilnWifiNetwork){.rssi = record->rssi,
                                 .channel = record->primary,
                                 .secure = record->authmode != WIFI_AUTH_OPEN};
    memcpy(network->ssid, record->ssid, sizeof network->ssid - 1);
}

static esp_err_t describe_interface(esp_netif_t *interface, KilnAddress *address) {
    esp_netif_ip_info_t info = {0};
    esp_err_t error = esp_netif_get_ip_info(interface, &info);
    esp_ip4addr_ntoa(&info.ip, address->text, sizeof address->text);
    return error;
}

static int32_t describe_station(KilnRuntime *runtime, KilnWifiNetwork *network,
                                KilnAddress *address) {
    int32_t state = radio ? radio->station : KILN_NET_UNREACHABLE;
    if (state != 0 || !network)
        return state;
    wifi_ap_record_t record;
    if (esp_wifi_sta_get_ap_info(&record) || describe_interface(radio->station_interface, address))
        return KILN_NET_UNREACHABLE;
    describe_record(&record, network);
    return 0;
}

static int32_t end_scan(esp_err_t error) {
    radio->scan = SCAN_OVER;
    settle_radio(WIFI_IF_STA, NULL);
    return error_of_driver(error);
}

static int32_t start_scan(KilnRuntime *runtime) {
    esp_err_t error = prepare_radio();
    if (error || radio->scan == SCAN_RUNNING)
        return error_of_driver(error);
    radio->scan = SCAN_RUNNING;
    if (!(error = settle_radio(WIFI_IF_STA, NULL)))
        error = esp_wifi_scan_start(NULL, false);
    if (error == ESP_ERR_WIFI_STATE)
        radio->scan = SCAN_WANTED;
    else if (error)
        return end_scan(error);
    return 0;
}

static int32_t scanned_network(KilnRuntime *runtime, uint32_t index, KilnWifiNetwork *network) {
    int32_t result = radio->scan == SCAN_WANTED ? start_scan(runtime) : 0;
    if (result < 0)
        return result;
    if (radio->scan == SCAN_DONE) {
        /* The driver gives the strongest first. */
        wifi_ap_record_t record;
        radio->found_count = 0;
        while (radio->found_count < MOST_SCANNED && esp_wifi_scan_get_ap_record(&record) == ESP_OK)
            describe_record(&record, &radio->found[radio->found_count++]);
        esp_wifi_clear_ap_list();
        end_scan(ESP_OK);
    }
    if (radio->scan != SCAN_OVER)
        return KILN_NET_WAIT;
    if (index >= radio->found_count)
        return 0;
    *network = radio->found[index];
    return 1;
}

static int32_t offer_network(KilnRuntime *runtime, const char *ssid, const char *password,
                             uint8_t channel, KilnAddress *address) {
    if (!*ssid && !(radio && radio->has_access_point))
        return 0;
    esp_err_t error = prepare_radio();
    if (error)
        return error_of_driver(error);
    if (!(radio->access_point_interface = esp_netif_get_handle_from_ifkey("WIFI_AP_DEF")))
        radio->access_point_interface = esp_netif_create_default_wifi_ap();
    wifi_config_t config = {.ap = {
                                .ssid_len = (uint8_t)strnlen(ssid, sizeof config.ap.ssid),
                                .channel = channel,
                                .authmode = *password ? WIFI_AUTH_WPA2_PSK : WIFI_AUTH_OPEN,
                                .max_connection = MOST_CLIENTS,
                            }};
    memcpy(config.ap.ssid, ssid, config.ap.ssid_len);
    memcpy(config.ap.password, password, strnlen(password, sizeof config.ap.password - 1));
    radio->has_access_point = *ssid != 0;
    error = settle_radio(WIFI_IF_AP, *ssid ? &config : NULL);
    if (!error)
        return error_of_driver(describe_interface(radio->access_point_interface, address));
    /* Otherwise the driver's own default, an open network, would stay on. */
    radio->has_access_point = false;
    settle_radio(WIFI_IF_AP, NULL);
    return error_of_driver(error);
}

const KilnWifi kiln_esp_wifi = {
    .join = join_network,
    .station = describe_station,
    .start_scan = start_scan,
    .scanned = scanned_network,
    .offer = offer_network,
};

#endif
