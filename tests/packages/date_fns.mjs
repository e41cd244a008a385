import * as dates from "date-fns";
import { de, ja } from "date-fns/locale";

const start = dates.parseISO("2024-01-31T22:45:10.250+02:00");
for (const months of [0, 1, 11, 13, -700]) {
  const date = dates.addMonths(start, months);
  console.log(dates.format(date, "EEEE, do MMMM yyyy GGG 'at' h:mm:ss.SSS aaa XXX, 'week' II 'of' RRRR, QQQ"));
  console.log(dates.format(date, "PPPPp", { locale: de }), dates.format(date, "PPPP", { locale: ja }));
  console.log(dates.formatDistance(date, start, { addSuffix: true }), dates.differenceInBusinessDays(date, start));
}

const end = new Date(2025, 2, 9, 6, 30);
const duration = dates.intervalToDuration({ start, end });
console.log(dates.formatDuration(duration), dates.formatISODuration(duration), dates.isEqual(dates.add(start, duration), end));
console.log(dates.formatRelative(dates.subDays(end, 3), end), dates.formatRFC7231(end), dates.formatISO(dates.endOfQuarter(end)));
console.log(
  dates
    .eachMonthOfInterval({ start, end })
    .map((month) => dates.lightFormat(dates.previousFriday(dates.addMonths(month, 1)), "MM-dd"))
    .join(" "),
);

for (const [text, pattern, locale] of [
  ["29.02.2024 7:05 PM", "dd.MM.yyyy h:mm a"],
  ["29.02.2023", "dd.MM.yyyy"],
  ["2020-W53-7", "RRRR-'W'II-i"],
  ["3. März 1999 +05:30", "do MMMM yyyy xxx", de],
]) {
  const date = dates.parse(text, pattern, start, { locale });
  console.log(text, "->", dates.isValid(date) ? date.toISOString() : String(date));
}
try {
  dates.format(new Date(NaN), "y");
} catch (error) {
  console.log(error.name, error.message);
}
