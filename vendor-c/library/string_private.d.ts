// The private natives of tables/string.c.

/** The code point at an index within the string, as a string. */
declare function nextCharacter(string: string, index: number): string;
/** GetSubstitution without named groups. `groups` holds the match, then strings and undefined. */
declare function substitute(replacement: string, subject: string, position: number, groups: Value[]): string;

// The original methods of String.prototype, for $call. textSplit does not look for Symbol.split.
declare const textSplit: Value;
declare const textSlice: Value;
declare const textIndexOf: Value;
declare const textIncludes: Value;
declare const textStartsWith: Value;
declare const textEndsWith: Value;
declare const textReplace: Value;
declare const textReplaceAll: Value;
