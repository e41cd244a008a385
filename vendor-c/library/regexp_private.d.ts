// The private natives of tables/regexp.c.

declare function newRegExp(source: string, flags: string): Value;
/** KN_REGEXP bits. */
declare function regExpFlagBits(regexp: Value): number;
/** KN_REGEXP_EXEC or KN_REGEXP_ARGUMENTS, with an index at most one beyond the end as lastIndex. */
declare function runRegExp(operation: number, regexp: Value, subject: string, index: number): Value;
/** The job's result, or $hole if it has paused again. */
declare function resumeRegExpJob(job: Value): Value;
/** The original RegExp.prototype.exec, for $call. */
declare const regExpBuiltinExec: Value;
