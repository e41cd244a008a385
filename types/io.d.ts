// Peripherals.
