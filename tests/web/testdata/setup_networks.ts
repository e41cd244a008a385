import { simulate } from "kiln:wifi";

simulate([{ ssid: `Café "<b>&amp;'`, password: "pass w+rd&é", rssi: -40 }, { ssid: "<img src=x>", rssi: -70 }]);
