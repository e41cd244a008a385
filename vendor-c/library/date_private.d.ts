// The private natives of tables/date.c.

/** Date.now, Date.parse and Date.prototype.toString. */
declare function currentTime(): number;
declare function parseDate(text: string): number;
declare function dateToString(this: Value): string;
/** Math.trunc. */
declare function dropFraction(number: number): number;
/** A valid time value's year, month, day, hour, minute, second and millisecond. */
declare function splitTime(time: number): number[];
/** Days from 1970 to the first of a month from 0 to 11, in a year within a million of zero. */
declare function daysToMonth(year: number, month: number): number;
