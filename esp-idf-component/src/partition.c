/* A KilnFlash over a partition. */
#include "esp_log.h"
#include "esp_partition.h"
#include "machine.h"

#ifdef CONFIG_MMU_PAGE_SIZE
#define PAGE_BYTES CONFIG_MMU_PAGE_SIZE
#else
#define PAGE_BYTES KILN_FLASH_SECTOR
#endif

static bool read_partition(void *partition, uint32_t offset, void *bytes, uint32_t size) {
    return !size || esp_partition_read(partition, offset, bytes, size) == ESP_OK;
}

static bool write_partition(void *partition, uint32_t offset, const void *bytes, uint32_t size) {
    /* Linking a large app is a long run of writes, with no wait between them. */
    kiln_esp_rest();
    return !size || esp_partition_write(partition, offset, bytes, size) == ESP_OK;
}

static bool erase_partition(void *partition, uint32_t offset, uint32_t size) {
    kiln_esp_rest();
    return !size || esp_partition_erase_range(partition, offset, size) == ESP_OK;
}

static bool is_erased(void *partition, uint32_t offset, uint32_t size) {
    uint32_t words[64];
    for (uint32_t piece; size; offset += piece, size -= piece) {
        piece = size < sizeof words ? size : sizeof words;
        if (esp_partition_read_raw(partition, offset, words, piece) != ESP_OK)
            return false;
        for (uint32_t i = 0; i < piece / sizeof *words; i++) {
            if (words[i] != UINT32_MAX)
                return false;
        }
    }
    return true;
}

static const uint8_t *map_partition(void *context, uint32_t size) {
    const esp_partition_t *partition = context;
    const void *address;
    esp_partition_mmap_handle_t handle;
    esp_err_t error =
        esp_partition_mmap(partition, 0, size, ESP_PARTITION_MMAP_DATA, &address, &handle);
    if (error == ESP_OK)
        return address;
    ESP_LOGE(KILN_ESP_TAG, "cannot map the partition %s, which may be too large for this chip: %s",
             partition->label, esp_err_to_name(error));
    return NULL;
}

esp_err_t kiln_esp_open_partition(KilnFlash *flash, const char *label, bool mapped) {
    const esp_partition_t *partition =
        esp_partition_find_first(ESP_PARTITION_TYPE_ANY, ESP_PARTITION_SUBTYPE_ANY, label);
    if (!partition) {
        ESP_LOGE(KILN_ESP_TAG, "the partition table has no %s", label);
        return ESP_ERR_NOT_FOUND;
    }
    /* After a write, ESP-IDF drops a page from the cache at only one of its addresses. So no two
     * mappings may share a page. */
    unsigned alignment = mapped ? PAGE_BYTES : KILN_FLASH_SECTOR;
    if (partition->address % alignment || partition->size % KILN_FLASH_SECTOR) {
        ESP_LOGE(KILN_ESP_TAG, "the partition %s must start at a multiple of %#x, in whole sectors",
                 label, alignment);
        return ESP_ERR_INVALID_SIZE;
    }
    *flash = (KilnFlash){
        .context = (void *)partition,
        .size = partition->size,
        .read = read_partition,
        .write = write_partition,
        .erase = erase_partition,
        .is_erased = is_erased,
        .map = map_partition,
    };
    return ESP_OK;
}
