// kiln:wifi. The platform makes single attempts; trying again is done here.
import { type BackOff, newBackOff, waitToRetry } from "./back_off";
import { writeUtf8 } from "./bytes";
import { cancelTimeout, nextSignal, queueCall, startTimeout } from "./loop";
import { rejectPromise, resolvePromise } from "./promise";
import {
  CONNECT_TIMEOUT, networkError, optionalListener, packTexts, platformError, requireDelay, requireOptionsLike, requireText, requireWhole,
  socketSignal, WOULD_WAIT,
} from "./socket";

/** A weak signal can look like a wrong password. */
const PASSWORD_ATTEMPTS = 3;

/** The network that this app wants to be on. */
interface Station {
  ssid: string;
  password: string;
  onChange: Value;
  backOff: BackOff;
  /** What connect() gave, and its time-out, until the first join. */
  promise: Value;
  timer: number | undefined;
  /** The KilnNetError of the last attempt. */
  failure: number;
}

function requireBytes(text: Value, what: string, least: number, most: number): string {
  const size = writeUtf8(requireText(text, what), undefined, 0).written;
  if (size < least || size > most) throw new RangeError(`${what} has ${size} bytes, and must have ${least} to ${most}`);
  return text;
}

function requireSsid(ssid: Value): string {
  return requireBytes(ssid, "the ssid", 1, 32);
}

function requirePassword(password: Value = "", most = 64): string {
  return password === "" ? password : requireBytes(password, "the password", 8, most);
}

function wifiError(result: number, ssid: string): Error {
  const subject = ssid === "" ? "Wi-Fi" : `Wi-Fi "${ssid}"`;
  return result === KILN_NET_IN_USE ? networkError("EBUSY", subject, "another app holds the radio") : platformError(result, subject);
}

export function wifiStatus(): Value {
  const joined = platformStation(true);
  if (typeof joined !== "number") return { connected: true, ssid: joined[0], address: joined[4], rssi: joined[1], channel: joined[2] };
  return { connected: false };
}

function isJoined(station: Station): boolean {
  return platformStation(true)[0] === station.ssid;
}

/** Stops keeping the station, and leaves its network unless another app holds that. */
function dropStation(error?: Value): void {
  const station: Station | undefined = wifiState.station;
  if (claimStation(false)) platformJoin(packTexts(["", ""]));
  if (station === undefined) return;
  wifiState.station = undefined;
  cancelTimeout(station.timer);
  cancelTimeout(station.backOff.timer);
  if (station.promise) rejectPromise(station.promise, error ?? networkError("ECLOSED", `Wi-Fi "${station.ssid}"`, "connecting was cancelled"));
}

function giveUpStation(station: Station): void {
  dropStation(wifiError(station.failure, station.ssid));
}

function announceStation(station: Station): void {
  if (station.onChange) queueCall(station.onChange, wifiStatus());
}

async function keepStation(station: Station): Promise<void> {
  for (let refusals = 0; ; await waitToRetry(station.backOff)) {
    // The network may be joined already: by another app, or by an earlier run of this one.
    const holds = claimStation(true);
    let result = isJoined(station) ? 0 : holds ? platformJoin(packTexts([station.ssid, station.password])) : 0;
    while (result >= WOULD_WAIT && (result = platformStation(false)) === WOULD_WAIT) {
      await socketSignal();
      if (wifiState.station !== station) return;
    }
    if (result < 0 || !isJoined(station)) {
      station.failure = result < 0 ? result : KILN_NET_IN_USE;
      const hopeless = result === KILN_NET_PASSWORD ? ++refusals === PASSWORD_ATTEMPTS : result === 0 && !holds;
      if (hopeless && station.promise) return giveUpStation(station);
      continue;
    }
    station.backOff.next = station.backOff.first;
    cancelTimeout(station.timer);
    announceStation(station);
    if (station.promise) resolvePromise(station.promise, wifiStatus());
    station.promise = undefined;
    do {
      // Only a listener keeps the app alive.
      await nextSignal(station.onChange ? KN_AWAITS_INPUT : 0);
      if (wifiState.station !== station) return;
    } while (platformStation(false) === 0);
    announceStation(station);
  }
}

export async function wifiConnect(options: Value): Promise<Value> {
  const { ssid, password, onChange, timeout = CONNECT_TIMEOUT } = requireOptionsLike(options, "connect({ ssid, password })");
  const station: Station = {
    ssid: requireSsid(ssid),
    password: requirePassword(password),
    onChange: optionalListener(onChange),
    backOff: newBackOff(options),
    promise: newPromise(),
    timer: undefined,
    failure: KILN_NET_TIMED_OUT,
  };
  if (timeout !== Infinity) requireDelay(timeout, "the timeout");
  // Without Wi-Fi this throws.
  platformStation(false);
  if (wifiState.station !== undefined) dropStation();
  wifiState.station = station;
  if (timeout !== Infinity) station.timer = startTimeout(giveUpStation, timeout, station);
  const promise = station.promise;
  void keepStation(station);
  return await promise;
}

export function wifiDisconnect(): void {
  dropStation();
}

export async function wifiScan(): Promise<Value[]> {
  let found = platformScan(-1);
  if (found === 0) while ((found = platformScan(0)) === WOULD_WAIT) await socketSignal();
  if (typeof found === "number" && found < 0) throw wifiError(found, "");
  const networks: Value[] = [];
  for (; typeof found !== "number"; found = platformScan(networks.length)) {
    $append(networks, { ssid: found[0], rssi: found[1], channel: found[2], secure: found[3] });
  }
  return networks;
}

function offerNetwork(ssid: string, password: string, channel: number): string {
  const address = platformOffer(packTexts([ssid, password]), channel);
  if (typeof address === "number") throw wifiError(address, ssid);
  return address;
}

export function wifiStartAccessPoint(options: Value): string {
  const { ssid, password, channel = 1 } = requireOptionsLike(options, "startAccessPoint({ ssid, password })");
  return offerNetwork(requireSsid(ssid), requirePassword(password, 63), requireWhole(channel, "the channel", 1, 13));
}

export function wifiStopAccessPoint(): void {
  offerNetwork("", "", 0);
}

export function wifiSimulate(networks: Value): void {
  const texts: string[] = [];
  for (const { ssid, password, rssi = -50 } of networks) {
    $append(texts, requireSsid(ssid), requirePassword(password), $toString(requireWhole(rssi, "the rssi", -127, 0)));
  }
  platformSimulate(packTexts(texts));
}
