// The private names of tables/io.c. runtime/module_io.c and module_board.c describe the natives.

declare const ioState: Value;
declare function ioOpen(settings: number[]): number;
declare function ioOperate(handle: number, operation: number, argument?: Value, readSize?: number): number;
declare function ioReadPin(handle: number): number;
declare function ioWritePin(handle: number, level: number): number;
declare function ioGiveWay(): void;
declare function boardOperate(operation: number, pinOrPart: number, first?: Value, second?: Value): Value;
declare const ioFill: Value;
