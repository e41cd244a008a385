// Arranges the pieces of an inspected object on lines, in the manner of Node's console.

export const LINE_WIDTH = 80;

export function spaces(count: number): string {
  let text = "";
  while (count-- > 0) text += " ";
  return text;
}

export function joinPieces(pieces: string[], separator: string): string {
  let text = "";
  for (let i = 0; i < pieces.length; i++) text += i > 0 ? separator + pieces[i] : pieces[i];
  return text;
}

/** Indents every line but the first. */
export function indentLines(text: string, indent: number): string {
  return $call(textReplaceAll, text, "\n", "\n" + spaces(indent));
}

export function hasCharacter(text: string, character: string): boolean {
  return $call(textIncludes, text, character);
}

/** How many columns suit the first `count` pieces: enough to make the block roughly square. */
function chooseColumns(pieces: string[], count: number, indent: number): number {
  let total = 0;
  let widest = 0;
  for (let i = 0; i < count; i++) {
    const width = pieces[i].length + 2;
    total += width;
    if (width > widest) widest = width;
  }
  // A table wastes space when one piece is much longer than the rest.
  if (widest * 3 + indent >= LINE_WIDTH || (widest > 8 && total <= widest * 5)) return 1;
  const typical = widest - 3 - (widest - total / pieces.length) ** 0.5;
  const square = ((2.5 * count) / (typical > 1 ? typical : 1)) ** 0.5;
  let columns = (square + 0.5) | 0;
  while (columns > 12 || columns * widest > LINE_WIDTH - indent) columns--;
  return columns;
}

/** Sets the first `count` pieces in rows of aligned columns, if they are short enough. */
export function tabulate(
  pieces: string[],
  count: number,
  indent: number,
  alignRight: boolean,
): string[] {
  const columns = chooseColumns(pieces, count, indent);
  if (columns <= 1) return pieces;
  const widths: number[] = [];
  for (let i = 0; i < count; i++) {
    if (i < columns) $append(widths, 0);
    if (pieces[i].length > widths[i % columns]) widths[i % columns] = pieces[i].length;
  }
  const rows: string[] = [];
  let row = "";
  for (let i = 0; i < count; i++) {
    const padding = spaces(widths[i % columns] - pieces[i].length);
    row += alignRight ? padding + pieces[i] : pieces[i];
    if ((i + 1) % columns !== 0 && i + 1 < count) {
      row += alignRight ? ", " : ", " + padding;
    } else {
      $append(rows, row);
      row = "";
    }
  }
  for (let i = count; i < pieces.length; i++) $append(rows, pieces[i]);
  return rows;
}

/** Puts pieces between brackets: on one line if that is allowed and they fit, or else one a line. */
export function bracket(
  opening: string,
  pieces: string[],
  closing: string,
  indent: number,
  mayJoin: boolean,
): string {
  if (mayJoin) {
    const line = `${opening} ${joinPieces(pieces, ", ")} ${closing}`;
    // The margin leaves room for a key in front.
    if (line.length + indent + 9 <= LINE_WIDTH && !hasCharacter(line, "\n")) return line;
  }
  const lineBreak = "\n" + spaces(indent);
  return `${opening}${lineBreak}  ${joinPieces(pieces, `,${lineBreak}  `)}${lineBreak}${closing}`;
}
