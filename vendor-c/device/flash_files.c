/* Names and folders. Each file or folder is one record of a journal, and each operation commits one
 * change to it, after it has written any contents. A key is the root, a NUL, the number of the
 * folder that holds the entry, and its name; so a folder moves without its entries. */
#include "flash_files.h"

#include <string.h>

#define FILES_MAX_NAME 255
#define FILES_PER_ROOT (KILN_FLASH_MAX_FILES / 2)
#define FILES_MAX_JOURNAL_SECTORS 32

typedef struct {
    uint8_t bytes[KILN_STORE_MAX_APP_NAME + 1 + sizeof(uint16_t) + FILES_MAX_NAME];
    uint32_t root_size, size;
} FileKey;

static KnSpan files_key(const FileKey *key) {
    return (KnSpan){key->bytes, key->size};
}

static KnJournalRange files_of_root(const KilnFlashFiles *files, const FileKey *key) {
    return kn_journal_with_prefix(&files->journal, (KnSpan){key->bytes, key->root_size});
}

static void files_enter(FileKey *key, uint16_t folder) {
    memcpy(key->bytes + key->root_size, &folder, sizeof folder);
    key->size = key->root_size + (uint32_t)sizeof folder;
}

/* This overwrites the key. */
static KnJournalRange files_in_folder(const KilnFlashFiles *files, FileKey *key, uint16_t folder) {
    files_enter(key, folder);
    return kn_journal_with_prefix(&files->journal, files_key(key));
}

static bool files_mount(KilnFlashFiles *files) {
    KilnJournal *journal = &files->journal;
    if (!files->mounted && files->sectors >= KILN_FLASH_FILES_MIN_SECTORS) {
        files->mounted = true;
        uint32_t sectors = kn_flash_least(4 + files->sectors / 16, FILES_MAX_JOURNAL_SECTORS);
        kn_journal_open(journal, files->flash, sectors, files->index, KILN_FLASH_MAX_FILES);
        /* Each boot starts at another block, with nothing stored to say which. */
        files->cursor =
            (journal->sequence * KILN_FLASH_SECTOR + journal->taken) * 0x9e3779b1u >> 16;
    }
    return journal->mapped && !journal->foreign;
}

enum {
    FILES_FOUND,
    /* Its folder is there. */
    FILES_ABSENT,
};

/* Gives one of the above, and the path's key and entry, or a KilnFileError. The empty path is a
 * folder whose number is 0. */
static int32_t files_find(KilnFlashFiles *files, const char *root, const char *path, FileKey *key,
                          KnFile *file) {
    key->root_size = (uint32_t)strlen(root) + 1;
    if (key->root_size > KILN_STORE_MAX_APP_NAME + 1)
        return KILN_FILE_DENIED;
    if (!files_mount(files))
        return KILN_FILE_FAILED;
    memcpy(key->bytes, root, key->size = key->root_size);
    memset(file, 0, sizeof *file);
    while (*path) {
        size_t size = strcspn(path, "/");
        if (size > FILES_MAX_NAME)
            return KILN_FILE_DENIED;
        files_enter(key, file->folder);
        memcpy(key->bytes + key->size, path, size);
        key->size += (uint32_t)size;
        path += size;
        if (!kn_decode_file(files, kn_journal_get(&files->journal, files_key(key)), file)) {
            memset(file, 0, sizeof *file);
            return *path ? KILN_FILE_NOT_FOUND : FILES_ABSENT;
        }
        if (*path && (path++, !file->folder))
            return KILN_FILE_WRONG_KIND;
    }
    return FILES_FOUND;
}

static int32_t files_find_present(KilnFlashFiles *files, const char *root, const char *path,
                                  FileKey *key, KnFile *file) {
    int32_t result = files_find(files, root, path, key, file);
    return result == FILES_ABSENT ? KILN_FILE_NOT_FOUND : result;
}

