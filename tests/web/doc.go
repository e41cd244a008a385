// Package web tests fetch and kiln:http against Go's HTTP, raw sockets, curl and Chromium, on loopback.
package web
