// A stable merge sort. It works on a copy, as the standard asks, with half as much again for merging.
// The comparator always gets the later element first, and only a negative result moves it.

import { lengthOf } from "./abstract";

const LONGEST_INSERTION_SORT = 8;

function insertionSort(list: Value[], start: number, end: number, compare: Value): void {
  for (let next = start + 1; next < end; next++) {
    const item = list[next];
    let gap = next;
    do {
      const before = list[gap - 1];
      if (!(+compare(item, before) < 0)) break;
      list[gap] = before;
    } while (--gap > start);
    list[gap] = item;
  }
}

function mergeSort(list: Value[], start: number, end: number, compare: Value, spare: Value[]): void {
  if (end - start <= LONGEST_INSERTION_SORT) return insertionSort(list, start, end, compare);
  const count = (end - start) >> 1;
  let right = start + count;
  mergeSort(list, start, right, compare, spare);
  mergeSort(list, right, end, compare, spare);
  let later = list[right];
  if (!(+compare(later, list[right - 1]) < 0)) return;

  copyToFront(spare, list, start, count);
  let left = 0;
  let earlier = spare[0];
  for (;;) {
    if (+compare(later, earlier) < 0) {
      list[start] = later;
      start++;
      if (++right === end) break;
      later = list[right];
    } else {
      list[start] = earlier;
      start++;
      if (++left === count) return;
      earlier = spare[left];
    }
  }
  for (; left < count; left++, start++) list[start] = spare[left];
}

/** Sorts a dense array that has no holes, and that no program has seen. */
export function sortList(list: Value[], compare: Value): Value[] {
  const length = list.length;
  if (length <= LONGEST_INSERTION_SORT) insertionSort(list, 0, length, compare);
  else mergeSort(list, 0, length, compare, copyListFront(list, length >> 1));
  return list;
}

export function requireComparator(compare: Value): void {
  if (compare !== undefined && typeof compare !== "function") {
    throwAbout(JS_CLASS_TYPE_ERROR, "the comparator % is not a function", compare);
  }
}

/** SortIndexedProperties: the elements in order, with any that are undefined last. */
function sortedElements(object: Value, length: number, compare: Value, skipHoles: boolean): Value[] {
  let list = copyIfPacked(object);
  let undefinedCount = 0;
  if (list === undefined) {
    list = [];
    for (let i = 0; i < length; i++) {
      const item = skipHoles ? $element(object, i) : object[i];
      if (item === undefined) undefinedCount++;
      else if (item === $hole) i = endOfGap(object, i, length);
      else $append(list, item);
    }
  }
  sortList(list, compare ?? compareAsText);
  for (; undefinedCount > 0; undefinedCount--) $append(list, undefined);
  return list;
}

export function arraySort(this: Value, compare: Value): Value {
  requireComparator(compare);
  const object = toObject(this);
  const length = lengthOf(object);
  const list = sortedElements(object, length, compare, true);
  const count = list.length;
  if (!overwriteElements(object, list)) {
    for (let i = 0; i < count; i++) object[i] = list[i];
  }
  for (let i = count; i < length; i = endOfGap(object, i, length) + 1) delete object[i];
  return object;
}

export function arrayToSorted(this: Value, compare: Value): Value {
  requireComparator(compare);
  const object = toObject(this);
  const length = lengthOf(object);
  if (length > 0x3fffffff && length > 0xffffffff) throw new RangeError("Invalid array length");
  return sortedElements(object, length, compare, false);
}
