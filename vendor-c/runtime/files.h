/* What module_fs.c and library/fs.ts and kv.ts agree on. */
#ifndef KN_FILES_H
#define KN_FILES_H

/* Names in a data folder that start so are hidden from kiln:fs. Those of values go on with "-". */
#define KN_FILE_RESERVED ".kiln"

enum {
    KN_FILE_STAT,
    KN_FILE_READ,
    KN_FILE_WRITE,
    KN_FILE_APPEND,
    KN_FILE_LIST,
    KN_FILE_MAKE_FOLDER,
    KN_FILE_REMOVE,
    KN_FILE_RENAME,
    KN_FILE_QUOTA,
    KN_FILE_READ_LIMIT,
    /* Added to an operation: it is on kiln:kv's values, and the path is a name. */
    KN_FILE_VALUES = 16,

    /* The size that stands for a folder. */
    KN_FILE_FOLDER = 0x3fffffff,
    KN_FILE_MAX_PATH = 255,
};

#endif
