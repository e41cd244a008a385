// The private natives of tables/json.c.

/** JSON.parse without a reviver. */
declare function parseJson(text: string): Value;
/** The result, or undefined if the budget is spent again. Updates `state`. */
declare function resumeJsonParse(text: string, state: Value): Value;
/** What JSON.stringify gives; null if that needs a program's code; or the state to go on from. */
declare function writePlainJson(value: Value, gap: string, state?: Value): Value;
