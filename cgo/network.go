package cgo

// The host's network, whose work package network does.

/*
#include <stdlib.h>
#include "kiln_network.h"
*/
import "C"

import (
	"net/netip"
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"github.com/kiln/kiln/internal/network"
)

// networks has a *hostNetwork for each *C.KilnRuntime that has an app attached.
var networks sync.Map

type hostNetwork struct {
	*network.Device
	apps int
}

// loopback is the address of the simulated station and access point, where their servers listen.
var loopback = netip.MustParseAddrPort("127.0.0.1:0")

func networkOf(runtime *C.KilnRuntime) *hostNetwork {
	found, _ := networks.Load(runtime)
	return found.(*hostNetwork)
}

func socketOf(runtime *C.KilnRuntime, socket C.int32_t) *network.Socket {
	return networkOf(runtime).Socket(int32(socket))
}

func netResult(count int, err error) C.int32_t {
	if err != nil {
		return C.int32_t(network.CodeOf(err))
	}
	return C.int32_t(count)
}

// storeText writes as much as fits, and a NUL.
func storeText(target []C.char, text string) {
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(&target[0])), len(target))
	bytes[copy(bytes[:len(bytes)-1], text)] = 0
}

func storeAddress(target *C.KilnAddress, address netip.AddrPort) {
	storeText(target.text[:], address.Addr().WithZone("").String())
	target.port = C.uint16_t(address.Port())
}

//export kilnNetAttach
func kilnNetAttach(runtime *C.KilnRuntime, size C.size_t) unsafe.Pointer {
	if _, found := networks.Load(runtime); !found {
		networks.Store(runtime, &hostNetwork{Device: network.NewDevice(func() { C.kiln_wake(runtime) })})
	}
	networkOf(runtime).apps++
	return C.CBytes(make([]byte, size))
}

//export kilnNetDetach
func kilnNetDetach(runtime *C.KilnRuntime, memory unsafe.Pointer) {
	C.free(memory)
	host := networkOf(runtime)
	if host.apps--; host.apps == 0 {
		host.Close()
		networks.Delete(runtime)
	}
}

//export kilnNetOpen
func kilnNetOpen(runtime *C.KilnRuntime, options *C.KilnSocketOptions) C.int32_t {
	id, err := networkOf(runtime).Open(network.Options{
		Kind: network.Kind(options.kind), Port: uint16(options.port), Host: C.GoString(options.host),
		ServerName: C.GoString(options.server_name), Authorities: C.GoString(options.authorities),
		Certificate: C.GoString(options.certificate), Key: C.GoString(options.key),
	})
	return netResult(int(id), err)
}

//export kilnNetReady
func kilnNetReady(runtime *C.KilnRuntime, socket C.int32_t) C.int32_t {
	return netResult(0, socketOf(runtime, socket).Ready())
}

//export kilnNetAccept
func kilnNetAccept(runtime *C.KilnRuntime, socket C.int32_t) C.int32_t {
	return netResult(socketOf(runtime, socket).Accept())
}

//export kilnNetRead
func kilnNetRead(runtime *C.KilnRuntime, socket C.int32_t, bytes unsafe.Pointer, size C.uint32_t, sender *C.KilnAddress) C.int32_t {
	buffer := unsafe.Slice((*byte)(bytes), size)
	if sender == nil {
		return netResult(socketOf(runtime, socket).Read(buffer))
	}
	count, address, err := socketOf(runtime, socket).Receive(buffer)
	storeAddress(sender, address)
	return netResult(count, err)
}

//export kilnNetWrite
func kilnNetWrite(runtime *C.KilnRuntime, socket C.int32_t, bytes unsafe.Pointer, size C.uint32_t, receiver *C.KilnAddress) C.int32_t {
	data := unsafe.Slice((*byte)(bytes), size)
	if receiver == nil {
		return netResult(socketOf(runtime, socket).Write(data))
	}
	address, err := netip.ParseAddr(C.GoString(&receiver.text[0]))
	if err != nil {
		return C.KILN_NET_INVALID
	}
	return netResult(socketOf(runtime, socket).Send(data, netip.AddrPortFrom(address, uint16(receiver.port))))
}

//export kilnNetEnd
func kilnNetEnd(runtime *C.KilnRuntime, socket C.int32_t) C.int32_t {
	return netResult(0, socketOf(runtime, socket).End())
}

//export kilnNetAddress
func kilnNetAddress(runtime *C.KilnRuntime, socket C.int32_t, remote C.bool, target *C.KilnAddress) C.int32_t {
	address, err := socketOf(runtime, socket).Address(bool(remote))
	storeAddress(target, address)
	return netResult(0, err)
}

//export kilnNetExplain
func kilnNetExplain(runtime *C.KilnRuntime, socket C.int32_t, text *C.char, size C.uint32_t) {
	storeText(unsafe.Slice(text, size), socketOf(runtime, socket).Explain())
}

//export kilnNetClose
func kilnNetClose(runtime *C.KilnRuntime, socket C.int32_t) { socketOf(runtime, socket).Close() }

func storeAccessPoint(target *C.KilnWifiNetwork, point network.AccessPoint) {
	storeText(target.ssid[:], point.SSID)
	target.rssi, target.channel, target.secure = C.int8_t(point.RSSI), 1, point.Password != ""
}

//export kilnWifiJoin
func kilnWifiJoin(runtime *C.KilnRuntime, ssid, password *C.char) {
	networkOf(runtime).Join(C.GoString(ssid), C.GoString(password))
}

//export kilnWifiStation
func kilnWifiStation(runtime *C.KilnRuntime, target *C.KilnWifiNetwork, address *C.KilnAddress) C.int32_t {
	point, err := networkOf(runtime).Station()
	if target != nil {
		storeAccessPoint(target, point)
		storeAddress(address, loopback)
	}
	return netResult(0, err)
}

//export kilnWifiScanned
func kilnWifiScanned(runtime *C.KilnRuntime, index C.uint32_t, target *C.KilnWifiNetwork) C.int32_t {
	points := networkOf(runtime).Scan()
	if int(index) >= len(points) {
		return 0
	}
	storeAccessPoint(target, points[index])
	return 1
}

//export kilnWifiOffer
func kilnWifiOffer(runtime *C.KilnRuntime, on C.bool, address *C.KilnAddress) {
	networkOf(runtime).Offer(bool(on))
	storeAddress(address, loopback)
}

//export kilnWifiSimulate
func kilnWifiSimulate(runtime *C.KilnRuntime, text *C.char, size C.uint32_t) {
	var points []network.AccessPoint
	for fields := strings.Split(C.GoStringN(text, C.int(size)), "\x00"); len(fields) > 3; fields = fields[3:] {
		rssi, _ := strconv.Atoi(fields[2]) // The library wrote it.
		points = append(points, network.AccessPoint{SSID: fields[0], Password: fields[1], RSSI: rssi})
	}
	networkOf(runtime).Simulate(points)
}