static bool files_root_is_full(const KilnFlashFiles *files, const FileKey *key) {
    KnJournalRange all = files_of_root(files, key);
    return all.end - all.first >= FILES_PER_ROOT;
}

static KnJournalChange files_put(const FileKey *key, const KnFile *file) {
    return (KnJournalChange){.key = files_key(key),
                             .value = {file, (uint32_t)offsetof(KnFile, tail) + file->tail_size}};
}

static int32_t files_commit(KilnFlashFiles *files, KnJournalChange change, bool frees_blocks) {
    KilnStoreResult result = kn_journal_commit(&files->journal, &change);
    if (frees_blocks || result != KILN_STORE_OK)
        files->surveyed = false;
    if (result == KILN_STORE_OK)
        return 0;
    return result == KILN_STORE_NO_SPACE ? KILN_FILE_NO_SPACE : KILN_FILE_FAILED;
}

static KilnFileInfo files_info(const KnFile *file) {
    return (KilnFileInfo){file->block_bytes + file->tail_size, file->folder != 0};
}

static int32_t files_stat(void *context, const char *root, const char *path, KilnFileInfo *info) {
    FileKey key;
    KnFile file;
    int32_t result = files_find_present(context, root, path, &key, &file);
    if (result == FILES_FOUND)
        *info = *path ? files_info(&file) : (KilnFileInfo){.is_folder = true};
    return result;
}

static int32_t files_read(void *context, const char *root, const char *path, uint32_t offset,
                          void *bytes, uint32_t size) {
    FileKey key;
    KnFile file;
    int32_t result = files_find_present(context, root, path, &key, &file);
    if (result < 0)
        return result;
    if (file.folder || !*path)
        return KILN_FILE_WRONG_KIND;
    uint32_t whole = files_info(&file).size;
    size = offset < whole ? kn_flash_least(size, whole - offset) : 0;
    return kn_read_file(context, &file, offset, bytes, size) ? (int32_t)size : KILN_FILE_FAILED;
}

static int32_t files_write(void *context, const char *root, const char *path, const void *bytes,
                           uint32_t size, bool append) {
    KilnFlashFiles *files = context;
    FileKey key;
    KnFile file;
    int32_t result = files_find(files, root, path, &key, &file);
    if (result < 0)
        return result;
    if (file.folder || !*path)
        return KILN_FILE_WRONG_KIND;
    if (result == FILES_ABSENT && files_root_is_full(files, &key))
        return KILN_FILE_NO_SPACE;
    bool frees_blocks = !append && file.block_bytes > 0;
    if (!append)
        memset(&file, 0, sizeof file);
    if ((result = kn_extend_file(files, &file, bytes, size)) < 0)
        files->surveyed = false;
    else
        result = files_commit(files, files_put(&key, &file), frees_blocks);
    return result < 0 ? result : (int32_t)size;
}

static int32_t files_list(void *context, const char *root, const char *path,
                          KilnFileVisitor *visitor, void *visit) {
    KilnFlashFiles *files = context;
    FileKey key;
    KnFile file;
    int32_t result = files_find_present(files, root, path, &key, &file);
    if (result < 0)
        return result;
    if (*path && !file.folder)
        return KILN_FILE_WRONG_KIND;
    KnJournalRange range = files_in_folder(files, &key, file.folder);
    char *name = (char *)key.bytes;
    for (uint32_t i = range.first; i < range.end; i++) {
        KnJournalEntry entry = kn_journal_entry(&files->journal, i);
        uint32_t size = entry.key.size - key.size;
        if (size > FILES_MAX_NAME || !kn_decode_file(files, entry.value, &file))
            continue;
        memcpy(name, (const uint8_t *)entry.key.bytes + key.size, size);
        name[size] = 0;
        visitor(visit, name, files_info(&file));
    }
    return 0;
}

