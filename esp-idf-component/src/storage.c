/* kiln:kv's values in NVS, and the retained memory.
 *
 * An NVS key has 15 characters, and a namespace can never be removed. So all apps share one
 * namespace, a key is a hash of the app's name and then of the value's, and a blob has both names,
 * each with its NUL, before the value. */
#include "storage.h"

#include <stdlib.h>
#include <string.h>

#include "esp_attr.h"
#include "mbedtls/base64.h"
#include "mbedtls/sha256.h"
#include "nvs.h"
#include "nvs_flash.h"
#include "sdkconfig.h"

#define VALUES_PARTITION "kiln_kv"
/* It has the format's version. */
#define VALUES_NAMESPACE "kiln1"
#define KEY_CHARACTERS (NVS_KEY_NAME_MAX_SIZE - 1)
#define ROOT_CHARACTERS 4

RTC_NOINIT_ATTR KilnRetained kiln_esp_retained[KILN_ESP_RETAINED_APPS];

static nvs_handle_t values;
static bool values_are_open;

static esp_err_t start_partition(void) {
#if CONFIG_NVS_ENCRYPTION
    /* Starting the default partition makes the keys. */
    nvs_sec_cfg_t keys;
    esp_err_t error = nvs_flash_init();
    if (error == ESP_OK)
        error = nvs_flash_read_security_cfg_v2(nvs_flash_get_default_security_scheme(), &keys);
    return error == ESP_OK ? nvs_flash_secure_init_partition(VALUES_PARTITION, &keys) : error;
#else
    return nvs_flash_init_partition(VALUES_PARTITION);
#endif
}

static esp_err_t open_values(void) {
    if (values_are_open)
        return ESP_OK;
    esp_err_t error = start_partition();
    /* NVS always keeps a page free, so this holds what an earlier firmware left. */
    if (error == ESP_ERR_NVS_NO_FREE_PAGES && nvs_flash_erase_partition(VALUES_PARTITION) == ESP_OK)
        error = start_partition();
    if (error == ESP_OK)
        error = nvs_open_from_partition(VALUES_PARTITION, VALUES_NAMESPACE, NVS_READWRITE, &values);
    values_are_open = error == ESP_OK;
    return error;
}

static int32_t result_of(esp_err_t error, size_t count) {
    if (error == ESP_OK)
        return (int32_t)count;
    if (error == ESP_ERR_NVS_NOT_FOUND)
        return KILN_FILE_NOT_FOUND;
    return error == ESP_ERR_NVS_NOT_ENOUGH_SPACE ? KILN_FILE_NO_SPACE : KILN_FILE_FAILED;
}

/* Opens the values too. */
static esp_err_t make_key(const char *root, const char *name, char key[NVS_KEY_NAME_MAX_SIZE]) {
    /* The second hash covers the first. */
    unsigned char digests[2][32], both[sizeof digests[0]], text[NVS_KEY_NAME_MAX_SIZE + 1];
    size_t size;
    if (mbedtls_sha256((const unsigned char *)root, strlen(root), digests[0], 0) != 0 ||
        mbedtls_sha256((const unsigned char *)name, strlen(name), digests[1], 0) != 0 ||
        mbedtls_sha256((const unsigned char *)digests, sizeof digests, both, 0) != 0)
        return ESP_FAIL;
    memcpy(both, digests[0], ROOT_CHARACTERS / 4 * 3);
    if (mbedtls_base64_encode(text, sizeof text, &size, both, NVS_KEY_NAME_MAX_SIZE / 4 * 3) != 0)
        return ESP_FAIL;
    memcpy(key, text, KEY_CHARACTERS);
    key[KEY_CHARACTERS] = 0;
    return open_values();
}

/* The caller frees the blob, whatever the result. */
typedef struct {
    char *blob;
    const char *name, *value;
    size_t size;
} Entry;

/* Another app's entry is not found. */
static esp_err_t load_entry(const char *root, const char *key, Entry *entry) {
    size_t size, root_size = strlen(root) + 1;
    esp_err_t error = nvs_get_blob(values, key, NULL, &size);
    if (error != ESP_OK)
        return error;
    if (!(entry->blob = malloc(size + 1)))
        return ESP_ERR_NO_MEM;
    if ((error = nvs_get_blob(values, key, entry->blob, &size)) != ESP_OK)
        return error;
    if (size <= root_size || memcmp(entry->blob, root, root_size) != 0)
        return ESP_ERR_NVS_NOT_FOUND;
    entry->name = entry->blob + root_size;
    const char *end = memchr(entry->name, 0, size - root_size);
    if (!end)
        return ESP_ERR_NVS_NOT_FOUND;
    entry->value = end + 1;
    entry->size = size - (size_t)(entry->value - entry->blob);
    return ESP_OK;
}

