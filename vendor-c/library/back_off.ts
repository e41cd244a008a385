// Waiting between attempts, for Wi-Fi and MQTT.
import { startTimeout } from "./loop";
import { resolvePromise } from "./promise";
import { requireDelay } from "./socket";

export interface BackOff {
  first: number;
  most: number;
  /** The longest that the next wait can be. Set it to `first` after a success. */
  next: number;
  /** Cancelling it abandons what waits. */
  timer: number | undefined;
}

/** From a program's options retryDelay and maxRetryDelay. */
export function newBackOff(options: Value): BackOff {
  const first = requireDelay(options.retryDelay ?? 1000, "retryDelay");
  const most = requireDelay(options.maxRetryDelay ?? (first > 30000 ? first : 30000), "maxRetryDelay");
  return { first, most, next: first, timer: undefined };
}

/** The wait is cut by up to a half at random, so that devices do not all come back at once. */
export function waitToRetry(backOff: BackOff): Promise<void> {
  const promise = newPromise();
  const delay = backOff.next < backOff.most ? backOff.next : backOff.most;
  backOff.next = delay * 2;
  backOff.timer = startTimeout(resolvePromise, delay - (delay * originalRandom()) / 2, promise);
  return promise;
}
