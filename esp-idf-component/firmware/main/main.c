#include "kiln_esp.h"

void app_main(void) {
    ESP_ERROR_CHECK_WITHOUT_ABORT(kiln_esp_start(NULL));
}
