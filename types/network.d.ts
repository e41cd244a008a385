// Wi-Fi, time, sockets and MQTT.
