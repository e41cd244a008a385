// Package link is the host's end of the device link, which docs/link.md specifies.
package link

// #cgo CFLAGS: -I${SRCDIR}/../../vendor-c/include
// #include "kiln_link.h"
import "C"

const (
	protocolVersion = C.KILN_LINK_VERSION
	frameHead       = C.KILN_FRAME_HEAD
	frameTail       = C.KILN_FRAME_TAIL
	chunkBytes      = C.KILN_CHUNK_BYTES
	nonceBytes      = C.KILN_NONCE_BYTES
	signatureBytes  = C.KILN_SIGNATURE_BYTES
	imageHeadBytes  = C.KILN_IMAGE_HEAD_BYTES
	recordHead      = C.KILN_RECORD_HEAD

	packageMagic   = C.KILN_PACKAGE_MAGIC
	packageVersion = C.KILN_PACKAGE_VERSION
	atVersion      = C.KILN_PACKAGE_AT_VERSION
	atSize         = C.KILN_PACKAGE_AT_SIZE
	atImageOffset  = C.KILN_PACKAGE_AT_IMAGE_OFFSET
	atHeap         = C.KILN_PACKAGE_AT_HEAP
	atMailbox      = C.KILN_PACKAGE_AT_MAILBOX
	atName         = C.KILN_PACKAGE_AT_NAME
	atSettings     = C.KILN_PACKAGE_AT_SETTINGS
	imageAlignment = C.KILN_PACKAGE_IMAGE_ALIGNMENT
)

// MaxName is the length of the longest name that a device takes for an app.
const MaxName = C.KILN_PACKAGE_MAX_NAME

const (
	frameHello     = C.KILN_FRAME_HELLO
	frameModules   = C.KILN_FRAME_MODULES
	frameApp       = C.KILN_FRAME_APP
	frameVariables = C.KILN_FRAME_VARIABLES
	frameFollow    = C.KILN_FRAME_FOLLOW
	frameData      = C.KILN_FRAME_DATA
	frameCommit    = C.KILN_FRAME_COMMIT
	frameBegin     = C.KILN_FRAME_BEGIN
	frameControl   = C.KILN_FRAME_CONTROL
	frameBooted    = C.KILN_FRAME_BOOTED
	frameRecords   = C.KILN_FRAME_RECORDS
	frameReply     = C.KILN_FRAME_REPLY
)

// Status is how a device answers a request.
type Status uint8

// The statuses that the host tells apart.
const (
	statusOK           Status = C.KILN_STATUS_OK
	StatusNoKey        Status = C.KILN_STATUS_NO_KEY
	statusStaleNonce   Status = C.KILN_STATUS_STALE_NONCE
	StatusBadSignature Status = C.KILN_STATUS_BAD_SIGNATURE
	StatusNotFound     Status = C.KILN_STATUS_NOT_FOUND
	statusNoUpload     Status = C.KILN_STATUS_NO_UPLOAD
)

// Purpose says what a device does with a package.
type Purpose uint8

// The purposes.
const (
	Deploy      Purpose = C.KILN_UPLOAD_DEPLOY
	Reload      Purpose = C.KILN_UPLOAD_RELOAD
	RunOnce     Purpose = C.KILN_UPLOAD_RUN
	awaitedLine Purpose = C.KILN_UPLOAD_AWAITED_LINE
	variable    Purpose = C.KILN_UPLOAD_VARIABLE
)

// Action is a command to an app or to the device.
type Action uint8

// The actions. The last two name no app.
const (
	Stop          Action = C.KILN_CONTROL_STOP
	Restart       Action = C.KILN_CONTROL_RESTART
	Remove        Action = C.KILN_CONTROL_REMOVE
	Interrupt     Action = C.KILN_CONTROL_INTERRUPT
	Recover       Action = C.KILN_CONTROL_RECOVER
	RestartDevice Action = C.KILN_CONTROL_RESTART_DEVICE
)

// Kind is a kind of Record.
type Kind int

// The kinds that a device sends. The first four are streams, of which a record has any piece.
const (
	Output       Kind = C.KILN_RECORD_OUTPUT
	Errors       Kind = C.KILN_RECORD_ERRORS
	Report       Kind = C.KILN_RECORD_REPORT
	Result       Kind = C.KILN_RECORD_RESULT
	Booted       Kind = C.KILN_RECORD_BOOTED
	Started      Kind = C.KILN_RECORD_STARTED
	Finished     Kind = C.KILN_RECORD_FINISHED
	Failed       Kind = C.KILN_RECORD_FAILED
	Stopped      Kind = C.KILN_RECORD_STOPPED
	Confirmed    Kind = C.KILN_RECORD_CONFIRMED
	RolledBack   Kind = C.KILN_RECORD_ROLLED_BACK
	SafeMode     Kind = C.KILN_RECORD_SAFE_MODE
	Leaving      Kind = C.KILN_RECORD_LEAVING
	LineReturned Kind = C.KILN_RECORD_LINE_RETURNED
	LineThrew    Kind = C.KILN_RECORD_LINE_THREW
)

// The kinds that the client adds.
const (
	// Lost stands for records that the device dropped before they had arrived.
	Lost Kind = -1 - iota
	// Disconnected says that the device has fallen silent. Reconnected says that it is back in the same
	// boot, and Restarted that it answers in another.
	Disconnected
	Reconnected
	Restarted
	// Console is text that came outside any frame, such as a boot message.
	Console
)
