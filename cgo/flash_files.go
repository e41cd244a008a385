package cgo

/*
#include <stdlib.h>
#include "flash_files.h"
*/
import "C"

import (
	"io/fs"
	"math"
	runtimecgo "runtime/cgo"
	"syscall"
	"unsafe"
)

// Files are the files of a device's apps, reached through the C code that the device runs. A path
// has no ".", ".." or empty part, and the empty path is the app's folder. An error wraps a
// [syscall.Errno].
type Files struct {
	system *C.KilnFileSystem
	memory *C.KilnFlashFiles
}

// FileInfo describes a file or a folder.
type FileInfo struct {
	Size     int
	IsFolder bool
}

// OpenFiles writes nothing. Close the files before the flash is closed or booted.
func OpenFiles(flash *Flash, region FlashRegion) *Files {
	memory := (*C.KilnFlashFiles)(C.malloc(C.sizeof_KilnFlashFiles))
	C.kiln_flash_files_open(memory, flash.region(region.Offset, region.Size))
	return &Files{&memory.system, memory}
}

// hostFiles are those of `kiln run`, where an app is named by its data folder.
func hostFiles() *Files { return &Files{system: &C.kiln_host_files} }

// Close frees the file system's memory.
func (f *Files) Close() {
	C.free(unsafe.Pointer(f.memory))
	*f = Files{}
}

// fileErrors is in the order of KilnFileError.
var fileErrors = [...]syscall.Errno{
	syscall.ENOENT, syscall.EEXIST, syscall.ENOTDIR, syscall.ENOTEMPTY, syscall.ENOSPC, syscall.EACCES, syscall.EIO,
}

func (f *Files) call(verb string, operation C.int, app, path string, data []byte, argument uintptr) (int, error) {
	if err := checkNames(app, path); err != nil {
		return 0, err
	}
	if len(data) > math.MaxInt32 {
		return 0, &fs.PathError{Op: verb, Path: path, Err: syscall.EFBIG}
	}
	result := C.kiln_host_file_call(f.system, operation, borrowedText(app), borrowedText(path),
		unsafe.Pointer(unsafe.SliceData(data)), C.uint32_t(len(data)), C.uintptr_t(argument))
	if result < 0 {
		return 0, &fs.PathError{Op: verb, Path: path, Err: fileErrors[^result]}
	}
	return int(result), nil
}

func (f *Files) change(verb string, operation C.int, app, path string, data []byte) error {
	_, err := f.call(verb, operation, app, path, data, 0)
	return err
}

// ReadAt fills a buffer from an offset on, and gives fewer bytes only at the end of the file.
func (f *Files) ReadAt(app, path string, buffer []byte, offset uint32) (int, error) {
	return f.call("read", C.KN_FILE_READ, app, path, buffer, uintptr(offset))
}

// Write makes or replaces a file.
func (f *Files) Write(app, path string, data []byte) error {
	return f.change("write", C.KN_FILE_WRITE, app, path, data)
}

// Append makes or extends a file.
func (f *Files) Append(app, path string, data []byte) error {
	return f.change("append", C.KN_FILE_APPEND, app, path, data)
}

// MakeFolder makes one folder.
func (f *Files) MakeFolder(app, path string) error {
	return f.change("make folder", C.KN_FILE_MAKE_FOLDER, app, path, nil)
}

// Remove removes a file or an empty folder, or with the empty path all that the app has.
func (f *Files) Remove(app, path string) error {
	return f.change("remove", C.KN_FILE_REMOVE, app, path, nil)
}

// Rename moves a file or a folder. A file may replace another.
func (f *Files) Rename(app, path, newPath string) error {
	if err := checkNames(newPath); err != nil {
		return err
	}
	return f.change("rename", C.KN_FILE_RENAME, app, path, []byte(newPath+"\x00"))
}

// List gives a folder's entries by name.
func (f *Files) List(app, path string) (map[string]FileInfo, error) {
	entries := map[string]FileInfo{}
	handle := runtimecgo.NewHandle(entries)
	defer handle.Delete()
	_, err := f.call("list", C.KN_FILE_LIST, app, path, nil, uintptr(handle))
	return entries, err
}

//export kilnFileVisited
func kilnFileVisited(handle C.uintptr_t, name *C.char, info C.KilnFileInfo) {
	entries := runtimecgo.Handle(handle).Value().(map[string]FileInfo)
	entries[C.GoString(name)] = FileInfo{int(info.size), bool(info.is_folder)}
}

// Usage gives the bytes that are taken, and those that there are.
func (f *Files) Usage() (used, total int) {
	var figures C.KilnFigures
	C.kiln_flash_files_figures(f.memory, &figures)
	return int(figures.used_storage), int(figures.total_storage)
}
