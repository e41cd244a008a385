package network

import (
	"cmp"
	"slices"
)

// AccessPoint is a simulated Wi-Fi network.
type AccessPoint struct {
	SSID, Password string
	RSSI           int
}

// radio is simulated Wi-Fi. Until [Device.Simulate] is called, every network is in range and takes
// any password. Sockets work before the first join, since a host has a network of its own.
type radio struct {
	simulated bool
	inRange   []AccessPoint
	joined    AccessPoint
	// reason says why none is joined.
	reason Code
	// lost is true from the loss of a network until the next join.
	lost     bool
	offering bool
}

// defaultRSSI is the strength of a network that no test has described.
const defaultRSSI = -50

// Join leaves the present network, and joins another unless the ssid is empty.
func (d *Device) Join(ssid, password string) {
	defer d.wake()
	d.leave()
	if ssid == "" {
		return
	}
	network := AccessPoint{SSID: ssid, Password: password, RSSI: defaultRSSI}
	if d.simulated {
		if network, d.reason = d.find(network); d.reason != 0 {
			return
		}
	}
	d.joined, d.lost = network, false
}

func (d *Device) find(wanted AccessPoint) (AccessPoint, Code) {
	index := slices.IndexFunc(d.inRange, func(other AccessPoint) bool { return other.SSID == wanted.SSID })
	switch {
	case index < 0:
		return wanted, NoNetwork
	case d.inRange[index].Password != wanted.Password:
		return wanted, Password
	}
	return d.inRange[index], 0
}

// reaches says whether there is a way to a peer. Loopback stands for the access point's network.
func (d *Device) reaches(nearby bool) bool { return !d.lost || (d.offering && nearby) }

// leave breaks the connections that went through the network.
func (d *Device) leave() {
	d.reason = Unreachable
	if d.joined.SSID == "" {
		return
	}
	d.joined, d.lost = AccessPoint{}, true
	for _, socket := range d.sockets {
		if socket.kind != Listener && socket.kind != UDP && !d.reaches(socket.nearby) {
			socket.fail(Reset)
		}
	}
}

// Station gives the network that is joined, or why there is none.
func (d *Device) Station() (AccessPoint, error) {
	if d.joined.SSID == "" {
		return AccessPoint{}, cmp.Or(d.reason, Unreachable)
	}
	return d.joined, nil
}

// Scan lists the networks in range, strongest first.
func (d *Device) Scan() []AccessPoint {
	if !d.simulated && d.joined.SSID != "" {
		return []AccessPoint{d.joined}
	}
	return d.inRange
}

// Offer starts or stops the access point.
func (d *Device) Offer(on bool) { d.offering = on }

// Simulate sets the networks in range. The one that is joined is lost unless it is among them.
func (d *Device) Simulate(networks []AccessPoint) {
	defer d.wake()
	d.simulated = true
	d.inRange = slices.SortedStableFunc(slices.Values(networks), func(a, b AccessPoint) int { return b.RSSI - a.RSSI })
	if d.joined.SSID == "" {
		return
	}
	if network, reason := d.find(d.joined); reason == 0 {
		d.joined = network
	} else {
		d.leave()
	}
}
