import Digital from "embedded:io/digital";

/** A push button between a pin and ground. Its contacts bounce for a few milliseconds. */
export class Button {
  readonly #input: Digital;
  #pressed: boolean;
  #timer: number | undefined;

  /** A level counts once it has held for `settleTime` milliseconds. */
  constructor(pin: number, onChange: (pressed: boolean) => void, settleTime = 20) {
    const settled = () => {
      if ((this.#input.read() === 1) === this.#pressed) return;
      this.#pressed = !this.#pressed;
      onChange(this.#pressed);
    };
    this.#input = new Digital({
      pin,
      mode: Digital.InputPullUp,
      activeLow: true,
      edge: Digital.Rising + Digital.Falling,
      onReadable: () => {
        clearTimeout(this.#timer);
        this.#timer = setTimeout(settled, settleTime);
      },
    });
    this.#pressed = this.#input.read() === 1;
  }

  close(): void {
    clearTimeout(this.#timer);
    this.#input.close();
  }
}
