// The natives of tables/loop.c and tables/runtime_modules.c.

/** The entries of every js_modules table. */
declare const romModules: Value;
/** The embedder's module of this name, or undefined. */
declare function findVirtualModule(specifier: string): Value;
/** A name, its value, the next name and so on. */
declare function listEnvironment(): string[];
/** Whole milliseconds. Throws in a context that has no event loop. */
declare function loopClock(roundUp: boolean): number;
/** Sets when the next turn is due, or with undefined that none is. A weak one does not keep the app alive. */
declare function wakeAt(time: number | undefined, weak: boolean): void;
/** Keeps the app from finishing until its next signal, for a KN_AWAITS reason. */
declare function awaitSignal(reason: number): void;
declare const timerMapGet: Value;
declare const timerMapSet: Value;
declare const timerMapDelete: Value;

/** In the order of the properties of sys.info(). */
declare function listSystemFigures(): number[];
/** Undefined if nothing has come yet, and null at the end. */
declare function readInput(): ArrayBuffer | null | undefined;
/** In the order of the properties that apps.list() gives; undefined past the last app. */
declare function describeApp(index: number): Value[] | undefined;
declare function postText(app: string, text: string): boolean;
declare function takeMessage(): [sender: string, text: string] | undefined;
declare const parseMessage: Value;
declare const formatMessage: Value;
