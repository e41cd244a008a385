package cgo

/*
#include <stdlib.h>
#include "platform.h"
#include "../vendor-c/runtime/files.h"
void kiln_visit_file(KilnFileVisitor *visitor, void *visit, const char *name, KilnFileInfo info);
*/
import "C"

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"syscall"
	"unsafe"
)

// inRoot runs an action that no path or link can take out of the folder, and gives a KilnFileError
// if it fails.
func inRoot(folder, path *C.char, create bool, action func(root *os.Root, path string) error) C.int32_t {
	if create {
		_ = os.MkdirAll(C.GoString(folder), 0o777) // Opening it reports a failure.
	}
	root, err := os.OpenRoot(C.GoString(folder))
	if err == nil {
		err = errors.Join(action(root, cmp.Or(C.GoString(path), ".")), root.Close())
	}
	number, fromSystem := errors.AsType[syscall.Errno](err)
	switch {
	case err == nil:
		return 0
	case number == syscall.ENOENT:
		return C.KILN_FILE_NOT_FOUND
	case number == syscall.ENOTEMPTY:
		return C.KILN_FILE_NOT_EMPTY
	case number == syscall.EEXIST:
		return C.KILN_FILE_EXISTS
	case number == syscall.EISDIR, number == syscall.ENOTDIR:
		return C.KILN_FILE_WRONG_KIND
	case number == syscall.ENOSPC, number == syscall.EDQUOT:
		return C.KILN_FILE_NO_SPACE
	case !fromSystem, number == syscall.EINVAL, errors.Is(err, fs.ErrPermission):
		// os.Root's own error is for a path that leaves it, and EINVAL for moving a folder into itself.
		return C.KILN_FILE_DENIED
	}
	return C.KILN_FILE_FAILED
}

func fileInfo(info fs.FileInfo) C.KilnFileInfo {
	return C.KilnFileInfo{size: C.uint32_t(min(info.Size(), math.MaxUint32)), is_folder: C.bool(info.IsDir())}
}

//export kilnFileStat
func kilnFileStat(folder, path *C.char, result *C.KilnFileInfo) C.int32_t {
	if *path == 0 {
		*result = C.KilnFileInfo{is_folder: true}
		return 0
	}
	return inRoot(folder, path, false, func(root *os.Root, path string) error {
		info, err := root.Stat(path)
		if err == nil {
			*result = fileInfo(info)
		}
		return err
	})
}

//export kilnFileRead
func kilnFileRead(folder, path *C.char, offset C.uint32_t, bytes unsafe.Pointer, size C.uint32_t) C.int32_t {
	count := 0
	failure := inRoot(folder, path, false, func(root *os.Root, path string) error {
		file, err := root.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
		if err != nil {
			return err
		}
		if count, err = file.ReadAt(unsafe.Slice((*byte)(bytes), size), int64(offset)); errors.Is(err, io.EOF) {
			err = nil
		}
		return errors.Join(err, file.Close())
	})
	return cmp.Or(failure, C.int32_t(count))
}

//export kilnFileWrite
func kilnFileWrite(folder, path *C.char, bytes unsafe.Pointer, size C.uint32_t, appending C.bool) C.int32_t {
	data := unsafe.Slice((*byte)(bytes), size)
	return cmp.Or(inRoot(folder, path, true, func(root *os.Root, path string) error {
		mode := os.O_APPEND
		if !appending {
			old, err := root.Lstat(path)
			if err != nil || old.Mode().IsRegular() {
				return replaceFile(root, path, old, data)
			}
			// What a user has put here, such as a link or a pipe, stays.
			mode = os.O_TRUNC
		}
		file, err := root.OpenFile(path, os.O_WRONLY|os.O_CREATE|syscall.O_NONBLOCK|mode, 0o666)
		if err != nil {
			return err
		}
		_, err = file.Write(data)
		return errors.Join(err, file.Close())
	}), C.int32_t(size))
}

// replaceFile leaves the old file, which may be nil, or the whole new one, even if the power fails.
func replaceFile(root *os.Root, path string, old fs.FileInfo, data []byte) error {
	permissions := fs.FileMode(0o666)
	if old != nil {
		if permissions = old.Mode().Perm(); permissions&0o200 == 0 {
			return fs.ErrPermission
		}
	}
	// Apps cannot see such a name.
	temporary := C.KN_FILE_RESERVED + ".new-" + rand.Text()
	file, err := root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, permissions)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = root.Rename(temporary, path)
	}
	if err != nil {
		_ = root.Remove(temporary) // The first error is the one to report.
	}
	return err
}

//export kilnFileList
func kilnFileList(folder, path *C.char, visitor *C.KilnFileVisitor, visit unsafe.Pointer) C.int32_t {
	failure := inRoot(folder, path, false, func(root *os.Root, path string) error {
		entries, err := fs.ReadDir(root.FS(), path)
		for _, entry := range entries {
			// An entry that has gone meanwhile is left out.
			if info, err := entry.Info(); err == nil {
				name := C.CString(entry.Name())
				C.kiln_visit_file(visitor, visit, name, fileInfo(info))
				C.free(unsafe.Pointer(name))
			}
		}
		return err
	})
	// Until the first write there is no data folder, and that is the same as an empty one.
	if failure == C.KILN_FILE_NOT_FOUND && *path == 0 {
		return 0
	}
	return failure
}

//export kilnFileMakeFolder
func kilnFileMakeFolder(folder, path *C.char) C.int32_t {
	return inRoot(folder, path, true, func(root *os.Root, path string) error { return root.Mkdir(path, 0o777) })
}

//export kilnFileRemove
func kilnFileRemove(folder, path *C.char) C.int32_t {
	return inRoot(folder, path, false, (*os.Root).Remove)
}

//export kilnFileRename
func kilnFileRename(folder, path, newPath *C.char) C.int32_t {
	return inRoot(folder, path, false, func(root *os.Root, path string) error { return root.Rename(path, C.GoString(newPath)) })
}