static esp_err_t find_entry(const char *root, const char *name, Entry *entry) {
    char key[NVS_KEY_NAME_MAX_SIZE];
    esp_err_t error = make_key(root, name, key);
    return error == ESP_OK ? load_entry(root, key, entry) : error;
}

static int32_t value_stat(void *context, const char *root, const char *name, KilnFileInfo *info) {
    (void)context;
    Entry entry = {0};
    esp_err_t error = find_entry(root, name, &entry);
    *info = (KilnFileInfo){.size = (uint32_t)entry.size};
    free(entry.blob);
    return result_of(error, 0);
}

static int32_t value_read(void *context, const char *root, const char *name, uint32_t offset,
                          void *bytes, uint32_t size) {
    (void)context;
    Entry entry = {0};
    esp_err_t error = find_entry(root, name, &entry);
    size_t count = offset < entry.size ? entry.size - offset : 0;
    if (count > size)
        count = size;
    if (count > 0)
        memcpy(bytes, entry.value + offset, count);
    free(entry.blob);
    return result_of(error, count);
}

static int32_t value_write(void *context, const char *root, const char *name, const void *bytes,
                           uint32_t size, bool append) {
    (void)context;
    if (append)
        return KILN_FILE_DENIED;
    size_t root_size = strlen(root) + 1, names_size = root_size + strlen(name) + 1;
    char key[NVS_KEY_NAME_MAX_SIZE], *blob = malloc(names_size + size);
    esp_err_t error = blob ? make_key(root, name, key) : ESP_ERR_NO_MEM;
    if (error == ESP_OK) {
        strcpy(blob, root);
        strcpy(blob + root_size, name);
        memcpy(blob + names_size, bytes, size);
        error = nvs_set_blob(values, key, blob, names_size + size);
    }
    free(blob);
    return result_of(error == ESP_OK ? nvs_commit(values) : error, size);
}

static int32_t value_remove(void *context, const char *root, const char *name) {
    (void)context;
    char key[NVS_KEY_NAME_MAX_SIZE];
    esp_err_t error = make_key(root, name, key);
    if (error == ESP_OK)
        error = nvs_erase_key(values, key);
    return result_of(error == ESP_OK ? nvs_commit(values) : error, 0);
}

/* Visits each of an app's values, or with no visitor erases it. Erasing moves no entry, so the
 * iterator stays valid. */
static int32_t walk_values(const char *root, KilnFileVisitor *visitor, void *visit) {
    char prefix[NVS_KEY_NAME_MAX_SIZE];
    nvs_iterator_t iterator = NULL;
    esp_err_t error = make_key(root, "", prefix);
    if (error != ESP_OK)
        return KILN_FILE_FAILED;
    error = nvs_entry_find_in_handle(values, NVS_TYPE_BLOB, &iterator);
    while (error == ESP_OK) {
        nvs_entry_info_t info;
        Entry entry = {0};
        nvs_entry_info(iterator, &info);
        error = memcmp(info.key, prefix, ROOT_CHARACTERS) == 0 ? load_entry(root, info.key, &entry)
                                                               : ESP_ERR_NVS_NOT_FOUND;
        if (error == ESP_OK && visitor)
            visitor(visit, entry.name, (KilnFileInfo){.size = (uint32_t)entry.size});
        else if (error == ESP_OK)
            error = nvs_erase_key(values, info.key);
        free(entry.blob);
        if (error == ESP_OK || error == ESP_ERR_NVS_NOT_FOUND)
            error = nvs_entry_next(&iterator);
    }
    nvs_release_iterator(iterator);
    return result_of(error == ESP_ERR_NVS_NOT_FOUND ? nvs_commit(values) : error, 0);
}

static int32_t value_list(void *context, const char *root, const char *folder,
                          KilnFileVisitor *visitor, void *visit) {
    (void)context;
    return folder[0] ? KILN_FILE_WRONG_KIND : walk_values(root, visitor, visit);
}

static int32_t value_erase(void *context, const char *root) {
    (void)context;
    return walk_values(root, NULL, NULL);
}

const KilnFileSystem kiln_esp_values = {
    .stat = value_stat,
    .read = value_read,
    .write = value_write,
    .list = value_list,
    .remove = value_remove,
    .erase = value_erase,
};
