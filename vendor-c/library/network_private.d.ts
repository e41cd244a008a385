// The natives of tables/network.c, which runtime/module_network.c and module_wifi.c describe. Each
// gives a KilnNetError, which is negative, in place of its result. Texts come from packTexts.

declare function platformOpen(kind: number, port: number, texts: Uint8Array): number;
declare function platformReady(index: number): number;
declare function platformAccept(index: number): number;
declare function platformRead(index: number, bytes: Uint8Array, start: number, end: number): number;
declare function platformTake(index: number, most: number, isDatagram: boolean): Value;
declare function platformWrite(index: number, bytes: Uint8Array, start: number, end: number): number;
declare function platformSend(index: number, bytes: Uint8Array, address: Uint8Array, port: number): number;
declare function platformEnd(index: number): number;
declare function platformAddress(index: number, remote: boolean): Value;
declare function platformExplain(index: number): string;
declare function platformClose(index: number): void;
declare function setDeviceDate(milliseconds?: number): void;

/** Takes the station, or lets go of it. False if another app holds it. */
declare function claimStation(hold: boolean): boolean;
declare function platformJoin(texts: Uint8Array): number;
/** With details [ssid, rssi, channel, secure, address], and otherwise 0. */
declare function platformStation(details: boolean): Value;
/** With -1 it starts a scan. Otherwise [ssid, rssi, channel, secure], or 0 past the end. */
declare function platformScan(index: number): Value;
/** The access point's address. */
declare function platformOffer(texts: Uint8Array, channel: number): string | number;
declare function platformSimulate(texts: Uint8Array): void;
declare const wifiState: Value;
