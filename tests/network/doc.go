// Package network tests sockets, TLS, Wi-Fi, SNTP and MQTT through the modules that apps import. Every
// server is the test's own, on loopback.
package network