static int32_t files_make_folder(void *context, const char *root, const char *path) {
    KilnFlashFiles *files = context;
    FileKey key;
    KnFile file;
    int32_t result = files_find(files, root, path, &key, &file);
    if (result != FILES_ABSENT)
        return result < 0 ? result : KILN_FILE_EXISTS;
    if (files_root_is_full(files, &key))
        return KILN_FILE_NO_SPACE;

    /* A root that is not full has fewer folders than numbers. */
    uint8_t used[FILES_PER_ROOT / 8 + 1] = {1};
    KnJournalRange all = files_of_root(files, &key);
    for (uint32_t i = all.first; i < all.end; i++) {
        if (kn_decode_file(files, kn_journal_entry(&files->journal, i).value, &file) &&
            file.folder <= FILES_PER_ROOT)
            used[file.folder / 8] |= (uint8_t)(1 << file.folder % 8);
    }
    memset(&file, 0, sizeof file);
    while (used[file.folder / 8] >> file.folder % 8 & 1)
        file.folder++;
    return files_commit(files, files_put(&key, &file), false);
}

static int32_t files_remove(void *context, const char *root, const char *path) {
    FileKey key;
    KnFile file;
    int32_t result =
        *path ? files_find_present(context, root, path, &key, &file) : KILN_FILE_DENIED;
    if (result < 0)
        return result;
    if (file.folder) {
        FileKey inner = key;
        KnJournalRange entries = files_in_folder(context, &inner, file.folder);
        if (entries.first < entries.end)
            return KILN_FILE_NOT_EMPTY;
    }
    return files_commit(context, (KnJournalChange){.removed = files_key(&key)},
                        file.block_bytes > 0);
}

static int32_t files_rename(void *context, const char *root, const char *path,
                            const char *new_path) {
    if (!*path || !*new_path)
        return KILN_FILE_DENIED;
    FileKey key, new_key;
    KnFile file;
    int32_t target = files_find(context, root, new_path, &new_key, &file);
    bool onto_folder = target == FILES_FOUND && file.folder;
    int32_t result = files_find(context, root, path, &key, &file);
    if (result < 0 || target < 0)
        return result < 0 ? result : target;
    if (result == FILES_ABSENT)
        return KILN_FILE_NOT_FOUND;
    if (onto_folder)
        return KILN_FILE_EXISTS;
    size_t size = strlen(path);
    if (strncmp(path, new_path, size) == 0 && (new_path[size] == 0 || new_path[size] == '/'))
        return new_path[size] ? KILN_FILE_DENIED : 0;
    if (target == FILES_FOUND && file.folder)
        return KILN_FILE_WRONG_KIND;
    KnJournalChange change = files_put(&new_key, &file);
    change.removed = files_key(&key);
    return files_commit(context, change, target == FILES_FOUND);
}

static int32_t files_erase(void *context, const char *root) {
    FileKey key;
    KnFile file;
    int32_t result = files_find(context, root, "", &key, &file);
    if (result < 0)
        return result;
    return files_commit(
        context, (KnJournalChange){.removed = files_key(&key), .removes_prefix = true}, true);
}

void kiln_flash_files_open(KilnFlashFiles *files, const KilnFlash *flash) {
    memset(files, 0, sizeof *files);
    files->system = (KilnFileSystem){
        files,        files_stat,   files_read,  files_write, files_list, files_make_folder,
        files_remove, files_rename, files_erase,
    };
    files->flash = flash;
    files->sectors = kn_flash_least(flash->size / KILN_FLASH_SECTOR, KILN_FLASH_FILES_MAX_SECTORS);
}

void kiln_flash_files_figures(KilnFlashFiles *files, KilnFigures *figures) {
    if (!files_mount(files))
        return;
    uint32_t blocks = files->sectors - files->journal.sectors;
    figures->total_storage = blocks * KILN_FLASH_SECTOR + kn_journal_room(&files->journal);
    figures->used_storage =
        (blocks - kn_free_blocks(files)) * KILN_FLASH_SECTOR + files->journal.live_bytes;
}
